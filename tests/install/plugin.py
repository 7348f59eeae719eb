"""The Claude Code plugin, held against what `tacit setup claude --team` writes."""

import json
from pathlib import Path

from machine import Machine

ROOT = Path(__file__).resolve().parents[2]


def read(file: Path) -> dict:
    return json.loads(file.read_bytes())


def uses(groups: list[dict]) -> list[tuple[set[str], list[dict]]]:
    return [(set(group.get("matcher", "").split("|")), group["hooks"]) for group in groups]


def check_plugin(machine: Machine):
    """`tacit` must be on the machine's PATH."""
    (listed,) = read(ROOT / ".claude-plugin/marketplace.json")["plugins"]
    plugin = ROOT / listed["source"]
    assert read(plugin / ".claude-plugin/plugin.json")["name"] == listed["name"]
    hooks = read(plugin / "hooks/hooks.json")["hooks"]

    machine.tacit("setup", "claude", "--team", "--yes")
    assert read(plugin / ".mcp.json") == read(machine.project / ".mcp.json")
    for event, groups in read(machine.project / ".claude/settings.json")["hooks"].items():
        assert all(use in uses(hooks.get(event, [])) for use in uses(groups)), f"the plugin's {event} is not {groups}"
    machine.tacit("setup", "claude", "--team", "--undo", "--yes")

    def said(event: str, start: str = "", **fields: str) -> str:
        given = json.dumps({"hook_event_name": event, "session_id": "plugin", "cwd": str(machine.project)} | fields)
        commands = [hook["command"] for group in hooks[event] for hook in group["hooks"]]
        return "".join(machine.run(machine.hook_line(start + command), given) for command in commands)

    assert "Tuesdays" in said("UserPromptSubmit", prompt="when do staging deploys go out?")
    assert "not on the PATH" not in said("SessionStart", source="startup")
    # Without the binary, it says so once and blocks nothing.
    without = "PATH=/usr/bin:/bin; "
    assert "not on the PATH" in json.loads(said("SessionStart", without))["systemMessage"]
    assert all(said(event, without) == "" for event in hooks if event != "SessionStart")
