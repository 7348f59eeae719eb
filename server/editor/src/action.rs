//! One row of the action table: where it is offered, what it asks, and what it runs.

use tacit_model::{Item, Result};

use crate::{Button, Input, Invocation, Outcome, Pick, Target, Values, Weight, scene::Scene};

/// Whether an action is offered on an item or folder. It runs for every row of a listing, so it reads nothing.
pub type Applies = fn(&Item) -> bool;

pub type Asks = fn(&Scene) -> Result<Vec<Input>>;

pub type Runs = fn(&Scene, &Values) -> Result<Outcome>;

pub type Depends = fn(&Scene) -> Result<String>;

/// What an action cannot run without.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Needs {
    Nothing,
    /// An item or folder that it applies to.
    Item,
    /// Lines in a file of the checkout.
    Code,
}

#[derive(Clone, Copy)]
pub struct Action {
    /// `<feature>.<verb>`, such as `memory.edit`. People bind keys to it, so it stays.
    pub id: &'static str,
    /// For the palette and menus, in title case and without an ellipsis.
    pub title: &'static str,
    pub needs: Needs,
    pub weight: Weight,
    /// A codicon's name.
    pub icon: Option<&'static str>,
    /// Its title on the explorer's menu, and whether that is the menu of files or of folders.
    pub explorer: Option<(&'static str, Pick)>,
    pub working: Option<&'static str>,
    label: Option<&'static str>,
    pub(super) is_page: bool,
    pub(super) depends: Option<Depends>,
    pub(super) must_be_seen: bool,
    pub(super) applies: Applies,
    pub(super) asks: Option<Asks>,
    pub(super) run: Runs,
}

impl Action {
    /// Always in the palette. Add `on` to offer it on some folders too.
    pub const fn anywhere(id: &'static str, title: &'static str, run: Runs) -> Self {
        Self {
            id,
            title,
            needs: Needs::Nothing,
            weight: Weight::Normal,
            icon: None,
            explorer: None,
            working: None,
            label: None,
            is_page: false,
            depends: None,
            must_be_seen: false,
            applies: |_| false,
            asks: None,
            run,
        }
    }

    /// On the cards and rows that it applies to. From the palette, the person is asked which.
    pub const fn item(id: &'static str, title: &'static str, applies: Applies, run: Runs) -> Self {
        Self { needs: Needs::Item, applies, ..Self::anywhere(id, title, run) }
    }

    /// On the symbol or selection in an editor.
    pub const fn code(id: &'static str, title: &'static str, run: Runs) -> Self {
        Self { needs: Needs::Code, ..Self::anywhere(id, title, run) }
    }

    pub const fn on(self, applies: Applies) -> Self {
        Self { applies, ..self }
    }

    /// It is called again before the run, to check the answers, so it changes nothing.
    pub const fn asks(self, asks: Asks) -> Self {
        Self { asks: Some(asks), ..self }
    }

    /// It only reads and reports. While its page is open, it runs again after every change.
    pub const fn page(self) -> Self {
        Self { is_page: true, ..self }
    }

    /// What it acts on beside its item's file. It is refused if that is no longer as its page or its question had it.
    pub const fn bound_to(self, depends: Depends) -> Self {
        Self { depends: Some(depends), ..self }
    }

    /// It runs only from a page that shows the item. From anywhere else it opens that page.
    pub const fn once_seen(self) -> Self {
        Self { must_be_seen: true, ..self.bound_to(|scene| Ok(scene.item()?.revision.to_string())) }
    }

    /// Its short name and codicon on a card, where the item is plain to see.
    pub const fn button(self, label: &'static str, icon: &'static str) -> Self {
        Self { label: Some(label), icon: Some(icon), ..self }
    }

    /// An empty folder offers its first `Primary` action.
    pub const fn weight(self, weight: Weight) -> Self {
        Self { weight, ..self }
    }

    /// It takes a while: the editor shows this, with the call's progress and a way to cancel.
    pub const fn working(self, text: &'static str) -> Self {
        Self { working: Some(text), ..self }
    }

    /// Also on the explorer's menu, where the file or folder answers its first file input.
    pub const fn in_explorer(self, title: &'static str, pick: Pick) -> Self {
        Self { explorer: Some((title, pick)), ..self }
    }

    /// With an ellipsis if a question follows.
    pub fn menu_title(&self) -> String {
        self.hinting(self.title)
    }

    pub(super) fn offered(&self, target: Target) -> Button {
        Button {
            label: self.hinting(self.label.unwrap_or(self.title)),
            icon: self.icon.map(str::to_owned),
            weight: self.weight,
            invocation: Invocation::new(self.id, target),
        }
    }

    fn hinting(&self, text: &str) -> String {
        if self.asks.is_some() { format!("{text}…") } else { text.to_owned() }
    }
}

impl Button {
    /// For a row of a card or an outcome's message.
    pub fn new(label: impl Into<String>, invocation: Invocation) -> Self {
        Self { label: label.into(), icon: None, weight: Weight::Normal, invocation }
    }
}

impl From<&Item> for Target {
    fn from(item: &Item) -> Self {
        Self { address: Some(item.address.clone()), revision: Some(item.revision.clone()), ..Self::default() }
    }
}
