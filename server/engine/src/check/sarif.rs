//! Findings as SARIF 2.1.0, which code hosts show on pull requests.

use std::path::Path;

use serde_json::{Value, json};

use super::{
    Checked,
    finding::{Finding, Rule, Severity},
};

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte);
    path.bytes()
        .map(|byte| if is_plain(byte) { char::from(byte).to_string() } else { format!("%{byte:02X}") })
        .collect()
}

/// In a message, brackets would make a link and braces a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace('[', "\\[").replace(']', "\\]").replace('{', "{{").replace('}', "}}") })
}

fn result(finding: &Finding) -> Value {
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Hint => "note",
    };
    json!({
        "ruleId": finding.rule,
        "level": level,
        "message": message(&format!("{}. {}", finding.problem.message, finding.problem.hint)),
        "locations": [{ "physicalLocation": {
            "artifactLocation": { "uri": uri(&finding.problem.path), "uriBaseId": "%SRCROOT%" },
            "region": { "startLine": finding.problem.line.unwrap_or(1) },
        } }],
    })
}

impl Checked {
    /// Only what is in the checkout, since this is made to be uploaded.
    pub fn sarif(&self) -> Value {
        let rules = Rule::ALL.map(|rule| json!({ "id": rule, "shortDescription": { "text": rule.description() } }));
        let is_shared = |finding: &&Finding| Path::new(&finding.problem.path).is_relative() && !finding.private;
        let results: Vec<Value> = self.problems.iter().chain(&self.hints).filter(is_shared).map(result).collect();
        let notices = self.notice.iter().map(|text| json!({ "level": "warning", "message": message(text) }));
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": { "name": "tacit", "version": env!("CARGO_PKG_VERSION"), "rules": rules } },
                "invocations": [{ "executionSuccessful": true, "toolExecutionNotifications": Vec::from_iter(notices) }],
                "results": results,
            }],
        })
    }
}
