"""Drives the binary named by the one argument against the model at MODEL_URL.

The model is tiny, so this checks that its answers are carried through whole, and not that they are wise.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

BINARY = Path(sys.argv[1]).resolve()
RUNBOOK = Path(__file__).resolve().parent.parent / "documents/runbook.pdf"
CHAT = [
    ("user", "Why does the staging deploy fail with a certificate error?"),
    ("assistant", "The proxy's certificate lacks the intermediate. Add the chain to proxy.pem."),
    ("user", "That fixed the deploy. Always renew the chain together with the certificate."),
]


def check(scratch: Path) -> None:
    folders = {name: str(scratch / name) for name in ["HOME", "TACIT_HOME", "TACIT_CACHE", "TACIT_MODELS"]}
    environment = {"PATH": os.environ["PATH"], "TACIT_OFFLINE": "1", **folders}
    (scratch / "shop").mkdir()

    def tacit(*arguments: str) -> dict:
        line = [BINARY, "--json", "-C", scratch / "shop", *arguments]
        answer = json.loads(subprocess.run(line, env=environment, stdout=subprocess.PIPE, check=False).stdout)
        assert "error" not in answer, f"{arguments}: {answer}"
        return answer

    tacit("model", "chat", "--base-url", os.environ["MODEL_URL"], "--model", "smollm2")
    runbook = tacit("import", str(RUNBOOK))["id"]
    summary = tacit("summarize", runbook)
    print("summary:", summary["abstract"])
    assert any(word in summary["overview"].lower() for word in ["database", "backup", "replica"]), summary
    assert tacit("read", runbook)["abstract"] == summary["abstract"]
    assert tacit("summarize", runbook)["cached"]

    lines = [{"type": role, "sessionId": "deploy", "message": {"role": role, "content": text}} for role, text in CHAT]
    (scratch / "chat.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    commit = tacit("session", "commit", tacit("session", "import", str(scratch / "chat.jsonl"))["id"])
    text = tacit("read", commit["id"])["text"]
    print("commit:", text)
    assert commit["kind"] == "session-commit" and any(word in text.lower() for word in ["certificate", "deploy"])
    assert tacit("search", "--in", "memories", "")["items"] == [], "a commit keeps nothing until a person applies it"

    totals = {total["purpose"]: total for total in tacit("usage")["totals"]}
    assert all(totals[purpose]["calls"] == 1 and totals[purpose]["output_tokens"] > 0 for purpose in totals), totals
    assert sorted(totals) == ["session-commit", "summary"], totals

    def validated(advice: str, expected: str) -> dict:
        case = {"name": "queue", "prompt": "What is our job queue called?", "checks": [{"answer_contains": expected}]}
        (scratch / "lesson.json").write_text(json.dumps({"advice": advice, "cases": [case]}))
        lesson = tacit("learning", "propose", str(scratch / "lesson.json"))
        lesson = tacit("learning", "validate", lesson["id"], "--revision", lesson["revision"])
        print("lesson:", advice, lesson["details"]["proof"])
        return lesson

    assert validated("Job queues matter.", "walrus")["stage"] == "unproven"
    good = validated("Our job queue is called Walrus.", "walrus")
    assert tacit("learning", "accept", good["id"], "--revision", good["revision"])["stage"] == "accepted"


with tempfile.TemporaryDirectory() as folder:
    check(Path(folder))
