"""The ways in which Tacit gets onto a machine. None of them uses a network."""

import hashlib
import os
import re
import shutil
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

from machine import Machine
from releases import NEXT, NEXT_BINARY, next_tarball, next_wheel, npm_registry

ARCHIVED = {"LICENSE-APACHE", "LICENSE-MIT", "README.md", "docs"}
WINDOWS = sys.platform == "win32"
PACKAGE = "tacit-cli"


def checked(file: Path) -> Path:
    checksum, name = Path(f"{file}.sha256").read_text().split()
    assert (checksum, name.lstrip("*")) == (hashlib.sha256(file.read_bytes()).hexdigest(), file.name)
    return file


class Install:
    """A bare binary."""

    def __init__(self, *files: Path):
        self.files = files

    def __str__(self) -> str:
        return f"{type(self).__name__}: {' '.join(file.name for file in self.files)}"

    def put(self, machine: Machine, folder: Path) -> Path:
        """Returns the command that the user then runs."""
        folder.mkdir()
        return Path(shutil.copy(self.files[0], folder))


class Archive(Install):
    def put(self, machine: Machine, folder: Path) -> Path:
        shutil.unpack_archive(checked(self.files[0]), folder)
        (binary,) = folder.glob("*/tacit*")
        assert {file.name for file in binary.parent.iterdir()} == ARCHIVED | {binary.name}
        return binary


class Extension(Install):
    def put(self, machine: Machine, folder: Path) -> Path:
        shutil.unpack_archive(checked(self.files[0]), folder, "zip")
        (binary,) = folder.glob("extension/bin/tacit*")
        # As the extension does.
        binary.chmod(0o755)
        return binary


class ShellInstaller(Install):
    def put(self, machine: Machine, folder: Path) -> Path:
        script = checked(self.files[0])
        machine.run(["env", f"TACIT_DOWNLOAD_URL={script.parent.as_uri()}", "sh", str(script)])
        binary = machine.home / ".local/bin/tacit"
        assert machine.run(["sh", "-c", ". ~/.profile && command -v tacit"]).strip() == str(binary)
        return binary


class Managed(Install):
    """A package manager's, which can also upgrade and remove. It puts `tacit` on the PATH."""

    machine: Machine
    binary: bytes


class Uv(Managed):
    def put(self, machine: Machine, folder: Path) -> Path:
        self.machine = machine
        wheel = checked(self.files[0])
        with zipfile.ZipFile(wheel) as files:
            (self.binary,) = (files.read(name) for name in files.namelist() if ".data/scripts/" in name)
        if tag := re.search(r"manylinux_2_(\d+)", wheel.name):
            assert int(tag[1]) == max(map(int, re.findall(rb"\0GLIBC_2\.(\d+)", self.binary))), wheel.name
        machine.variables |= {"UV_OFFLINE": "1", "UV_NO_CONFIG": "1"}
        machine.lead_path(machine.home / ".local/bin")
        self.tool("install", "--python", sys.executable, str(wheel))
        return machine.home / ".local/bin" / ("tacit.exe" if WINDOWS else "tacit")

    def upgrade(self):
        self.tool("install", "--python", sys.executable, str(next_wheel(self.files[0], self.machine.home)))

    def remove(self):
        self.tool("uninstall", PACKAGE)

    def tool(self, *arguments: str):
        self.machine.run([os.environ["UV"], "tool", *arguments])


class Npm(Managed):
    """From the files, with the install script allowed."""

    def put(self, machine: Machine, folder: Path) -> Path:
        self.machine = machine
        with tarfile.open(max(self.files, key=lambda file: file.stat().st_size)) as files:
            (self.binary,) = (files.extractfile(file).read() for file in files if file.name.startswith("package/bin/"))
        machine.variables |= {"npm_config_prefix": str(folder), "npm_config_update_notifier": "false"}
        command = folder / ("tacit.cmd" if WINDOWS else "bin/tacit")
        machine.lead_path(command.parent)
        self.install([checked(file) for file in self.files])
        return command

    def upgrade(self):
        self.install([next_tarball(file, self.machine.home) for file in self.files])
        assert f"{PACKAGE}@{NEXT}" in self.npm("list")

    def remove(self):
        self.npm("uninstall", "--offline", PACKAGE)

    def install(self, files: list[Path]):
        # npm knows a package that is installed from a file by that file.
        self.npm("install", "--offline", *(f"--allow-scripts={file}" for file in files), *map(str, files))
        on_path = Path(shutil.which("tacit", path=self.machine.variables["PATH"]))
        assert WINDOWS or on_path.read_bytes() in (self.binary, NEXT_BINARY), "the PATH has the launcher"

    def npm(self, *arguments: str) -> str:
        return self.machine.run([shutil.which("npm"), "--global", "--no-audit", "--no-fund", *arguments])


class NpmByName(Npm):
    """From a registry and without the install script, as is npm 12's default. Commands go through the launcher."""

    def install(self, files: list[Path]):
        with npm_registry(files) as url:
            source = ["--prefer-online", "--noproxy=127.0.0.1", f"--registry={url}"]
            self.npm("install", "--ignore-scripts", *source, PACKAGE)


def installs(sources: list[Path]) -> Iterator[Install]:
    kinds = {".gz": Archive, ".zip": Archive, ".vsix": Extension, ".whl": Uv, ".sh": ShellInstaller}
    yield from (kinds.get(source.suffix, Install)(source) for source in sources if source.suffix != ".tgz")
    if tarballs := [source for source in sources if source.suffix == ".tgz"]:
        assert len(tarballs) == 2, "npm needs the top package and this platform's"
        yield from (Npm(*tarballs), NpmByName(*tarballs))
