"""Prints each figure beside its yardstick and its target."""

import argparse
import os
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from . import chats, embedding, growth, indexing, recall, server
from .figures import Figure
from .machine import Machine

PARTS: dict[str, Callable[[Machine], Iterator[Figure]]] = {
    "hook": recall.hook,
    "recall": recall.warm,
    "silence": recall.silence,
    "index": indexing.django,
    "rename": indexing.renamed_folder,
    "large": indexing.ten_times,
    "growth": growth.measure,
    "server": server.measure,
    "chats": chats.measure,
    "embedding": embedding.measure,
}


def main() -> None:
    target = Path(os.environ.get("CARGO_TARGET_DIR", "target")).resolve()
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)} (default: all)")
    parser.add_argument("--bin", type=Path, help="measure this binary instead of building one")
    parser.add_argument("--keep", type=Path, default=target / "bench", help="where corpora and their vectors stay")
    arguments = parser.parse_args()
    if unknown := [part for part in arguments.parts if part not in PARTS]:
        parser.error(f"there is no part {unknown[0]!r}; choose from {', '.join(PARTS)}")
    if not arguments.bin:
        subprocess.run(["cargo", "build", "--release", "--locked"], check=True)
    machine = Machine((arguments.bin or target / "release/tacit").resolve(), arguments.keep.resolve())
    print(f"{len(os.sched_getaffinity(0))} cores, load {os.getloadavg()[0]:.1f}\n")
    print("| Work | Measured | Target | |\n|---|---|---|---|")
    for part in arguments.parts or PARTS:
        for figure in PARTS[part](machine):
            print(figure, flush=True)


main()
