"""A new user's machine: an empty home folder, one project, and none of Tacit's variables but the models' folder."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from urllib.parse import quote

# Only a hung program takes this long.
PATIENCE = 600
INHERITED = ("PATH", "PATHEXT", "SYSTEMROOT", "COMSPEC", "TEMP", "TMP", "SSL_CERT_", "HTTPS_PROXY", "NO_PROXY", "HF_ENDPOINT")
# Where docs/install.md says that private data goes.
DATA = {"linux": ".local/share/tacit", "darwin": "Library/Application Support/tacit", "win32": "AppData/Roaming/tacit"}


class Machine:
    system = sys.platform
    has_git = True

    def __init__(self, scratch: Path):
        self.variables = {name: value for name, value in os.environ.items() if name.upper().startswith(INHERITED)}
        self.home = self.make_home(scratch)
        self.variables |= {"HOME": str(self.home), "GIT_CONFIG_NOSYSTEM": "1"}
        if models := os.environ.get("TACIT_MODELS"):
            self.variables["TACIT_MODELS"] = self.native(Path(models).resolve())
        self.data = self.home / DATA[self.system]
        self.project = self.home / "my shop é"
        self.project.mkdir(parents=True)
        self.binary = None

    def make_home(self, scratch: Path) -> Path:
        home = scratch / "user"
        folders = {"USERPROFILE": home, "APPDATA": home / "AppData/Roaming", "LOCALAPPDATA": home / "AppData/Local"}
        self.variables |= {name: str(folder) for name, folder in folders.items()}
        return home

    def close(self):
        """Ends what the machine itself left running."""

    def add_to_path(self, folder: Path):
        self.variables["PATH"] += f"{os.pathsep}{folder}"

    def lead_path(self, folder: Path):
        """Ahead of a Tacit that the real machine has."""
        self.variables["PATH"] = f"{folder}{os.pathsep}{self.variables['PATH']}"

    def native(self, path: Path) -> str:
        """As the binary's system spells it."""
        return str(path)

    def uri(self, path: Path) -> str:
        """As VS Code spells it, which on Windows is with a lower-case drive and an escaped colon."""
        if self.system != "win32":
            return path.as_uri()
        native = PureWindowsPath(self.native(path)).as_posix()
        return f"file:///{quote(native[0].lower() + native[1:])}"

    def line(self, *arguments: str) -> list[str]:
        return [str(self.binary), *arguments]

    def hook_line(self, command: str) -> list[str]:
        """Claude Code gives a hook's command to a shell, which on Windows is git's."""
        if self.system != "win32":
            return ["sh", "-c", command]
        shells = (top / "bin/sh.exe" for top in Path(shutil.which("git")).parents)
        return [str(next(shell for shell in shells if shell.is_file())), "-c", command]

    def write(self, path: Path, text: str):
        """With the line ends of the system."""
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\r\n" if self.system == "win32" else "\n")

    def start(self, line: list[str], **streams) -> subprocess.Popen:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE} | streams
        return subprocess.Popen(line, cwd=self.project, env=self.variables, **pipes)

    def run(self, line: list[str], given: str = "") -> str:
        with self.start(line, stderr=subprocess.PIPE) as child:
            try:
                said, complaint = child.communicate(given.encode(), PATIENCE)
            finally:
                child.kill()
        assert child.returncode == 0, f"{line} ended with {child.returncode}: {said.decode()}{complaint.decode()}"
        return said.decode()

    def tacit(self, *arguments: str):
        return json.loads(self.run(self.line("--json", *arguments)))

    def git(self, *arguments: str):
        self.run(["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *arguments])


class Wine(Machine):
    """Windows as Wine plays it. It has no git, so the project is a plain folder, and Linux's shell starts the hook."""

    system = "win32"
    has_git = False

    def make_home(self, scratch: Path) -> Path:
        self.drive = scratch / "wine/drive_c"
        self.variables |= {
            "HOME": str(scratch),
            "LANG": "C.UTF-8",
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "WINEPATH": os.environ["WINEPATH"],
            "WINEPREFIX": str(self.drive.parent),
        }
        self.drive.parent.mkdir()
        # Started apart, or Wine's services would inherit a command's pipes and keep them open.
        for line in (["wineserver", "--persistent"], ["wine", "wineboot", "--init"]):
            subprocess.run(line, env=self.variables, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        return next(home for home in (self.drive / "users").iterdir() if home.name != "Public")

    def close(self):
        for flag in ("--kill", "--wait"):
            subprocess.run(["wineserver", flag], env=self.variables, check=False)

    def add_to_path(self, folder: Path):
        self.variables["WINEPATH"] += f";{self.native(folder)}"

    def native(self, path: Path) -> str:
        inside = path.is_relative_to(self.drive)
        return str(PureWindowsPath("C:/", path.relative_to(self.drive)) if inside else PureWindowsPath(f"Z:{path}"))

    def line(self, *arguments: str) -> list[str]:
        return ["wine", self.native(self.binary), *arguments]

    def hook_line(self, command: str) -> list[str]:
        return ["sh", "-c", f"wine {command.removeprefix('& ')}"]
