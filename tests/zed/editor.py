"""Real Zed on a virtual screen, with a scratch home, no network, and a log of what it says to Tacit."""

import json
import os
import pwd
import shlex
import shutil
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 120
WIDTH, HEIGHT = 1280, 800
SETTINGS = {
    "auto_update": False,
    "auto_install_extensions": {"html": False},
    "telemetry": {"diagnostics": False, "metrics": False},
    "session": {"trust_all_worktrees": True},
    "language_servers": ["tacit"],
    "inlay_hints": {"enabled": True},
    "git": {"inline_blame": {"enabled": False}},
    "cursor_blink": False,
    "theme": "One Dark",
    "title_bar": {"show_sign_in": False, "show_onboarding_banner": False},
}


class Zed:
    def __init__(self, scratch: Path, binary: Path, extension: Path) -> None:
        self.scratch, self.home, self.log = scratch, scratch / "home", scratch / "messages.jsonl"
        self.binary, self.started = scratch / "tacit", scratch / "server-started"
        self.stack, self.seen = ExitStack(), 0
        self.process: subprocess.Popen | None = None
        self.environment = {
            "HOME": str(self.home),
            "PATH": f"{self.home / 'bin'}:/usr/bin:/bin",
            "SHELL": "/bin/sh",
            "LANG": "C.UTF-8",
            "XDG_RUNTIME_DIR": str(scratch),
            "TACIT_OFFLINE": "1",
            "ZED_ALLOW_EMULATED_GPU": "1",
            # Software Vulkan draws a black window; without it Zed falls back to OpenGL.
            "VK_ICD_FILENAMES": "/nonexistent",
        }
        shutil.unpack_archive(extension, self.home / ".local/share/zed/extensions/installed")
        # Copies, because the user that Zed runs as may not be able to enter the checkout.
        shutil.copy(binary, self.binary)
        tap = ["/usr/bin/python3", shutil.copy(Path(__file__).with_name("tap.py"), scratch), self.log, self.binary]
        launcher = f'#!/bin/sh\n: > {shlex.quote(str(self.started))}\nexec {shlex.join(map(str, tap))} "$@"\n'
        self.write(self.home / "bin/tacit", launcher).chmod(0o755)
        # A debug build on a busy machine can miss the usual second.
        self.write(self.home / ".local/share/tacit/config.toml", "[recall]\ndeadline_ms = 60000\n")
        self.write(self.home / ".profile", 'export PATH="$HOME/bin:$PATH"\n')
        self.configure({})
        self.log.touch()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stack.close()

    @staticmethod
    def write(path: Path, text: str) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def configure(self, settings: dict[str, Any]) -> None:
        self.write(self.home / ".config/zed/settings.json", json.dumps(SETTINGS | settings))

    def confined(self, *command: object) -> list[str]:
        """The command with no network, as a user other than root, which Zed insists on."""
        if os.geteuid() != 0:
            return ["unshare", "--map-current-user", "--net", *map(str, command)]
        user = pwd.getpwnam("nobody")
        subprocess.run(["chown", "-R", "--from=root", f"{user.pw_uid}:{user.pw_gid}", self.scratch], check=True)
        ids = [f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"]
        return ["unshare", "--net", "setpriv", *ids, *map(str, command)]

    def run(self, folder: Path, *command: object) -> str:
        """What a command prints when Zed's user runs it."""
        return subprocess.check_output(self.confined(*command), cwd=folder, env=self.environment, text=True)

    def spawn(self, command: list[str], **options: Any) -> subprocess.Popen:
        output = self.stack.enter_context((self.scratch / "output.log").open("ab"))
        options = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output, **options}
        process = subprocess.Popen(command, env=self.environment, start_new_session=True, **options)
        self.stack.callback(process.wait)
        self.stack.callback(os.killpg, process.pid, signal.SIGTERM)
        return process

    def start(self, folder: Path, file: str) -> None:
        screen = self.spawn(["Xvfb", "-displayfd", "1", "-screen", "0", f"{WIDTH}x{HEIGHT}x24"], stdout=subprocess.PIPE)
        self.environment["DISPLAY"] = ":" + screen.stdout.readline().decode().strip()
        self.spawn(self.confined("openbox", "--startup", "touch openbox-ready"), cwd=self.home)
        # A window that opens while the window manager starts may never be shown.
        self.until("the window manager", (self.home / "openbox-ready").exists)
        program = (ROOT / ".tools/zed/lib/zed/zed-editor").resolve()
        self.process = self.spawn(self.confined(program, folder), cwd=self.home)
        self.xdotool("search", "--sync", "--onlyvisible", "--class", "zed", "windowactivate", "--sync")
        self.press("F11")
        # A file that opens before the extension has loaded gets no server, and Zed does not say when it has.
        self.until("the server", lambda: self.reopen(file))
        self.expect("textDocument/didOpen")

    def reopen(self, file: str) -> bool:
        self.press("ctrl+k w")
        self.open(file)
        self.frame()
        return self.started.exists()

    def open(self, file: str) -> None:
        self.press("ctrl+p")
        self.type(file)
        self.press("Return")

    def xdotool(self, *arguments: object) -> None:
        subprocess.run(["xdotool", *map(str, arguments)], env=self.environment, check=True, timeout=PATIENCE_SECONDS)

    def press(self, *keys: str) -> None:
        for key in keys:
            self.xdotool("key", *key.split())
            self.frame()

    def type(self, text: str) -> None:
        self.xdotool("type", "--", text)
        self.frame()

    def click(self, x: int, y: int) -> None:
        self.xdotool("mousemove", x, y)
        self.frame()
        self.xdotool("click", 1)

    def is_busy(self) -> bool:
        """Whether a thread of Zed's has work. On a loaded machine the screen stands still while it waits to run."""
        for stat in Path(f"/proc/{self.process.pid}/task").glob("*/stat") if self.process else ():
            with suppress(OSError):
                if stat.read_text().rpartition(") ")[2][0] in "RD":
                    return True
        return False

    def frame(self) -> bytes:
        """The screen once it has stopped changing. Zed has no signal for that, and its frames lag."""
        frames: list[bytes] = []

        def is_still() -> bool:
            frames[:] = [*frames[-4:], subprocess.check_output(["xwd", "-root", "-silent"], env=self.environment)]
            return frames.count(frames[-1]) == 5 and not self.is_busy()

        self.until("a still screen", is_still)
        return frames[-1]

    def screenshot(self, path: Path) -> None:
        picture = subprocess.check_output(["xwdtopnm", "-quiet"], input=self.frame())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(subprocess.check_output(["pnmtopng", "-quiet"], input=picture))

    @staticmethod
    def until(what: str, probe: Callable[[], Any]) -> Any:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (found := probe()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"gave up waiting for {what}")
            time.sleep(0.25)
        return found

    def messages(self) -> list[dict]:
        """The log, with each answer given the method of its request."""
        messages = [json.loads(line) for line in self.log.read_text().split("\n")[:-1]]
        asked = {}
        for message in messages:
            if "method" in message:
                asked[message["process"], message["from"], message.get("id")] = message["method"]
            else:
                asker = "editor" if message["from"] == "server" else "server"
                message["method"] = asked.get((message["process"], asker, message["id"]))
        return messages

    def expect(self, method: str, containing: str = "") -> dict:
        """The next message of that method, or answer to it, that holds the text."""

        def find() -> dict | None:
            for number, message in enumerate(self.messages()[self.seen :], self.seen + 1):
                if message["method"] == method and containing in json.dumps(message, ensure_ascii=False):
                    self.seen = number
                    return message
            return None

        return self.until(f"{method} with {containing!r}", find)
