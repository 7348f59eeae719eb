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

from model import ANSWER, Model

TACIT, AGENTS, MODELS = (Path(argument).resolve() for argument in sys.argv[1:4])
PATIENCE = 180

PROMPT = "should invoice amounts be floats or integers?"
ON_PROMPT = "Invoice amounts are integer cents, never floats."
ON_READ = "The mailer sends at most forty messages a minute."
ON_FAILURE = "The linker error undefined symbol SSL_ctrl means that libssl-dev is missing."
FAILING = "echo 'ld: error: undefined symbol:' SSL_ctrl >&2; exit 1"
REMINDER = "one fact a write"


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
            "PATH": os.environ["PATH"],
            "TACIT_MODELS": str(MODELS),
            "TACIT_OFFLINE": "1",
        }
        (self.project / "mailer.py").write_text("def send(message):\n    pass\n")
        self.call("git", "init", "--quiet")
        self.call(self.tacit, "remember", ON_PROMPT)
        self.call(self.tacit, "remember", ON_FAILURE)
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

    def model(self, calls: list[tuple[str, dict]]) -> Model:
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
        counts = [
            [request.count(text) for text in (REMINDER, ON_PROMPT, ON_READ, ON_FAILURE)] for request in model.requests
        ]
        self.assertEqual(counts, [[1, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 1]])
        self.check_the_chat_is_saved_without_our_text()

    def check_the_chat_is_saved_without_our_text(self) -> None:
        (chat,) = json.loads(self.call(self.tacit, "list", "sessions", "--json"))["items"]
        turns = json.loads(self.call(self.tacit, "read", chat["id"], "--json"))["turns"]
        self.assertEqual([turn["text"] for turn in turns], [PROMPT, ANSWER])

    def test_gemini(self) -> None:
        model = self.model([("read_file", {"file_path": "mailer.py"}), ("run_shell_command", {"command": FAILING})])
        self.point_gemini_at(model)
        self.call(self.tacit, "setup", "gemini", "--yes")
        self.assertIn(ANSWER, self.call(AGENTS / "gemini", "--yolo", "--prompt", PROMPT))
        self.check_each_text_arrives_at_its_moment(model)

    def test_codex(self) -> None:
        model = self.model([("exec_command", {"cmd": "sed -n 1,20p mailer.py"}), ("exec_command", {"cmd": FAILING})])
        (self.home / ".codex/config.toml").write_text(f"""
            model = "scripted"
            model_provider = "scripted"
            check_for_update_on_startup = false
            analytics.enabled = false
            model_providers.scripted = {{ name = "scripted", base_url = "{model.url}/v1", wire_api = "responses" }}
            projects."{self.project}".trust_level = "trusted"
        """)
        self.call(self.tacit, "setup", "codex", "--yes")
        # Nobody is here to trust the hooks in /hooks, and Codex's own sandbox cannot start inside this one.
        unattended = ["--dangerously-bypass-hook-trust", "--sandbox", "danger-full-access"]
        self.assertIn(ANSWER, self.call(AGENTS / "codex", "exec", *unattended, PROMPT))
        self.check_each_text_arrives_at_its_moment(model)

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
