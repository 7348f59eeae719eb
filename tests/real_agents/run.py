"""Sees real agents send Tacit's text to their model after `tacit setup`. Run it through scripts/test-agent."""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from model import ANSWER, Call, Model

TACIT, AGENTS, MODELS = (Path(argument).resolve() for argument in sys.argv[1:4])
PATIENCE = 180
# The options of each set-up that an agent gets. With two, no text may come twice.
SETUPS = {"project": [[]], "team": [["--team"]], "user": [["--user"]], "both": [[], ["--user"]], "mixed": [["--team"], ["--user"]]}

PROMPT = "should invoice amounts be floats or integers?"
ON_PROMPT = "Invoice amounts are integer cents, never floats."
ON_READ = "The mailer sends at most forty messages a minute."
ON_FAILURE = "The linker error undefined symbol SSL_ctrl means that libssl-dev is missing."
FAILING = "echo 'ld: error: undefined symbol:' SSL_ctrl >&2; exit 1"
REMINDER = "one fact a write"
ON_EDIT = "Never add orjson or ujson: responses are serialised with the standard json module."
ON_COMMAND = "Never run git tag by hand: releases are tagged by the release workflow."
OLD, NEW, TAGGING = "import json", "import orjson", "git tag v0.48"


def program(pattern: str) -> Path:
    """One that only its package's install script would link, and those are not run."""
    return min(AGENTS.parent.glob(pattern))


class RealAgents(unittest.TestCase):
    def setUp(self) -> None:
        self.assertEqual([name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))], [], "not isolated")
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.home, self.project = scratch / "home", scratch / "my shop"
        self.tacit = scratch / "tacit's folder" / "tacit"
        for folder in (self.home / ".codex", self.home / ".gemini", self.project, self.tacit.parent):
            folder.mkdir(parents=True)
        shutil.copy(TACIT, self.tacit)
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.tacit.parent}:{os.environ['PATH']}",
            "TACIT_MODELS": str(MODELS),
            "TACIT_OFFLINE": "1",
        }
        # A debug build beside a busy agent can miss the deadline, which the benchmarks hold a release build to.
        settings = self.home / ".local/share/tacit/config.toml"
        settings.parent.mkdir(parents=True)
        settings.write_text("[recall]\ndeadline_ms = 8000\n")
        (self.project / "mailer.py").write_text("def send(message):\n    pass\n")
        self.call("git", "init", "--quiet")
        (self.project / "app.py").write_text(f"{OLD}\n")
        self.call("git", "add", ".")
        self.call("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")
        # The team's few notes would all come at a chat's start, and these must wait for their moments.
        for note in (ON_PROMPT, ON_FAILURE, ON_EDIT, ON_COMMAND):
            self.call(self.tacit, "remember", "--scope", "personal", note)
        self.call(self.tacit, "remember", "--anchor", "mailer.py#send", ON_READ)

    def call(self, *command: str | Path) -> str:
        done = subprocess.run(
            command,
            cwd=self.project,
            env=self.env,
            input="",
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        self.assertEqual(done.returncode, 0, f"{command}\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def set_up(self, agent: str, way: str) -> None:
        for options in SETUPS[os.environ.get("SETUP", way)]:
            self.call(self.tacit, "setup", agent, "--yes", *options)

    def model(self, calls: list[Call]) -> Model:
        model = self.enterContext(Model(calls))
        self.addCleanup(model.shutdown)
        return model

    def point_gemini_at(self, model: Model) -> None:
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
        }
        (self.home / ".gemini/settings.json").write_text(json.dumps(settings))
        (self.home / ".gemini/trustedFolders.json").write_text(json.dumps({str(self.project): "TRUST_FOLDER"}))
        self.env |= {"GEMINI_API_KEY": "scripted", "GOOGLE_GEMINI_BASE_URL": model.url}

    def check_each_text_arrives_at_its_moment(self, model: Model) -> None:
        """The model was prompted, and then read, failed, edited and ran."""
        texts = (ON_PROMPT, ON_READ, ON_FAILURE, ON_EDIT, ON_COMMAND)
        counts = [[request.count(text) for text in (REMINDER, *texts)] for request in model.requests]
        self.assertEqual(counts, [[1] * (2 + done) + [0] * (4 - done) for done in range(5)])
        self.assertEqual((self.project / "app.py").read_text(), f"{NEW}\n", "the edit was held up")
        self.assertEqual(self.call("git", "tag"), "v0.48\n", "the command was held up")
        self.check_the_chat_is_saved_without_our_text()
        self.check_the_line_leads_to_the_chat()
        self.assertEqual(self.import_all(), 0, "the hooks and the import know the chat by two names")
        self.check_the_chat_is_saved_without_our_text()
        self.env["TACIT_HOME"], self.env["TACIT_CACHE"] = (str(self.home / name) for name in ("new home", "new cache"))
        self.check_an_import_finds_the_chat()
        del self.env["TACIT_HOME"], self.env["TACIT_CACHE"]

    def import_all(self) -> int:
        done = json.loads(self.call(self.tacit, "session", "import", "--all", "--json"))
        self.assertEqual(done["problems"], [])
        return done["imported"]

    def check_an_import_finds_the_chat(self) -> None:
        self.assertEqual(self.import_all(), 1)
        self.check_the_chat_is_saved_without_our_text()
        self.check_the_line_leads_to_the_chat()

    def check_the_line_leads_to_the_chat(self) -> None:
        items = json.loads(self.call(self.tacit, "why", "app.py:1", "--json"))["items"]
        chats = [(item["title"], item["location"]) for item in items if item["kind"].startswith("chat")]
        self.assertEqual(chats, [(PROMPT, "wrote line 1")])

    def check_a_replay_has_the_steps(self, transcripts: str) -> None:
        (transcript,) = self.home.glob(transcripts)
        (played,) = json.loads(self.call(self.tacit, "recall", "--replay", transcript, "--json"))["prompts"]
        self.assertEqual([step["step"] for step in played["steps"]], ["read mailer.py", "edit app.py", f"run {TAGGING}"])

    def check_the_chat_is_saved_without_our_text(self) -> None:
        (chat,) = json.loads(self.call(self.tacit, "list", "sessions", "--json"))["items"]
        turns = json.loads(self.call(self.tacit, "read", chat["id"], "--json"))["turns"]
        self.assertEqual([turn["text"] for turn in turns], [PROMPT, ANSWER])

    def test_gemini(self) -> None:
        model = self.model(
            [
                ("read_file", {"file_path": "mailer.py"}),
                ("run_shell_command", {"command": FAILING}),
                ("replace", {"file_path": "app.py", "old_string": OLD, "new_string": NEW, "instruction": "Swap it."}),
                ("run_shell_command", {"command": TAGGING}),
            ]
        )
        self.point_gemini_at(model)
        self.set_up("gemini", "team")
        self.assertIn(ANSWER, self.call(AGENTS / "gemini", "--yolo", "--prompt", PROMPT))
        self.check_each_text_arrives_at_its_moment(model)
        self.check_a_replay_has_the_steps(".gemini/tmp/*/chats/*.jsonl")

    def test_a_chat_with_gemini_before_any_set_up(self) -> None:
        edit = {"file_path": "app.py", "old_string": OLD, "new_string": NEW, "instruction": "Swap it."}
        self.point_gemini_at(self.model([("replace", edit)]))
        self.call(AGENTS / "gemini", "--yolo", "--prompt", PROMPT)
        self.check_an_import_finds_the_chat()

    def test_gemini_in_a_subfolder(self) -> None:
        model = self.model([])
        self.point_gemini_at(model)
        self.set_up("gemini", "both")
        self.project = self.project / "billing"
        self.project.mkdir()
        self.call(AGENTS / "gemini", "--prompt", PROMPT)
        self.assertEqual(model.requests[0].count(ON_PROMPT), 1)
        self.check_the_chat_is_saved_without_our_text()

    def run_codex(self, model: Model, way: str | None) -> None:
        # Codex offers `apply_patch` only to a model that it knows.
        (self.home / ".codex/config.toml").write_text(f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            model_providers.scripted = {{ name = "scripted", base_url = "{model.url}/v1", wire_api = "responses" }}
            projects."{self.home.parent / "my shop"}".trust_level = "trusted"
        """)
        if way:
            self.set_up("codex", way)
        # Nobody is here to trust the hooks in /hooks, and Codex's own sandbox cannot start inside this one.
        unattended = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
        self.assertIn(ANSWER, self.call(AGENTS / "codex", "exec", *unattended, PROMPT))

    def test_codex(self) -> None:
        model = self.model(
            [
                ("exec_command", {"cmd": "sed -n 1,20p mailer.py"}),
                ("exec_command", {"cmd": FAILING}),
                ("apply_patch", f"*** Begin Patch\n*** Update File: app.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch"),
                ("exec_command", {"cmd": TAGGING}),
            ]
        )
        self.run_codex(model, "both")
        self.check_each_text_arrives_at_its_moment(model)
        self.check_a_replay_has_the_steps(".codex/sessions/*/*/*/*.jsonl")

    def test_a_chat_with_codex_before_any_set_up(self) -> None:
        patch = f"*** Begin Patch\n*** Update File: app.py\n@@\n-{OLD}\n+{NEW}\n*** End Patch"
        self.run_codex(self.model([("apply_patch", patch)]), None)
        self.check_an_import_finds_the_chat()

    def test_codex_in_a_linked_work_tree_gets_a_long_brief_whole(self) -> None:
        self.call("git", "worktree", "add", "--quiet", "../linked")
        self.project = self.project.with_name("linked")
        runbook = "Сначала останови очередь. " * 250
        self.call(self.tacit, "context", "add", "runbook", runbook, "--tier", "1", "--approve")
        model = self.model([])
        self.run_codex(model, "project")
        self.assertIn(runbook.strip(), model.requests[0])

    def test_copilot(self) -> None:
        model = self.model(
            [
                ("view", {"path": str(self.project / "mailer.py")}),
                ("bash", {"command": FAILING, "description": "Link"}),
                ("edit", {"path": str(self.project / "app.py"), "old_str": OLD, "new_str": NEW}),
                ("bash", {"command": TAGGING, "description": "Tag"}),
            ]
        )
        self.env |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_ALLOW_ALL": "true",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"{model.url}/v1",
            "COPILOT_PROVIDER_WIRE_API": "responses",
        }
        self.set_up("copilot", "both")
        self.assertIn("tacit", self.call(AGENTS / "copilot", "mcp", "list"))
        self.assertIn(ANSWER, self.call(AGENTS / "copilot", "--allow-all-tools", "--prompt", PROMPT))
        self.check_each_text_arrives_at_its_moment(model)

    def test_claude(self) -> None:
        model = self.model(
            [
                ("Read", {"file_path": str(self.project / "mailer.py")}),
                ("Bash", {"command": FAILING}),
                ("Edit", {"file_path": str(self.project / "app.py"), "old_string": OLD, "new_string": NEW}),
                ("Bash", {"command": TAGGING}),
            ]
        )
        self.env |= {
            "ANTHROPIC_BASE_URL": model.url,
            "ANTHROPIC_API_KEY": "scripted",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        self.set_up("claude", "mixed")
        claude = program("@anthropic-ai/claude-code-linux-*/claude")
        allowed = ["--permission-mode", "default", "--allowedTools", "Read,Edit,Bash"]
        self.assertIn(ANSWER, self.call(claude, *allowed, "--print", PROMPT))
        self.check_each_text_arrives_at_its_moment(model)
        self.assertIn("mcp__tacit__", model.requests[-1])
        self.check_a_replay_has_the_steps(".claude/projects/*/*.jsonl")

    def run_opencode(self, model: Model, *command: str | Path) -> None:
        provider = {"options": {"baseURL": f"{model.url}/v1", "apiKey": "scripted"}, "models": {"scripted": {}}}
        settings = {"model": "anthropic/scripted", "provider": {"anthropic": provider}, "autoupdate": False}
        folder = self.home / ".config/opencode"
        folder.mkdir(parents=True)
        (folder / "opencode.json").write_text(json.dumps(settings))
        self.env |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "PWD": str(self.project)}
        # It tries to fetch its package for plugins, which ours does not use.
        self.env |= {"npm_config_offline": "true"}
        self.set_up("opencode", "both")
        # It would put quotes round an argument with a space.
        self.assertIn(ANSWER, self.call(*command, *PROMPT.split()))
        self.check_each_text_arrives_at_its_moment(model)
        self.assertIn("context_search", model.requests[-1])

    def test_opencode(self) -> None:
        model = self.model(
            [
                ("read", {"filePath": str(self.project / "mailer.py")}),
                ("bash", {"command": FAILING, "description": "Link"}),
                ("edit", {"filePath": str(self.project / "app.py"), "oldString": OLD, "newString": NEW}),
                ("bash", {"command": TAGGING, "description": "Tag"}),
            ]
        )
        self.run_opencode(model, program("opencode-linux-*/bin/opencode"), "run")

    def test_opencode_2(self) -> None:
        model = self.model(
            [
                ("read", {"path": "mailer.py"}),
                ("shell", {"command": FAILING}),
                ("edit", {"path": "app.py", "oldString": OLD, "newString": NEW}),
                ("shell", {"command": TAGGING}),
            ]
        )
        # Without this it leaves a service running.
        self.run_opencode(model, program("@opencode/cli-linux-*/bin/opencode"), "run", "--standalone", "--auto")

    def test_gemini_behind_the_proxy(self) -> None:
        model = self.model([])
        self.point_gemini_at(model)
        command = [self.tacit, "acp", "--", AGENTS / "gemini", "--acp"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        updates = []
        with subprocess.Popen(command, cwd=self.home, env=self.env, text=True, **pipes) as proxy:

            def request(method: str, **params: object) -> dict:
                print(
                    json.dumps({"jsonrpc": "2.0", "id": method, "method": method, "params": params}),
                    file=proxy.stdin,
                    flush=True,
                )
                while (message := json.loads(proxy.stdout.readline())).get("id") != method:
                    updates.append(message["params"].get("update", {}))
                return message["result"]

            request("initialize", protocolVersion=1, clientCapabilities={})
            chat = request("session/new", cwd=str(self.project), mcpServers=[])["sessionId"]
            request("session/prompt", sessionId=chat, prompt=[{"type": "text", "text": PROMPT}])
        self.assertEqual(model.requests[0].count(ON_PROMPT), 1)
        self.assertIn("tacit: 1 recalled", [update.get("title") for update in updates])
        self.check_the_chat_is_saved_without_our_text()


unittest.main(argv=sys.argv[:1] + sys.argv[4:])
