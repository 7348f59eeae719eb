//! A call's view: what its viewer may be shown in this project.

use tacit_model::{Disclosure, Purpose, Result, Scope, View};

use crate::{Call, Workdir, sync};

impl Workdir {
    pub fn view(&self, call: &Call, purpose: Purpose) -> Result<View> {
        sync::require_sync_on(self, call)?;
        Ok(View {
            viewer: call.viewer.clone(),
            purpose,
            disclosure: self::disclosure(self)?,
            scope: Scope::Main,
            deprecated: false,
        })
    }
}

/// What agents are shown. A project can only narrow it. While its settings are unreadable, nothing private is shown.
fn disclosure(workdir: &Workdir) -> Result<Disclosure> {
    let team_only = |_| Disclosure { scopes: Some([tacit_model::Scope::Main].into()), folders: None };
    let narrower = workdir
        .project()
        .map(|project| project.settings().and_then(|own| own.section("disclose")).unwrap_or_else(team_only));
    Ok(workdir.settings()?.section::<Disclosure>("disclose")?.narrowed(&narrower.unwrap_or_default()))
}
