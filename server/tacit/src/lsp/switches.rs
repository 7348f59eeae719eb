//! The editor's settings for what Tacit shows in code.

use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switches {
    pub hover: bool,
    pub lens: bool,
    pub hints: bool,
    pub diagnostics: bool,
}

impl Default for Switches {
    fn default() -> Self {
        Self { hover: true, lens: true, hints: true, diagnostics: true }
    }
}

impl Switches {
    /// With what `settings` says, at its top or under `tacit`, since editors differ in that.
    pub fn with(self, settings: &Value) -> Self {
        let settings = settings.get("tacit").unwrap_or(settings);
        let switch = |name: &str, otherwise: bool| settings[name].as_bool().unwrap_or(otherwise);
        Self {
            hover: switch("hover", self.hover),
            lens: switch("lens", self.lens),
            hints: switch("hints", self.hints),
            diagnostics: switch("diagnostics", self.diagnostics),
        }
    }
}
