"""IIIF against a server on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import QUESTIONED, scribe

import scribe_cli

IMAGE = QUESTIONED.read_bytes()


@pytest.fixture
def server():
    """`answers` maps a path to its replies in turn; the last is repeated."""
    answers, asked = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            replies = answers.get(self.path, [404])
            reply = replies.pop(0) if len(replies) > 1 else replies[0]
            body = json.dumps(reply).encode() if isinstance(reply, dict) else IMAGE if reply in (200, "cut") else b""
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Retry-After", "0")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[:100] if reply == "cut" else body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as running:
        threading.Thread(target=running.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{running.server_port}", answers, asked
        running.shutdown()


def test_version_2_with_retries_a_size_cap_and_resume(server, tmp_path):
    base, answers, asked = server
    canvases = [
        {"label": label, "images": [{"resource": {"service": {"@id": f"{base}/{n}"}}}]}
        for n, label in enumerate(["f. 1r", "../x", "3"])
    ]
    answers["/m"] = [{"@type": "sc:Manifest", "attribution": "A library", "sequences": [{"canvases": canvases}]}]
    answers["/0/info.json"] = [{"width": 4000, "height": 2000}]
    answers["/0/full/full/0/default.jpg"] = [429, "cut", 200]
    answers["/1/info.json"] = [{"width": 4000, "height": 2000, "profile": ["level1", {"maxWidth": 1000}]}]
    scribe("download", f"{base}/m", "-o", tmp_path, "--pages", "1-2", code=3)
    answers["/1/full/1000,/0/default.jpg"] = [200]
    asked.clear()
    scribe("download", f"{base}/m", "-o", tmp_path, "--pages", "1-2")
    assert {file.name: file.read_bytes() for file in tmp_path.glob("*.jpg")} == {
        "0001_f__1r.jpg": IMAGE,
        "0002_x.jpg": IMAGE,
    }
    assert not [path for path in asked if path.startswith("/0/")]
    assert "A library" in (tmp_path / "RIGHTS.md").read_text()


def test_version_3_and_a_manifest_that_names_a_local_file(server, tmp_path):
    base, answers, _ = server
    bodies = [
        {"type": "Choice", "items": [{"id": "unused", "service": [{"id": f"{base}/0"}]}]},
        {"id": QUESTIONED.as_uri()},
    ]
    canvases = [{"label": {"he": ["דף"]}, "items": [{"items": [{"body": body}]}]} for body in bodies]
    answers["/m"] = [
        {"type": "Manifest", "rights": "CC BY", "requiredStatement": {"value": {"en": ["Ours"]}}, "items": canvases}
    ]
    answers["/0/info.json"] = [{"@context": "http://iiif.io/api/image/3/context.json", "width": 9, "height": 9}]
    answers["/0/full/max/0/default.jpg"] = [200]
    good, local = scribe_cli.download(f"{base}/m", tmp_path)
    assert good.output == str(tmp_path / "0001_דף.jpg")
    assert "not a web address" in local.error.message
    assert "rights: CC BY\nrequiredStatement: Ours" in (tmp_path / "RIGHTS.md").read_text()
