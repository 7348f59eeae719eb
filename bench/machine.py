"""Scratch checkouts, each with a home of its own, and the processes that run in them."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

Json = Any
Files = Iterable[tuple[str, str]]
# What a download needs. All else is left out, so that no setting of the user's or of an agent's host applies.
PASSED_ON = ("PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy")


@dataclass
class Project:
    binary: Path
    root: Path
    cache: Path
    models: Path
    offline: bool = False

    @property
    def environment(self) -> dict[str, str]:
        home = self.root.parent
        places = {"HOME": home, "TACIT_HOME": home / "home", "TACIT_CACHE": self.cache, "TACIT_MODELS": self.models}
        own = {name: str(place) for name, place in places.items()}
        return {name: os.environ[name] for name in PASSED_ON if name in os.environ} | own | ({"TACIT_OFFLINE": "1"} if self.offline else {})

    def without_model(self) -> "Project":
        return replace(self, models=self.root.parent / "no-models", offline=True)

    def run(self, *command: str | Path, stdin: str = "") -> str:
        done = subprocess.run(
            command, cwd=self.root, env=self.environment, input=stdin, capture_output=True, text=True, check=False
        )
        if done.returncode:
            sys.exit(f"bench: {command} failed: {done.stdout}{done.stderr}")
        return done.stdout

    def start(self, *arguments: str) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        command = [str(self.binary), *arguments]
        return subprocess.Popen(command, cwd=self.root, env=self.environment, stdin=pipe, stdout=pipe)

    def ask(self, command: str, *arguments: str) -> Json:
        return json.loads(self.run(self.binary, command, "--json", *arguments))

    def hook(self, chat: str, prompt: str) -> str:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": chat, "cwd": str(self.root), "prompt": prompt}
        return self.run(self.binary, "hook", "claude", stdin=json.dumps(event))

    def write(self, files: Files) -> None:
        for path, text in files:
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_text(text, encoding="utf-8")

    def commit(self) -> None:
        self.run("git", "add", ".")
        settings = ("-c", "user.name=Bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0")
        self.run("git", *settings, "commit", "-qm", "Add files")

    def drop_cache(self) -> None:
        shutil.rmtree(self.cache, ignore_errors=True)


@dataclass
class Machine:
    binary: Path
    kept: Path

    def project(self, folder: Path, files: Files) -> Project:
        """`files` are written and committed unless an earlier run did that."""
        project = Project(self.binary, folder / "checkout", folder / "cache", self.kept / "models")
        if not (folder / "made").exists():
            shutil.rmtree(folder, ignore_errors=True)
            project.root.mkdir(parents=True)
            project.run("git", "init", "-q", "-b", "main")
            project.write(files)
            project.commit()
            (folder / "made").touch()
        return project

    def lasting(self, name: str, files: Files) -> Project:
        """Fully indexed. These projects share a cache that outlives the run, because embedding takes minutes."""
        project = replace(self.project(self.kept / name, files), cache=self.kept / "cache")
        indexed = project.ask("index")
        if indexed["mode"] != "hybrid":
            sys.exit(f"bench: {indexed['notice']}")
        return project

    @contextmanager
    def scratch(self, files: Files) -> Iterator[Project]:
        """Never indexed, with the model at hand."""
        self.lasting("model", [("README.md", "Fetches the model.\n")])
        with tempfile.TemporaryDirectory() as folder:
            yield self.project(Path(folder).resolve() / "scratch", files)


@dataclass
class Usage:
    cpu_seconds: float
    peak_megabytes: float


def finish(process: subprocess.Popen[bytes]) -> Usage:
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"bench: {process.args!r} failed")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def is_running(process: subprocess.Popen[bytes]) -> bool:
    """Leaves an ended process for `finish`."""
    return os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOHANG | os.WNOWAIT) is None
