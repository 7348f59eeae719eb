//! The `recall` folder, which shows a person each turn: what was searched, what came up, and why it was sent or not.

use std::{collections::BTreeSet, fmt::Write, sync::Arc};

use serde::Serialize;
use tacit_kinds::sessions::{self, tokens_in};
use tacit_knowledge::{
    Catalog, Content,
    catalog::{Located, Site, Store, not_found},
    matching::Evidence,
    meaning::Mode,
};
use tacit_model::{Address, Folder, Id, Item, Purpose, Result, Revision};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_text::{counted, markdown_text, one_line};

use super::{
    feedback::Wishes,
    trace::{Candidate, Outcome, Stage, Trace, last_recall, of_day},
};

pub const RECALL: &str = "recall";

const HELD_BACK: &str = "held-back";

/// One turn's record, with its candidates as they are now.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    pub stage: Stage,
    pub searches: Vec<String>,
    pub mode: Option<Mode>,
    pub fallback: Option<String>,
    pub candidates: Vec<Considered>,
    pub chars: usize,
    pub millis: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Considered {
    pub id: Id,
    /// None once it is forgotten: the record holds only its id.
    pub item: Option<Item>,
    pub outcome: Outcome,
    pub reason: &'static str,
    pub score: f32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chance: Option<f32>,
    pub grounds: Vec<String>,
    pub evidence: Evidence,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decider: Option<f32>,
    /// Whether the person now holds it back, from some prompts or from all.
    pub held_back: bool,
}

fn stores_of(catalog: &Catalog, site: &Site) -> Vec<Arc<Store>> {
    [site.stores(), catalog.shared.stores()].concat()
}

fn folder_item(address: Address) -> Item {
    match address.place.name().to_owned().as_str() {
        HELD_BACK => Item::folder(address, "Held back", "What you muted, or found not useful for some prompts."),
        day => Item::folder(address, day, "The turns of that day."),
    }
}

fn turn_item(folder: &Address, trace: &Trace) -> Result<Item> {
    let name = trace.name();
    let title = if trace.prompt.is_empty() { "(no prompt)" } else { &trace.prompt };
    let summary = match trace.stage {
        Stage::Failed => format!("Failed: {}.", one_line(trace.fallback.as_deref().unwrap_or("no cause was recorded"))),
        Stage::Prompt => "Nothing sent: the prompt has no topic.".to_owned(),
        Stage::Gate | Stage::Decider => {
            format!("Sent {} of {}.", trace.sent(), counted(trace.candidates.len(), "candidate"))
        }
    };
    let item = Item::new(folder.at(folder.place.join(&name)?), name.parse()?, RECALL, title);
    Ok(Item { summary, revision: Revision::of(&name), updated: Some(trace.at), ..item })
}

impl Explanation {
    /// Which stage decided, and what it cost.
    pub fn verdict(&self) -> String {
        let count = |outcome| self.candidates.iter().filter(|candidate| candidate.outcome == outcome).count();
        let (sent, weak, all) = (count(Outcome::Sent), count(Outcome::Weak), self.candidates.len());
        let cost = format!(
            "Sent {}: {} characters, about {} tokens.",
            counted(sent, "item"),
            self.chars,
            tokens_in(self.chars)
        );
        let decided = match self.stage {
            Stage::Failed => "Recall failed, and nothing was sent.".to_owned(),
            Stage::Prompt => "The prompt decided: it has no topic, so nothing was searched.".to_owned(),
            Stage::Decider => format!(
                "The decider had the last word: it vetoed {} of the likely items. {cost}",
                count(Outcome::Vetoed)
            ),
            Stage::Gate if all == 0 => "The search decided: it found nothing.".to_owned(),
            Stage::Gate if weak == all => "Nothing was likely enough to bear on it.".to_owned(),
            Stage::Gate if sent == 0 => "All that was likely to bear on it was held back.".to_owned(),
            Stage::Gate => format!("{} of {all} were likely to bear on it. {cost}", all - weak),
        };
        format!("{decided} It took {} ms.", self.millis)
    }

    /// The fallback or the failure, with its cause.
    pub fn trouble(&self) -> Option<String> {
        let what = match (self.stage, self.mode) {
            (Stage::Failed, _) => "The cause",
            (_, Some(Mode::Lexical)) => "It fell back to words only",
            _ => "It fell back",
        };
        self.fallback.as_ref().map(|cause| format!("{what}: {}.", one_line(cause)))
    }

    fn markdown(&self) -> String {
        let mut text = self.verdict();
        text.extend(self.trouble().map(|trouble| format!(" {}", markdown_text(&trouble))));
        text.extend((!self.searches.is_empty()).then_some("\n\n## Searches\n"));
        text.extend(self.searches.iter().map(|search| format!("\n- {}", markdown_text(search))));
        text.extend((!self.candidates.is_empty()).then_some("\n\n## Candidates\n"));
        for candidate in &self.candidates {
            let title = markdown_text(&candidate.title());
            let _ = write!(text, "\n- {title} ({})\n  {}; {}", candidate.id, candidate.reason, candidate.measures());
        }
        text
    }
}

impl Considered {
    pub fn title(&self) -> String {
        self.item.as_ref().map_or_else(|| "No longer there".to_owned(), |item| one_line(&item.title))
    }

    /// Its evidence in words.
    pub fn measures(&self) -> String {
        let chance = self.chance.map(|chance| super::chance_in_words(chance, &self.grounds));
        let shared = || format!("it has {:.0}% of the prompt's words", 100.0 * self.evidence.coverage.abs());
        let decider = self.decider.map(|score| format!("; decider {score:.2}")).unwrap_or_default();
        chance.unwrap_or_else(shared) + &decider
    }
}

/// Where the last turn is explained.
pub fn last_recall_address(catalog: &Catalog) -> Option<Address> {
    Some(catalog.root().at(format!("{}/{}", Folder::Recall, last_recall(catalog)?.name()).parse().ok()?))
}

pub fn held_back(catalog: &Catalog, call: &Call, site: &Site) -> Result<Vec<Item>> {
    let (wishes, stores) = (Wishes::of(&site.private)?, stores_of(catalog, site));
    let ids: BTreeSet<&Id> = wishes.muted.iter().chain(wishes.not_useful.iter().map(|verdict| &verdict.id)).collect();
    let mut items = Vec::new();
    for id in ids {
        let why = if wishes.muted.contains(id) { "Muted." } else { "Not useful for some prompts." };
        let found = by_id(catalog, call, &stores, id)?;
        items.extend(found.map(|found| Item { summary: why.to_owned(), ..judgement::item(catalog, call, &found) }));
    }
    Ok(items)
}

pub fn by_id(catalog: &Catalog, call: &Call, stores: &[Arc<Store>], id: &Id) -> Result<Option<Located>> {
    let view = catalog.view(call, Purpose::Open)?;
    let found =
        catalog.gather(call, &view, stores, |index, filter| Ok(index.by_id(filter, id)?.into_iter().collect()))?.pop();
    let commit =
        || tacit_provenance::commits::by_id(catalog, id).filter(|it| view.sees(it.store.origin, &it.entry.standing));
    let review = || tacit_provenance::pulls::Reviews::of(catalog, call, &view)?.by_id(catalog, call, id);
    Ok(found.or_else(commit).or_else(review))
}

/// The last day's turns lie in the folder itself, and each earlier day is a folder.
pub fn list_turns(catalog: &Catalog, call: &Call, site: &Site, address: &Address) -> Result<Vec<Item>> {
    let store = &site.private;
    let days = sessions::recall_log_days(store);
    let turns = |day: &str| of_day(store, day).map(|trace| turn_item(address, &trace)).collect::<Result<Vec<_>>>();
    match address.place.parts().collect::<Vec<_>>()[1..] {
        [] => {
            let wishes = Wishes::of(store)?;
            let held_back = (!wishes.muted.is_empty() || !wishes.not_useful.is_empty()).then_some(HELD_BACK);
            let folders = held_back.into_iter().chain(days.iter().skip(1).map(String::as_str));
            let folders = folders.map(|name| Ok(folder_item(address.at(address.place.join(name)?))));
            days.first().map_or(Ok(Vec::new()), |day| turns(day))?.into_iter().map(Ok).chain(folders).collect()
        }
        [HELD_BACK] => self::held_back(catalog, call, site),
        [day] if days.iter().any(|known| known == day) => turns(day),
        _ => read_turns(catalog, call, site, address).map(|_| Vec::new()),
    }
}

pub fn read_turns(
    catalog: &Catalog,
    call: &Call,
    site: &Site,
    address: &Address,
) -> Result<(Content, Option<Explanation>)> {
    let (store, name) = (&site.private, address.place.name());
    let day = sessions::recall_log_days(store).into_iter().find(|day| name.starts_with(day));
    if name == HELD_BACK || day.as_deref() == Some(name) {
        let item = folder_item(address.clone());
        return Ok((Content::new(item.clone(), item.summary), None));
    }
    let trace = day.and_then(|day| of_day(store, &day).find(|trace| trace.name() == name));
    let trace = trace.ok_or_else(|| not_found(&address.to_string()))?;
    let mut item = turn_item(&address.at(address.place.parent()), &trace)?;
    item.details = tacit_model::details::Recall { chat: trace.chat.clone(), agent: trace.agent.clone() }.into();
    let (wishes, stores) = (Wishes::of(store)?, stores_of(catalog, site));
    let considered = |Candidate { id, score, chance, grounds, evidence, decider, outcome }: Candidate| {
        let found = by_id(catalog, call, &stores, &id)?;
        let held_back = found.as_ref().is_some_and(|found| wishes.mutes(&found.entry))
            || wishes.not_useful.iter().any(|verdict| verdict.id == id);
        let outcome =
            if outcome == Outcome::Sent && trace.stage == Stage::Failed { Outcome::Undelivered } else { outcome };
        Ok(Considered {
            id,
            item: found.map(|found| judgement::item(catalog, call, &found)),
            outcome,
            reason: outcome.reason(),
            score,
            chance,
            grounds,
            evidence,
            decider,
            held_back,
        })
    };
    let candidates = trace.candidates.iter().cloned().map(considered).collect::<Result<_>>()?;
    let Trace { stage, searches, mode, fallback, chars, millis, .. } = trace;
    let explanation = Explanation { stage, searches, mode, fallback, candidates, chars, millis };
    let text = explanation.markdown();
    Ok((Content::new(item, text), Some(explanation)))
}
