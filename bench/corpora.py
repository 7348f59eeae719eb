"""Code, notes and prompts, made from registry packages at pinned versions."""

import ast
import gzip
import html
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .machine import Files

DJANGO, SQLALCHEMY, BOTOCORE = "django==5.2.1", "sqlalchemy==2.0.41", "botocore==1.38.23"
CHANGELOGS = ("leaflet@1.9.4", "video.js@8.22.0")
OFF_TOPIC_EACH = 150


@dataclass
class Planted:
    """A note, and prompts that should bring it. Both are model-written."""

    note: str
    prompts: list[str]


def planted() -> list[Planted]:
    lines = (Path(__file__).parent / "planted.jsonl").read_text(encoding="utf-8").splitlines()
    return [Planted(**json.loads(line)) for line in lines]


def package(kept: Path, name: str) -> Path:
    """Unpacked; from PyPI for `name==version`, and from npm for `name@version`."""
    folder = kept / "packages" / name
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--platform=any"]
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            command, form = (pip, "zip") if "==" in name else (["npm", "pack", "--silent"], "gztar")
            subprocess.run([*command, name], cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            shutil.unpack_archive(next(Path(scratch).iterdir()), Path(scratch, "tree"), form)
            Path(scratch, "tree").rename(folder)
    return folder


def python_files(kept: Path, name: str = DJANGO) -> Iterator[tuple[str, str]]:
    top = package(kept, name)
    for path in sorted(top.rglob("*.py")):
        yield path.relative_to(top).as_posix(), path.read_text(encoding="utf-8")


def ten_djangos(kept: Path) -> Files:
    """Each copy defines names of its own, so the vocabulary grows as it would in real code."""
    for copy, (path, text) in itertools.product("abcdefghij", python_files(kept)):
        yield f"{copy}/{path}", re.sub(r"\b((?:def|class) \w+)", rf"\1q{copy}", text)


def _documentation(kept: Path) -> Iterator[str]:
    for _, text in itertools.chain(python_files(kept), python_files(kept, SQLALCHEMY)):
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
                yield from (ast.get_docstring(node) or "").split("\n\n")
        yield from (block.replace("#", "") for block in re.findall(r"(?:^ *#.*\n)+", text, re.MULTILINE))
    for path in sorted(package(kept, BOTOCORE).rglob("service-2.json.gz")):
        for text in re.findall(r'"documentation":("(?:[^"\\]|\\.)*")', gzip.decompress(path.read_bytes()).decode()):
            yield html.unescape(re.sub(r"<[^>]*>", "", json.loads(text)))


def _sentences(kept: Path) -> Iterator[str]:
    seen = set()
    for text in _documentation(kept):
        for sentence in re.split(r"(?<=[.!?]) ", " ".join(text.split())):
            if 60 < len(sentence) < 240 and sentence[0].isupper() and sentence not in seen:
                seen.add(sentence)
                yield sentence


def notes(kept: Path, count: int) -> Files:
    """The planted notes, then one distinct sentence each from Django's, SQLAlchemy's and botocore's documentation."""
    texts = itertools.chain((it.note for it in planted()), _sentences(kept))
    for number in range(count):
        yield f".tacit/memories/facts/note~{note_id(number)}.md", f"---\nid: {note_id(number)}\n---\n{next(texts)}\n"


def note_id(number: int) -> str:
    return f"n{number:09}"


def off_topic(kept: Path) -> list[str]:
    """Changes to a map library and to a video player, evenly spread over their changelogs."""
    prompts = []
    for name in CHANGELOGS:
        lines = (package(kept, name) / "package/CHANGELOG.md").read_text(encoding="utf-8").splitlines()
        subjects = (re.split(r" \(?(?:by )?\[", line.strip()[2:])[0] for line in lines if re.match(r" *[*-] ", line))
        plain = [it for it in dict.fromkeys(it.replace("**", "") for it in subjects) if len(it.split()) >= 4]
        prompts += plain[:: len(plain) // OFF_TOPIC_EACH][:OFF_TOPIC_EACH]
    return prompts
