"""Plays labelled tasks to a binary, fits the ranker's weights to them, and scores each project with the weights of the others.

Each FOLDER holds one kind of data, as JSON lines. The benchmark's 10,000 notes are always added.

  Rules      corpora.json  [{name, registry: pypi or npm, package, version, subfolder}]
             notes.jsonl   {group, id, kind, text, anchor?}
             tasks.jsonl   {group, prompt, note: id or null, steps: [{read} | {edit, old, new} | {write, text} | {run}]}
  Prompts    corpus.jsonl  {group, id, title, text}; another folder's will do
             queries.jsonl {group, text, relevant: [id], category?}
  Commits    commits.jsonl {repo: owner/name, commit, prompt, files, adr: path or earlier: commit}; needs --clones

In weights.json, `prior` is where a weight starts and `hold` how firmly. With no hold, the weight is a rule, and is not fitted.
A signal with `among` counts the likelier items at the same event that have one of those signals, and one with `after`
those sent earlier in the task.
One with a `budget` is a base, which is moved last until that set has so many `others` a task.
"""

import argparse
import os
import subprocess
from pathlib import Path

from ..machine import Machine
from . import model, plays

RANKER = Path("server/recall/src/recall")


def main() -> None:
    target = Path(os.environ.get("CARGO_TARGET_DIR", "target")).resolve()
    parser = argparse.ArgumentParser(prog="scripts/fit", description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    parser.add_argument("--clones", type=Path, help="holds a clone named owner+name for each repository")
    parser.add_argument("--bin", type=Path, help="play to this binary instead of building one")
    parser.add_argument("--keep", type=Path, default=target / "bench", help="where projects and what was played stay")
    parser.add_argument("--again", action="store_true", help="play again what was kept, after a change to the signals")
    parser.add_argument("--write", action="store_true", help="write the weights that all the data gives")
    arguments = parser.parse_args()
    if not arguments.bin:
        subprocess.run(["cargo", "build", "--release", "--locked"], check=True)
    machine = Machine((arguments.bin or target / "release/tacit").resolve(), arguments.keep.resolve())
    tasks = plays.played(machine, arguments.folders, arguments.clones, arguments.again)
    table = model.Table(tasks, RANKER / "weights.json", model.bar_in(RANKER / "chance.rs"))
    print(table.report(table.held_out()))
    if arguments.write:
        table.write()


main()
