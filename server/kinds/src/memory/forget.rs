//! Forgets a record: a person purges it, and an agent only hides it.

use tacit_knowledge::{
    Catalog,
    records::{self, expect_revision},
};
use tacit_model::{Code, Result, Revision};
use tacit_project::Call;
use tacit_provenance::judgement;
use tacit_store::signature_value;

use super::{
    edit::{may_change, propose_instead},
    open_memory,
};
use crate::{
    proposals::Change,
    purge::{self, Forgotten},
};

pub fn forget_memory(
    catalog: &Catalog,
    call: &Call,
    reference: &str,
    revision: Option<&Revision>,
) -> Result<Forgotten> {
    let mut open = match open_memory(catalog, call, reference, revision) {
        Err(missing) if missing.code == Code::NotFound => {
            let lost = super::history::lost(catalog, call, reference)?.ok_or(missing)?;
            expect_revision(&lost.entry.id, &lost.entry.revision, revision)?;
            let item = judgement::item(catalog, call, &lost);
            return Ok(Forgotten { item, purged: true, remains: purge::purge(catalog, call, &lost, || Ok(()))? });
        }
        open => open?,
    };
    if call.viewer.is_person() {
        return purge::purge_record(catalog, call, &open);
    }
    if !may_change(call, &open.located.entry, records::writes_drafts(catalog, call)?) {
        let change = Change::retire(&open);
        return Ok(Forgotten {
            item: propose_instead(catalog, call, open, change)?,
            purged: false,
            remains: Vec::new(),
        });
    }
    open.front.set("forgotten", signature_value(&catalog.signature(call)));
    let hidden = records::save_record(catalog, call, open, "hidden")?;
    Ok(Forgotten { item: judgement::item(catalog, call, &hidden), purged: false, remains: Vec::new() })
}
