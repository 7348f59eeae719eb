"""A scripted ACP agent. It adds each message that it has dealt with to the file named by its argument, and answers alike to all."""

import json
import sys

ANSWER = "No: keep it in whole cents, as the team decided after the spring audit."
RESULTS = {
    "initialize": {"protocolVersion": 1, "agentCapabilities": {}, "authMethods": []},
    "session/new": {"sessionId": "scripted"},
    "session/prompt": {"stopReason": "end_turn"},
}


def send(**message: object) -> None:
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


for line in sys.stdin:
    request = json.loads(line)
    if request.get("method") == "session/prompt":
        update = {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": ANSWER}}
        send(method="session/update", params={"sessionId": "scripted", "update": update})
    if "id" in request:
        send(id=request["id"], result=RESULTS.get(request.get("method"), {}))
    with open(sys.argv[1], "a") as log:
        log.write(line)
