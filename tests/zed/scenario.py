"""Uses Tacit in real Zed as a person would. Usage: scenario.py TACIT SCREENSHOT_FOLDER"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from editor import Zed

BILLING = """pub struct Invoice {
    pub lines: Vec<i64>,
}

impl Invoice {
    pub fn total(&self) -> i64 {
        self.lines.iter().sum()
    }

    pub fn is_overdue(&self, days: u32) -> bool {
        days > 45
    }
}
"""
CENTS = (
    "Invoice amounts are whole cents. A float dropped a cent in the spring audit, and the ledger takes only integers."
)
GRACE = "Customers get 45 days because the largest one pays monthly."
# Where Zed draws the first button of a question that has three.
SUBMIT_BUTTON = (850, 665)


class Scenario:
    def __init__(self, zed: Zed, screenshots: Path) -> None:
        self.zed, self.screenshots, self.shop = zed, screenshots, zed.scratch / "shop"
        self.agent_log = zed.write(zed.scratch / "agent.log", "")

    def tacit(self, *arguments: object) -> dict:
        return json.loads(self.zed.run(self.shop, self.zed.binary, "--json", *arguments))

    def look(self, name: str) -> None:
        self.zed.screenshot(self.screenshots / f"{name}.png")

    def go_to(self, place: str) -> None:
        self.zed.press("ctrl+g")
        self.zed.type(place)
        self.zed.press("Return")

    def prepare(self) -> None:
        zed = self.zed
        zed.write(self.shop / "src/billing.rs", BILLING)
        zed.write(zed.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        for command in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-qm", "Start"]):
            zed.run(self.shop, "git", *command)
        self.tacit("remember", "--kind", "decision", "--anchor", "src/billing.rs#Invoice.total", CENTS)
        self.tacit("remember", "Releases go out on Tuesdays, after the staging soak.")
        self.tacit("remember", "--kind", "preference", "Errors say what to do next.")
        agent = zed.write(
            zed.scratch / "Agent", "#!/usr/bin/python3\n" + Path(__file__).with_name("agent.py").read_text()
        )
        agent.chmod(0o755)
        self.tacit("setup", "zed", "--yes", "--", agent, self.agent_log)
        [name] = json.loads((zed.home / ".config/zed/settings.json").read_text())["agent_servers"]
        new_thread = ["agent::NewExternalAgentThread", {"agent": {"custom": {"name": name}}}]
        bindings = {"ctrl-alt-y": new_thread, "ctrl-alt-u": "agent::OpenActiveThreadAsMarkdown"}
        zed.write(zed.home / ".config/zed/keymap.json", json.dumps([{"bindings": bindings}]))
        zed.start(self.shop, "billing.rs")

    def hover(self) -> None:
        self.zed.expect("textDocument/inlayHint", "decision: Invoice amounts")
        self.go_to("6:13")
        self.zed.press("ctrl+k ctrl+i")
        self.zed.expect("textDocument/hover", "spring audit")
        self.look("hover")
        self.zed.press("Escape")

    def action(self) -> None:
        zed = self.zed
        self.go_to("10:13")
        offered = zed.expect("textDocument/codeAction", '"lines": "10"')["result"]
        titles = [action["title"] for action in offered]
        zed.press("ctrl+period", *["Down"] * titles.index("Tacit: Remember This…"))
        self.look("actions")
        zed.press("Return")
        zed.expect("textDocument/didOpen", "What should be remembered?")
        zed.press("ctrl+Home", "Down", "Down", "Down")
        zed.type(GRACE)
        zed.press("ctrl+s")
        zed.expect("window/showMessageRequest", "Keep editing")
        self.look("draft")
        zed.click(*SUBMIT_BUTTON)
        zed.expect("window/showMessage", "Remembered")
        written = self.tacit("why", "src/billing.rs#Invoice.is_overdue")["items"][0]
        assert (written["abstract"], written["author_kind"]) == (GRACE, "person"), written
        self.look("submitted")
        zed.press("ctrl+w")

    def tree(self) -> None:
        zed = self.zed
        zed.press("ctrl+t")
        zed.type("tacit")
        zed.expect("workspace/symbol", "Tacit: context tree")
        self.look("symbols")
        zed.press("Return")
        page = zed.expect("textDocument/didOpen", "# Context")["params"]["textDocument"]["text"]
        assert "45 days" in page, page
        line = next(number for number, line in enumerate(page.split("\n"), 1) if "Invoice amounts" in line)
        self.go_to(f"{line}:5")
        self.look("tree")
        zed.press("F12")
        zed.expect("textDocument/didOpen", "spring audit")
        self.look("card")

    def recall(self) -> None:
        zed = self.zed
        zed.open("billing.rs")
        zed.press("ctrl+b", "ctrl+alt+y")
        zed.until("the agent's session", lambda: "session/new" in self.agent_log.read_text())
        zed.frame()
        zed.type("Can Invoice.total return a float?")
        zed.press("Return")
        prompt = zed.until("the agent's prompt", lambda: self.agent_log.read_text().partition("session/prompt")[2])
        assert "spring audit" in prompt, prompt
        self.look("recall")
        asked, _, shown = self.thread().partition("**Tool Call: ")
        assert "tacit-context" not in asked, asked
        assert shown.startswith("tacit: 1 recalled") and "A float dropped a cent" in shown, shown

    def thread(self) -> str:
        """The chat as Zed holds it. Pasting it into a file puts it in the server's log, where it can be read."""
        self.zed.press("ctrl+alt+u", "ctrl+a", "ctrl+c")
        self.zed.open("billing.rs")
        self.zed.press("ctrl+a", "ctrl+v")
        changes = self.zed.expect("textDocument/didChange", "## User")["params"]["contentChanges"]
        return "".join(change["text"] for change in changes)


def main(binary: Path, extension: Path, screenshots: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch, Zed(Path(scratch), binary, extension) as zed:
        scenario = Scenario(zed, screenshots)
        for step in (scenario.prepare, scenario.hover, scenario.action, scenario.tree, scenario.recall):
            try:
                step()
            except Exception:
                screenshots.mkdir(parents=True, exist_ok=True)
                for log in zed.scratch.glob("*.log"):
                    shutil.copy(log, screenshots)
                shutil.copy(zed.log, screenshots)
                if "DISPLAY" in zed.environment:
                    scenario.look("failure")
                raise
            print(f"ok: {step.__name__}", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
