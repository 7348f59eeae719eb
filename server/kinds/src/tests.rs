//! Who may write what, tried on real files.

#[path = "../../project/src/scratch.rs"]
mod machine;

use tacit_knowledge::{Catalog, catalog::Wiring};
use tacit_model::{Code, Item, ReviewAction};
use tacit_project::Call;

use machine::{Scratch, agent, person};

use crate::{
    contexts::{self, AddContext, Contexts},
    memory::{self, AddReview, Edit, Memories, Remember},
    proposals::{self, Decide, Proposals},
};

const CENTS: &str = "Amounts are whole cents.";
const EUROS: &str = "Amounts are whole euros.";
const WIRING: Wiring = Wiring { readers: &[&Memories, &Contexts, &Proposals], after_withdrawal: |_, _| {} };

fn scratch() -> (Scratch, Catalog) {
    let top = Scratch::new();
    let opened = Catalog::new(top.workdir(), &WIRING);
    (top, opened)
}

fn note(text: &str) -> Remember {
    Remember { text: text.to_owned(), ..Remember::default() }
}

fn to_euros(item: &Item) -> Edit {
    Edit {
        id: item.id.to_string(),
        revision: Some(item.revision.clone()),
        text: Some(EUROS.to_owned()),
        ..Edit::default()
    }
}

fn text_of(catalog: &Catalog, item: &Item) -> String {
    catalog.locate(&person(), item.id.as_str()).unwrap().entry.text.trim().to_owned()
}

#[test]
fn the_same_text_is_kept_once_and_gains_tags() {
    let (_top, catalog) = scratch();
    let tagged = |tag: &str| {
        memory::remember(&catalog, &person(), Remember { tags: vec![tag.to_owned()], ..note(CENTS) }).unwrap()
    };
    let [first, same, more] = ["money", "money", "audit"].map(tagged);
    assert_eq!(
        [&first, &same, &more].map(|it| (it.created, it.updated)),
        [(true, false), (false, false), (false, true)]
    );
    let mut tags = catalog.locate(&person(), first.item.id.as_str()).unwrap().entry.tags.clone();
    tags.sort();
    assert_eq!(tags, ["audit", "money"]);
}

#[test]
fn an_edit_of_an_older_revision_changes_nothing() {
    let (_top, catalog) = scratch();
    let item = memory::remember(&catalog, &person(), note(CENTS)).unwrap().item;
    memory::edit_memory(&catalog, &person(), to_euros(&item)).unwrap();
    let late = Edit { text: Some("Amounts are floats.".to_owned()), ..to_euros(&item) };
    assert_eq!(memory::edit_memory(&catalog, &person(), late).unwrap_err().code, Code::Conflict);
    assert_eq!(text_of(&catalog, &item), EUROS);
}

#[test]
fn an_agent_edits_its_own_note_until_a_person_pins_it() {
    for (is_pinned, expected) in [(false, EUROS), (true, CENTS)] {
        let (_top, catalog) = scratch();
        let mut item = memory::remember(&catalog, &agent(), note(CENTS)).unwrap().item;
        assert_eq!(
            memory::pin_memory(&catalog, &agent(), item.id.as_str(), None, true).unwrap_err().code,
            Code::Forbidden
        );
        if is_pinned {
            item = memory::pin_memory(&catalog, &person(), item.id.as_str(), None, true).unwrap();
        }
        memory::edit_memory(&catalog, &agent(), to_euros(&item)).unwrap();
        assert_eq!(text_of(&catalog, &item), expected);
    }
}

#[test]
fn an_agents_edit_of_a_persons_note_waits_for_a_person_who_can_take_it_back() {
    let (_top, catalog) = scratch();
    let item = memory::remember(&catalog, &person(), note(CENTS)).unwrap().item;
    let answer = serde_json::to_value(memory::edit_memory(&catalog, &agent(), to_euros(&item)).unwrap()).unwrap();
    let id = answer["details"]["proposal"].as_str().unwrap();
    let whole = || Decide { id: id.to_owned(), revision: None, operations: None };
    assert_eq!(proposals::apply_proposal(&catalog, &agent(), whole()).unwrap_err().code, Code::Forbidden);
    assert_eq!(text_of(&catalog, &item), CENTS);
    proposals::apply_proposal(&catalog, &person(), whole()).unwrap();
    assert_eq!(text_of(&catalog, &item), EUROS);
    proposals::revert_proposal(&catalog, &person(), whole()).unwrap();
    assert_eq!(text_of(&catalog, &item), CENTS);
}

#[test]
fn an_agent_only_hides_what_a_person_would_purge() {
    let (_top, catalog) = scratch();
    let id = memory::remember(&catalog, &agent(), note(CENTS)).unwrap().item.id.to_string();
    assert!(!memory::forget_memory(&catalog, &agent(), &id, None).unwrap().purged);
    assert_eq!(catalog.locate(&agent(), &id).err().map(|cause| cause.code), Some(Code::NotFound));
    memory::restore_memory(&catalog, &person(), &id, None, None).unwrap();
    assert!(catalog.locate(&agent(), &id).is_ok());
    assert!(memory::forget_memory(&catalog, &person(), &id, None).unwrap().purged);
    assert_eq!(memory::restore_memory(&catalog, &person(), &id, None, None).unwrap_err().code, Code::NotFound);
}

#[test]
fn an_agent_cannot_bring_back_a_disputed_text() {
    let (_top, catalog) = scratch();
    let id = memory::remember(&catalog, &agent(), note(CENTS)).unwrap().item.id.to_string();
    let reason = "The ledger has mills.".to_owned();
    let dispute = AddReview { id, revision: None, action: ReviewAction::Dispute, reason, successor: None };
    memory::review_memory(&catalog, &person(), dispute).unwrap();
    assert_eq!(memory::remember(&catalog, &agent(), note(CENTS)).unwrap_err().code, Code::Conflict);
}

#[test]
fn only_a_person_can_say_that_a_secret_is_none() {
    let (_top, catalog) = scratch();
    let text = format!("Deploy with {}{}", "ghp_", "R8x2LmQ7vT4nB9cW1zK6hJ3sD5fG0aYpUeXo");
    let kept = |call: Call, allow_secret| memory::remember(&catalog, &call, Remember { allow_secret, ..note(&text) });
    assert_eq!(kept(person(), false).unwrap_err().code, Code::Secret);
    assert!(kept(agent(), true).is_err());
    assert!(kept(person(), true).unwrap().created);
}

#[test]
fn a_context_keeps_its_name_and_only_a_person_approves_it() {
    let (_top, catalog) = scratch();
    let new = || AddContext { name: "release".to_owned(), text: "Tag from main.".to_owned(), ..AddContext::default() };
    contexts::add_context(&catalog, &person(), new()).unwrap();
    assert_eq!(contexts::add_context(&catalog, &person(), new()).unwrap_err().code, Code::Conflict);
    assert_eq!(contexts::approve_context(&catalog, &agent(), "release", None).unwrap_err().code, Code::Forbidden);
    contexts::approve_context(&catalog, &person(), "release", None).unwrap();
}
