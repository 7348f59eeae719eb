//! Lets the decider, if there is one, reorder and veto what cleared the bar. It can never let more through.

use super::{candidates::Candidate, delivery::Ranked};
use std::collections::HashMap;

use tacit_knowledge::{
    Catalog,
    matching::{Hit, Probe},
    models,
};
use tacit_model::{Id, Result};
use tacit_project::Call;

use super::trace::{Stage, Trace};

/// Twice what a recall sends. Each costs a run of the model.
const JUDGED: usize = 12;

/// What the decider said of an entry.
#[derive(Clone, Copy)]
pub(super) struct Opinion {
    pub score: f32,
    pub vetoed: bool,
}

/// `hits` start with those that passed. If the decider fails or is late they stay as they are, and `trace` says so.
pub(super) fn second_opinion(
    catalog: &Catalog,
    call: &Call,
    hits: &mut [Ranked],
    probes: &[Probe],
    trace: &mut Trace,
) -> Result<HashMap<Id, Opinion>> {
    // The model judges a passage as the answer to a question, which a step is not.
    let passed = hits.iter().take_while(|it| it.passes).count() * usize::from(!trace.is_step);
    let Some(settings) = models::decider_settings(catalog)?.filter(|_| passed > 0) else { return Ok(HashMap::new()) };
    let (judged, unjudged) = hits[..passed].split_at_mut(passed.min(JUDGED));
    let pair = |Ranked { candidate: Candidate { hit, probe, .. }, .. }: &Ranked| {
        let question = probes.get(probe.unwrap_or(0)).map(|probe| probe.text.clone()).unwrap_or_default();
        (question, format!("{}\n{}", hit.located.entry.title, hit.passage.text))
    };
    let scores = match models::decider_scores(catalog, call, &settings, judged.iter().map(pair).collect()) {
        Ok(scores) => scores,
        Err(cause) => {
            let earlier = trace.fallback.take().map(|earlier| format!("{earlier}; ")).unwrap_or_default();
            trace.fallback = Some(format!("{earlier}{}, so the rules decided", cause.message));
            return Ok(HashMap::new());
        }
    };
    let opinion = |(Ranked { candidate: Candidate { hit, .. }, .. }, score): (&Ranked, f32)| {
        // The model knows nothing of anchors, so it cannot overrule a prompt that names one.
        let vetoed = f64::from(score) < settings.veto_below && !hit.evidence.anchor_named;
        (hit.located.entry.id.clone(), Opinion { score, vetoed })
    };
    let opinions: HashMap<Id, Opinion> = judged.iter().zip(scores).map(opinion).collect();
    let score = |hit: &Hit| opinions[&hit.located.entry.id].score;
    judged.sort_by(|a, b| score(&b.candidate.hit).total_cmp(&score(&a.candidate.hit)));
    // What ranked lower still must not take the places that a veto frees.
    unjudged.iter_mut().for_each(|it| it.passes = false);
    trace.stage = Stage::Decider;
    Ok(opinions)
}
