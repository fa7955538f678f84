"""A library on loopback: manifests, and image servers that are as strict as the specifications allow."""

import io
import json
import re
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image

CONTEXTS = {
    1: "http://library.stanford.edu/iiif/image-api/1.1/context.json",
    2: "http://iiif.io/api/image/2/context.json",
    3: "http://iiif.io/api/image/3/context.json",
}


def noise(width=150, height=110, seed=0):
    """Any misplaced pixel, and any second compression, shows in noise."""
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (height, width, 3), np.uint8))


def encoded(image, kind="JPEG"):
    body = io.BytesIO()
    image.save(body, kind)
    return body.getvalue()


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    measured: bool = True  # whether it has a Content-Length


@dataclass
class ImageServer:
    """One image. It is sent as PNG under any suffix, so that pixels can be compared, unless it is `lossy`.

    At level 0 it has only the canonical addresses of its tiles and listed sizes. Above that it cuts any region,
    shrinks `max` and `full` to `cap` (a width and a height), and answers a larger size in numbers with `too_large`.
    `info` is added to its info.json.
    """

    image: Image.Image
    version: int = 3
    level: int = 2
    tile: tuple | None = None
    factors: tuple = (1, 2)
    sizes: tuple = ()
    cap: tuple = (10**6, 10**6)
    too_large: int = 400
    suffix: str = "jpg"
    lossy: bool = False
    info: dict = field(default_factory=dict)

    def extract_features(self, address):
        about = {"@context": CONTEXTS[self.version], "width": self.image.width, "height": self.image.height}
        about["id" if self.version == 3 else "@id"] = address
        about["profile"] = {
            1: f"http://library.stanford.edu/iiif/image-api/1.1/compliance.html#level{self.level}",
            2: [f"http://iiif.io/api/image/2/level{self.level}.json"],
            3: f"level{self.level}",
        }[self.version]
        about["sizes"] = [{"width": width, "height": height} for width, height in self.sizes]
        if self.tile and self.version == 1:
            about |= {"tile_width": self.tile[0], "tile_height": self.tile[-1], "scale_factors": self.factors}
        elif self.tile:
            about["tiles"] = [dict(zip(("width", "height"), self.tile, strict=False), scaleFactors=self.factors)]
        return about | self.info

    def canonical(self):
        """The regions and sizes that a tree of files would have."""
        width, height = self.image.size
        spelt = "{},{}" if self.version == 3 else "{},"
        files = {("full", spelt.format(*size)) for size in self.sizes}
        for factor in self.factors if self.tile else ():
            across, down = self.tile[0] * factor, self.tile[-1] * factor
            for x in range(0, width, across):
                for y in range(0, height, down):
                    w, h = min(across, width - x), min(down, height - y)
                    region = "full" if (w, h) == (width, height) else f"{x},{y},{w},{h}"
                    files.add((region, spelt.format(-(-w // factor), -(-h // factor))))
        return files

    def answer(self, region, size, rotation, name):
        if name != f"{'native' if self.version == 1 else 'default'}.{self.suffix}":
            return 404
        if self.level == 0 and ((region, size) not in self.canonical() or rotation != "0"):
            return 404
        if size == ("full" if self.version == 3 else "max") or (rotation != "0" and self.level < 2):
            return 400
        image = self.image
        if region != "full":
            x, y, w, h = map(int, region.split(","))
            image = image.crop((x, y, min(x + w, image.width), min(y + h, image.height)))
        if size in ("full", "max"):
            image = image.copy()
            image.thumbnail(self.cap)
        else:
            width, height = size.split(",")
            image = image.resize((int(width), int(height or round(int(width) * image.height / image.width))))
            if image.width > self.cap[0] or image.height > self.cap[1]:
                return self.too_large
        return encoded(image.rotate(-int(rotation), expand=True), "JPEG" if self.lossy else "PNG")


class Library:
    """`answers` maps a pattern of paths to its replies in turn, the last being repeated. It comes before `servers`.

    A reply is a Reply, a status, bytes, or a JSON object.
    """

    def __init__(self, base):
        self.base = base
        self.url = f"{base}/manifest"
        self.answers = {}
        self.servers = {}
        self.asked = []

    def served(self, name, image, **options):
        """The body of an annotation whose image has a service."""
        self.servers[name] = ImageServer(image, **options)
        return {"type": "Image", "service": [{"id": f"{self.base}/{name}"}]}

    def plain(self, name, *replies, **properties):
        """The body of an annotation whose image has only an address."""
        self.answers[f"/{name}"] = list(replies)
        return {"id": f"{self.base}/{name}", "type": "Image", **properties}

    def publish(self, *bodies, version=3, **properties):
        """A manifest with a page for each body, or list of bodies, labelled f. 1, f. 2 and so on."""
        canvases = []
        for number, body in enumerate(bodies, 1):
            painted = body if isinstance(body, list) else [body]
            if version == 2:
                canvases.append({"label": f"f. {number}", "images": [{"resource": one} for one in painted]})
            else:
                annotations = [{"motivation": "painting", "body": one} for one in painted]
                canvases.append({"label": {"none": [f"f. {number}"]}, "items": [{"items": annotations}]})
        if version == 2:
            manifest = {"@type": "sc:Manifest", "sequences": [{"canvases": canvases}], **properties}
        else:
            manifest = {"type": "Manifest", "items": canvases, **properties}
        self.answers["/manifest"] = [manifest]
        return canvases

    def images_asked(self):
        return [path for path in self.asked if path != "/manifest" and not path.endswith("/info.json")]

    def reply(self, path):
        self.asked.append(path)
        found = self._look_up(path)
        if isinstance(found, dict):
            return Reply(json.dumps(found).encode())
        if isinstance(found, int):
            return Reply(status=found)
        return Reply(found) if isinstance(found, bytes) else found

    def _look_up(self, path):
        for pattern, replies in self.answers.items():
            if re.fullmatch(pattern, path):
                return replies.pop(0) if len(replies) > 1 else replies[0]
        name, *request = path[1:].split("/")
        if name in self.servers and request == ["info.json"]:
            return self.servers[name].extract_features(f"{self.base}/{name}")
        return self.servers[name].answer(*request) if name in self.servers and len(request) == 4 else 404


@contextmanager
def running_library():
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self):
            reply = library.reply(self.path)
            headers = ({"Content-Length": len(reply.body)} if reply.measured else {}) | reply.headers
            self.send_response(reply.status)
            for name, value in headers.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(reply.body)
            self.close_connection = headers.get("Content-Length") != len(reply.body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # a client may hang up on an answer that it refuses
        library = Library(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield library
        finally:
            server.shutdown()
