"""A later release, made from this one's packages, and a registry on loopback that serves npm's."""

import base64
import hashlib
import io
import json
import re
import tarfile
import threading
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

NEXT = "999.0.0"
# Only where it lands matters, and npm takes seconds to unpack a real one.
NEXT_BINARY = b"the next release"


def next_wheel(wheel: Path, folder: Path) -> Path:
    version = wheel.name.split("-")[1]
    later = folder / wheel.name.replace(version, NEXT)
    rows = []
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(later, "w") as new:
        for file in sorted(old.infolist(), key=lambda file: file.filename.endswith("/RECORD")):
            entry = zipfile.ZipInfo(file.filename.replace(version, NEXT))
            entry.external_attr = file.external_attr
            content = NEXT_BINARY if ".data/scripts/" in entry.filename else old.read(file)
            if entry.filename.endswith("/METADATA"):
                content = re.sub(rb"(?m)^Version: .*", f"Version: {NEXT}".encode(), content)
            elif entry.filename.endswith("/RECORD"):
                content = "".join([*rows, f"{entry.filename},,\n"]).encode()
            digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
            rows.append(f"{entry.filename},sha256={digest},{len(content)}\n")
            new.writestr(entry, content)
    return later


def next_tarball(tarball: Path, folder: Path) -> Path:
    later = folder / f"next-{tarball.name}"
    with tarfile.open(tarball) as old, tarfile.open(later, "w:gz") as new:
        for file in old:
            content = NEXT_BINARY if file.name.startswith("package/bin/") else old.extractfile(file).read()
            if file.name == "package/package.json":
                content = content.replace(f'"{json.loads(content)["version"]}"'.encode(), f'"{NEXT}"'.encode())
            file.size = len(content)
            new.addfile(file, io.BytesIO(content))
    return later


@contextmanager
def npm_registry(tarballs: list[Path]) -> Iterator[str]:
    pages: dict[str, bytes] = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path, b"{}")
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Length", str(len(page)))
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for tarball in tarballs:
            with tarfile.open(tarball) as files:
                manifest = json.load(files.extractfile("package/package.json"))
            name, version = manifest["name"], manifest["version"]
            manifest["dist"] = {"tarball": f"{url}/{tarball.name}"}
            listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
            pages |= {f"/{name}": json.dumps(listing).encode(), f"/{tarball.name}": tarball.read_bytes()}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield url
        finally:
            server.shutdown()
