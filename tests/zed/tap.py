"""Runs a language server and logs each message to and from it, so that a test sees what the editor got.

Usage: tap.py LOG COMMAND...
"""

import json
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from typing import BinaryIO


def messages(stream: BinaryIO) -> Iterator[tuple[bytes, bytes]]:
    """Each message's header and body."""
    while header := stream.readline():
        while not header.endswith(b"\r\n\r\n") and (line := stream.readline()):
            header += line
        yield header, stream.read(int(header.lower().split(b"content-length:")[1].split()[0]))


def relay(source: BinaryIO, sink: BinaryIO, sender: str) -> None:
    for header, body in messages(source):
        line = json.dumps({"from": sender, "process": os.getpid(), **json.loads(body)})
        with open(sys.argv[1], "ab", buffering=0) as log:
            log.write(line.encode() + b"\n")
        sink.write(header + body)
        sink.flush()
    sink.close()


server = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
threading.Thread(target=relay, args=(sys.stdin.buffer, server.stdin, "editor"), daemon=True).start()
relay(server.stdout, sys.stdout.buffer, "server")
os._exit(server.wait())
