"""Installs each binary or package on a machine of its own, and uses Tacit there as on the first day."""

import argparse
import json
import shlex
import tempfile
from contextlib import closing
from pathlib import Path

from installs import Managed, installs
from machine import Machine, Wine
from peers import Agent, Editor
from plugin import check_plugin
from releases import NEXT_BINARY

BILLING = """pub struct Invoice { pub lines: Vec<i64> }

impl Invoice {
    pub fn total(&self) -> i64 {
        self.lines.iter().sum()
    }
}
"""
TOTAL = (3, 12)
CENTS = "Invoice amounts are whole cents, not floats: a float dropped a cent in the spring audit."
PROMPT = "can I store the invoice amount as a float?"
# It shares no word with the record.
BY_MEANING = "money rounding"


def remember(machine: Machine) -> dict:
    # A busy machine must not make a hook give up. This also shows that settings are read where the manual says.
    machine.write(machine.data / "config.toml", 'name = "Newcomer"\n[recall]\ndeadline_ms = 60000\n')
    machine.write(machine.project / "src/billing.rs", BILLING)
    if machine.has_git:
        for line in (["init", "-q"], ["add", "."], ["commit", "-qm", "Sum an invoice in integers"]):
            machine.git(*line)
    typed = machine.native(machine.project / "src/billing.rs")
    record = machine.tacit("remember", "--kind", "decision", "--anchor", f"{typed}#Invoice.total", CENTS)
    machine.tacit("remember", "Staging deploys go out on Tuesdays.")
    (file,) = machine.project.glob(".tacit/memories/decisions/*.md")
    text = file.read_text(encoding="utf-8")
    assert "Newcomer" in text and "src/billing.rs" in text and "\\" not in text, text
    return record


def search(machine: Machine, record: dict):
    found = machine.tacit("search", BY_MEANING)
    assert found["mode"] == "hybrid" and record["id"] == found["items"][0]["id"], found
    assert "src/billing.rs" in json.dumps(machine.tacit("search", "Invoice.total"))
    why = json.dumps(machine.tacit("why", "src/billing.rs#Invoice.total"))
    assert record["id"] in why and (not machine.has_git or "Sum an invoice" in why), why


def prompt_hook(machine: Machine) -> str:
    settings = json.loads((machine.project / ".claude/settings.local.json").read_bytes())
    return settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"]


def recall(machine: Machine):
    machine.tacit("setup", "claude", "--yes")
    hook = machine.hook_line(prompt_hook(machine))
    event = {"hook_event_name": "UserPromptSubmit", "session_id": "one", "cwd": machine.native(machine.project)}
    assert "spring audit" in machine.run(hook, json.dumps(event | {"prompt": PROMPT}))
    assert machine.run(hook, json.dumps(event | {"session_id": "two", "prompt": "write a limerick on penguins"})) == ""
    read = {"tool_name": "Read", "tool_input": {"file_path": machine.native(machine.project / "src/billing.rs")}}
    touched = event | read | {"hook_event_name": "PostToolUse", "session_id": "three"}
    assert "spring audit" in machine.run(hook, json.dumps(touched))
    if machine.has_git:
        machine.tacit("doctor")


def serve(machine: Machine, record: dict):
    """Both servers hold files and indexes open while commands replace them, which Windows makes hard."""
    billing = machine.project / "src/billing.rs"
    with Editor(machine) as editor, Agent(machine) as agent:
        editor.open(billing)
        assert "whole cents" in editor.hover(billing, *TOTAL)
        assert "spring audit" in agent.call("select", query=BY_MEANING)
        corrected = CENTS.replace("spring", "autumn")
        machine.tacit("memory", "edit", record["id"], corrected, "--revision", record["revision"])
        machine.tacit("index", "--rebuild")
        assert "autumn audit" in editor.hover(billing, *TOTAL)
        assert "autumn audit" in agent.call("select", query=BY_MEANING)
        machine.tacit("memory", "forget", record["id"], "--revision", machine.tacit("read", record["id"])["revision"])
        assert "audit" not in editor.hover(billing, *TOTAL)
        assert "audit" not in agent.call("select", query=BY_MEANING)
        editor.leave()


def move(machine: Machine):
    """The parser is a child process, and an export is a folder that is renamed when it is whole."""
    page = machine.home / "runbook.html"
    machine.write(page, "<h1>Runbook</h1><p>Drain the queue before you restart the mailer.</p>")
    machine.tacit("import", machine.native(page))
    assert "Drain the queue" in json.dumps(machine.tacit("search", "restart the mailer"))
    # Its files' paths are longer than Windows' old limit of 260 characters.
    deep = machine.home / ("deep" * 15) / ("deeper" * 10)
    machine.tacit("export", machine.native(deep))
    assert list(deep.glob("**/runbook.html"))


def differ(machine: Machine):
    """What only some systems ask for."""
    if (machine.project / "SRC").exists() or machine.system == "win32":
        machine.tacit("remember", "--kind", "event", "--anchor", "SRC/Billing.rs", "Billing was rewritten in May.")
        (file,) = machine.project.glob(".tacit/memories/events/*.md")
        assert "src/billing.rs" in file.read_text(encoding="utf-8")
    if machine.system == "win32":
        machine.write(machine.binary.with_name("model.cmd"), "@echo ready\n")
        machine.add_to_path(machine.binary.parent)
        machine.tacit("model", "chat", "--", "model")
        machine.tacit("model", "test")


def remove(machine: Machine):
    machine.tacit("setup", "claude", "--undo", "--yes")
    assert not (machine.project / ".claude/settings.local.json").exists()


def upgrade(machine: Machine, install: Managed):
    """What set-up writes names the binary, with no script in between, and after an upgrade names the new one."""
    machine.tacit("setup", "claude", "--yes")
    server = json.loads((machine.project / ".mcp.json").read_bytes())["mcpServers"]["tacit"]["command"]
    programs = [Path(shlex.split(prompt_hook(machine))[0]), Path(server)]
    assert all(program.read_bytes() == install.binary for program in programs), programs
    install.upgrade()
    assert all(program.read_bytes() == NEXT_BINARY for program in programs), programs
    install.remove()
    assert not machine.binary.exists()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--wine", action="store_true", help="run Windows builds under Wine")
    parser.add_argument("sources", type=Path, nargs="+")
    arguments = parser.parse_args()
    for install in installs([source.resolve() for source in arguments.sources]):
        kind = Wine if arguments.wine else Machine
        with tempfile.TemporaryDirectory(prefix="tacit-install-") as scratch, closing(kind(Path(scratch))) as machine:
            machine.binary = install.put(machine, machine.home / "my programs")
            record = remember(machine)
            search(machine, record)
            recall(machine)
            serve(machine, record)
            move(machine)
            differ(machine)
            remove(machine)
            if isinstance(install, Managed):
                check_plugin(machine)
                upgrade(machine, install)
        print(f"ok    {install}", flush=True)


if __name__ == "__main__":
    main()
