"""`download` against a library on loopback."""

import gzip
import io
import socket
import time
from email.utils import formatdate
from json import dumps
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from helpers import records, scribe
from iiif_library import Reply, encoded, noise, running_library
from PIL import Image

from scribe_cli import InputError, UsageError, download, limits
from scribe_cli.formats.iiif import web

PAGE = noise()
PIXELS = np.asarray(PAGE)
JPEG, OTHER_JPEG, PNG = encoded(PAGE), encoded(noise(seed=1)), encoded(PAGE, "PNG")
HTML = b"<!doctype html><p>Something went wrong"


@pytest.fixture
def library():
    with running_library() as running:
        yield running


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds of each pause, which is not taken."""
    asked = []
    monkeypatch.setattr(web, "time", SimpleNamespace(sleep=asked.append))
    return asked


def files(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def pages(folder):
    return {name: content for name, content in files(folder).items() if name != "RIGHTS.md"}


def codes(results):
    return [result.error.code if hasattr(result, "error") else "saved" for result in results]


def assert_pixels(result, expected):
    assert np.array_equal(np.asarray(Image.open(result.output)), expected)
    assert result.warnings == []


# The full image


@pytest.mark.parametrize(
    ("version", "asked"), [(1, "full/0/native.jpg"), (2, "full/0/default.jpg"), (3, "max/0/default.jpg")]
)
def test_a_willing_server_is_asked_once_and_its_file_is_saved_untouched(library, tmp_path, version, asked):
    library.publish(library.served("a", PAGE, version=version, tile=(64,), lossy=True))
    download(library.url, tmp_path)
    assert library.asked == ["/manifest", "/a/info.json", f"/a/full/{asked}"]
    assert pages(tmp_path) == {"0001_f__1.jpg": JPEG}


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize(("tile", "count"), [((64,), 6), ((64, 32), 12), ((149, 109), 4), ((256,), 0)])
def test_level_0_is_stitched_from_its_canonical_tiles(library, tmp_path, version, tile, count):
    library.publish(library.served("a", PAGE, version=version, level=0, tile=tile, sizes=[(75, 55)]))
    assert_pixels(download(library.url, tmp_path)[0], PIXELS)
    assert len([path for path in library.images_asked() if not path.startswith("/a/full/")]) == count


@pytest.mark.parametrize("tile", [None, (48,), (128,)])
@pytest.mark.parametrize(
    "server",
    [
        {"cap": (64, 64), "info": {"maxWidth": 64}},
        {"cap": (200, 50), "info": {"maxWidth": 200, "maxHeight": 50}},
        {"cap": (70, 70), "info": {"maxArea": 4900}},
        {"cap": (64, 64), "version": 2, "info": {"profile": ["level2", {"maxWidth": 64}]}},
        {"cap": (64, 64)},
        {"cap": (64, 64), "version": 2, "too_large": 403},
        {"cap": (64, 64), "version": 1},
    ],
    ids=str,
)
def test_a_cap_does_not_cost_resolution(library, tmp_path, server, tile):
    library.publish(library.served("a", PAGE, tile=tile, **server))
    assert_pixels(download(library.url, tmp_path)[0], PIXELS)


def test_tiles_are_not_compressed_a_second_time(library, tmp_path):
    library.publish(library.served("a", PAGE, level=0, tile=(80, 110), lossy=True))
    tiles = [Image.open(io.BytesIO(encoded(PAGE.crop(box)))) for box in [(0, 0, 80, 110), (80, 0, 150, 110)]]
    assert_pixels(download(library.url, tmp_path)[0], np.hstack(tiles))


def test_a_grey_first_tile_does_not_drain_the_colour_of_the_rest(library, tmp_path):
    library.publish(library.served("a", PAGE, level=0, tile=(80, 110)))
    library.answers["/a/0,0,80,110/.*"] = [encoded(Image.new("L", (80, 110), 200), "PNG")]
    assert_pixels(download(library.url, tmp_path)[0], np.hstack([np.full((110, 80, 3), 200), PIXELS[:, 80:]]))


@pytest.mark.parametrize("info", [{"preferredFormats": ["png"]}, {}])
@pytest.mark.parametrize("server", [{}, {"level": 0, "tile": (64,)}])
def test_a_server_of_png_alone(library, tmp_path, server, info):
    library.publish(library.served("a", PAGE, suffix="png", info=info, **server))
    assert_pixels(download(library.url, tmp_path)[0], PIXELS)


@pytest.mark.parametrize("serving", ["a", "b"])
def test_an_info_json_with_another_id(library, tmp_path, serving):
    library.publish(library.served("a", PAGE, level=0, tile=(64,), info={"id": f"{library.base}/b"}))
    library.served("b", PAGE, level=0, tile=(64,))
    library.answers[f"/[^{serving}]/.*jpg"] = [404]
    assert_pixels(download(library.url, tmp_path)[0], PIXELS)


@pytest.mark.parametrize("version", [1, 2, 3])
@pytest.mark.parametrize("info", [404, HTML])
def test_a_service_without_info_json(library, tmp_path, version, info):
    library.publish(library.served("a", PAGE, version=version))
    library.answers["/a/info.json"] = [info]
    assert_pixels(download(library.url, tmp_path)[0], PIXELS)


@pytest.mark.parametrize("kind", ["listed size", "scaled tiles", "always a thumbnail", "plain"])
def test_a_smaller_image_comes_with_both_sizes(library, tmp_path, kind):
    small = encoded(PAGE.resize((75, 55)))
    if kind == "listed size":
        library.publish(library.served("a", PAGE, level=0, sizes=[(30, 22), (75, 55)]))
    elif kind == "scaled tiles":
        library.publish(library.served("a", PAGE, level=0, tile=(32,), factors=(4, 2), sizes=[(30, 22)]))
    elif kind == "always a thumbnail":
        library.publish(library.served("a", PAGE, version=1, tile=(64,)))
        library.answers["/a/.*jpg"] = [small]
    else:
        library.publish(library.plain("a", small, width=150, height=110))
    [result] = download(library.url, tmp_path)
    assert Image.open(result.output).size == (75, 55)
    [warning] = result.warnings
    assert "75 x 55" in warning and "150 x 110" in warning


def test_a_page_that_lacks_a_tile_is_not_saved_until_it_has_it(library, tmp_path):
    library.publish(library.served("a", PAGE, level=0, tile=(64,), sizes=[(75, 55)]))
    library.answers["/a/64,64,.*"] = [500]
    [failure] = download(library.url, tmp_path)
    assert "64,64,64,46" in failure.error.message
    assert pages(tmp_path) == {}
    del library.answers["/a/64,64,.*"]
    assert_pixels(download(library.url, tmp_path)[0], PIXELS)


def test_too_many_pixels_are_refused_before_any_is_fetched(library, tmp_path):
    library.publish(library.served("a", PAGE, tile=(64,), info={"width": 20_000, "height": 20_000}))
    assert codes(download(library.url, tmp_path)) == ["too_large"]
    assert library.images_asked() == []


def test_a_grid_of_absurdly_many_tiles_is_not_fetched(library, tmp_path):
    library.publish(library.served("a", noise(200, 200), level=0, info={"tiles": [{"width": 1}]}))
    assert codes(download(library.url, tmp_path)) == ["download_failed"]
    assert all(path.startswith("/a/full/") for path in library.images_asked())


@pytest.mark.parametrize(("limit", "value"), [("PIXELS", 16_000), ("DOWNLOAD_BYTES", 1000)])
def test_limits_hold_for_an_image_of_undeclared_size(library, tmp_path, monkeypatch, limit, value):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", Image.MAX_IMAGE_PIXELS)  # so that it is put back afterwards
    monkeypatch.setattr(limits, limit, value)
    library.publish(library.plain("a", JPEG))
    assert codes(download(library.url, tmp_path)) == ["too_large"]


# Several images on a page


def bands(library, kind):
    natural = library.plain("natural", JPEG, label="Natural light")
    infrared = library.plain("infrared", OTHER_JPEG, label={"en": ["Infrared 940 nm"]})
    return {
        "Choice": {"type": "Choice", "items": [natural, infrared]},
        "oa:Choice": {"@type": "oa:Choice", "item": ["rdf:nil", infrared], "default": natural},
        "annotations": [natural, infrared],
    }[kind]


@pytest.mark.parametrize("choice", [2, "infrared 940 NM", "940", "all"])
@pytest.mark.parametrize(("kind", "version"), [("Choice", 3), ("oa:Choice", 2), ("annotations", 3)])
def test_another_choice_is_listed_and_is_not_mistaken_for_done(library, tmp_path, kind, version, choice):
    library.publish(bands(library, kind), version=version)
    [notice] = download(library.url, tmp_path)[0].warnings
    assert "1 (Natural light), 2 (Infrared 940 nm)" in notice and "--choice" in notice
    download(library.url, tmp_path, choice=choice)
    assert pages(tmp_path) == {"0001_f__1.jpg": JPEG, "0001_f__1_image2_Infrared_940_nm.jpg": OTHER_JPEG}
    assert library.images_asked() == ["/natural", "/infrared"]


def test_a_choice_that_some_pages_lack(library, tmp_path):
    single = library.plain("single", JPEG)
    library.publish(bands(library, "Choice"), single, [single, single])
    scribe("download", library.url, "-o", tmp_path, "--choice", "ultraviolet", code=2)
    assert files(tmp_path) == {}
    chosen, only, neither = records("download", library.url, "-o", tmp_path, "--choice", "infrared", code=3)
    assert Path(chosen["output"]).read_bytes() == OTHER_JPEG
    assert "only one was taken" in only["warnings"][0]
    assert neither["error"]["code"] == "not_found"


# Selectors


def selected(source, **selector):
    return {"type": "SpecificResource", "source": source, "selector": {"type": "ImageApiSelector", **selector}}


@pytest.mark.parametrize("server", [{}, {"level": 1}, {"level": 0, "tile": (64,)}, {"cap": (40, 40)}, None], ids=str)
@pytest.mark.parametrize(
    ("selector", "expected"),
    [
        ({"region": "70,20,60,50"}, PIXELS[20:70, 70:130]),
        ({"region": "100,100,500,500"}, PIXELS[100:, 100:]),
        ({"region": "pct:50,0,50,100"}, PIXELS[:, 75:]),
        ({"region": "square", "rotation": 180}, PIXELS[::-1, 129:19:-1]),
        ({"rotation": "90"}, np.rot90(PIXELS, -1)),
        ({"region": "70,20,60,50", "rotation": "!270"}, np.rot90(PIXELS[20:70, 129:69:-1])),
    ],
)
def test_a_selector_is_applied(library, tmp_path, server, selector, expected):
    source = library.plain("a.png", PNG) if server is None else library.served("a", PAGE, **server)
    library.publish(selected(source, **selector))
    assert_pixels(download(library.url, tmp_path)[0], expected)


@pytest.mark.parametrize(("dtype", "white"), [(np.uint8, 255), (np.uint16, 65535)])
def test_an_oblique_rotation_keeps_the_whole_image_and_has_white_corners(library, tmp_path, dtype, white):
    grey = Image.fromarray(np.full((100, 100), 90, dtype))
    library.publish(selected(library.plain("a", encoded(grey, "PNG")), rotation="45"))
    saved = Image.open(download(library.url, tmp_path)[0].output)
    assert saved.size == (142, 142)
    assert (saved.getpixel((0, 0)), saved.getpixel((71, 71))) == (white, 90)


def test_a_region_is_one_request_even_of_an_image_over_the_limit(library, tmp_path):
    source = library.served("a", PAGE, info={"width": 20_000, "height": 20_000})
    library.publish(selected(source, region="70,20,60,50", rotation="90"))
    assert_pixels(download(library.url, tmp_path)[0], np.rot90(PIXELS[20:70, 70:130], -1))
    assert library.images_asked() == ["/a/70,20,60,50/max/90/default.jpg"]


def test_fragments_are_applied(library, tmp_path):
    address = library.plain("a", PNG)["id"]
    half_size = library.served("b", PAGE) | {"id": f"{address}#xywh=35,10,30,25", "width": 75, "height": 55}
    library.publish(
        {"@id": f"{address}#xywh=70,20,60,50", "width": 60, "height": 50},
        {"full": address, "selector": {"@type": "oa:FragmentSelector", "value": "xywh=pixel:70,20,60,50"}},
        half_size,
        f"{address}#xywh=percent:50,0,50,100",
        version=2,
    )
    *boxes, percent = download(library.url, tmp_path)
    for result in boxes:
        assert_pixels(result, PIXELS[20:70, 70:130])
    assert_pixels(percent, PIXELS[:, 75:])


def test_a_region_of_a_reduced_copy_is_scaled_with_it(library, tmp_path):
    source = library.served("a", PAGE, level=0, sizes=[(75, 55)])
    library.publish(selected(source, region="70,20,60,50"))
    [result] = download(library.url, tmp_path)
    assert np.array_equal(Image.open(result.output), np.asarray(PAGE.resize((75, 55)))[10:35, 35:65])
    assert "150 x 110" in result.warnings[0]


def test_a_selector_that_cannot_be_applied_is_reported(library, tmp_path):
    library.publish({"source": library.plain("a", JPEG), "selector": {"type": "SvgSelector", "value": "<svg/>"}})
    assert "whole image" in download(library.url, tmp_path)[0].warnings[0]


# Odd manifests


def test_bare_addresses_are_read(library, tmp_path):
    library.served("a", PAGE)
    service, plain = f"{library.base}/a", library.plain("b", PNG)["id"]
    login = {"@id": f"{library.base}/login", "profile": "http://iiif.io/api/auth/1/login"}
    library.publish(
        {"service": service},
        {"service": [login, f"{service}/info.json"]},
        {"full": plain},
        {"source": plain},
        plain,
        {"default": "rdf:nil", "item": plain},
        version=2,
    )
    results = download(library.url, tmp_path)
    assert codes(results) == ["saved"] * 6
    assert list(pages(tmp_path).values()) == [PNG] * 6


def test_a_bad_canvas_fails_alone(library, tmp_path):
    good = library.plain("a", JPEG)
    faulty = [selected(good, region="left"), selected(good, rotation="nan"), selected(good, region="900,0,5,5")]
    odd = ["rdf:nil", 7, [], {"service": 7}, {"id": "http://["}, good | {"type": "Sound"}]
    canvases = library.publish(*faulty, *odd, good)
    canvases[:0] = [None, "rdf:nil", {"items": 3}]
    assert codes(download(library.url, tmp_path)) == [
        *["download_failed"] * 3,
        *["bad_manifest"] * 3,
        *["download_failed"] * 6,
        "saved",
    ]
    assert pages(tmp_path) == {"0013_f__10.jpg": JPEG}


@pytest.mark.parametrize(("key", "kind"), [("items", "Collection"), ("manifests", "sc:Collection")])
def test_a_collection_lists_its_manifests(library, tmp_path, key, kind):
    members = [{"id": f"{library.base}/{n}", "label": f"Volume {n}\n\x1b[2J"} for n in (1, 2)]
    library.answers["/manifest"] = [{"type": kind, key: members}]
    said = scribe("download", library.url, "-o", tmp_path, code=3).stderr
    assert said.splitlines()[1:] == [f"  {library.base}/{n} Volume {n} [2J" for n in (1, 2)]
    assert library.asked == ["/manifest"] and files(tmp_path) == {}


@pytest.mark.parametrize("answer", [HTML, b"[]", {"width": 9}, {"type": "Manifest"}])
def test_what_is_not_a_manifest(library, tmp_path, answer):
    library.answers["/manifest"] = [answer]
    with pytest.raises(InputError) as caught:
        download(library.url, tmp_path)
    assert caught.value.code == "bad_manifest"


@pytest.mark.parametrize("headers", [{"Content-Encoding": "gzip"}, {}])
def test_gzip_is_read_within_a_limit(library, tmp_path, monkeypatch, headers):
    library.publish(library.plain("a", JPEG), label=" " * 100_000)
    zipped = gzip.compress(dumps(library.answers["/manifest"][0]).encode())
    library.answers["/manifest"] = [Reply(zipped, headers=headers)]
    assert codes(download(library.url, tmp_path)) == ["saved"]
    monkeypatch.setattr(web, "JSON_BYTES", 50_000)
    with pytest.raises(InputError, match="larger than the limit"):
        download(library.url, tmp_path)


def test_only_web_addresses_are_followed(library, tmp_path):
    local = tmp_path / "private.jpg"
    local.write_bytes(JPEG)
    library.plain("there", JPEG)
    targets = {"file": local.as_uri(), "ftp": library.base.replace("http", "ftp"), "loop": "loop", "here": "/there"}
    redirects = [library.plain(name, Reply(status=302, headers={"Location": to})) for name, to in targets.items()]
    library.publish(local.as_uri(), {"service": tmp_path.as_uri()}, *redirects)
    *refused, loop, followed = download(library.url, tmp_path / "out")
    assert ["not a web address" in failure.error.message for failure in refused] == [True] * 4
    assert "without end" in loop.error.message
    assert pages(tmp_path / "out") == {Path(followed.output).name: JPEG}


def test_the_systems_proxy_is_used(library, tmp_path, monkeypatch):
    with running_library() as proxy:
        monkeypatch.setenv("http_proxy", proxy.base)
        monkeypatch.setenv("no_proxy", "")
        with pytest.raises(InputError, match="404"):
            download(library.url, tmp_path)
    assert (proxy.asked, library.asked) == ([library.url], [])


def test_labels_are_safe_as_file_names(library, tmp_path):
    labels = ["../../x", {"he": ["דף"]}, "", "a\x1b\ud800\nb", "𐤀" * 99]
    for canvas, label in zip(library.publish(*[library.plain("a", JPEG)] * 5), labels, strict=True):
        canvas["label"] = label
    download(library.url, tmp_path)
    assert sorted(pages(tmp_path)) == ["0001_x.jpg", "0002_דף.jpg", "0003.jpg", "0004_a_b.jpg", f"0005_{'𐤀' * 45}.jpg"]


def test_the_terms_of_the_manuscript_and_its_pages_are_kept_as_text(library, tmp_path):
    image = library.plain("a", JPEG)
    statement = {"value": {"en": ['<p>By <a href="https://example.org/a_b">us</a></p>']}}
    canvases = library.publish(image, image | {"license": "CC0"}, image, rights="CC BY", requiredStatement=statement)
    canvases[0] |= {"requiredStatement": {"value": "Lent"}, "attribution": "A\n# B ![c](d) <img> *e*", "rights": "InC"}
    download(library.url, tmp_path, pages="3")
    assert [line for line in (tmp_path / "RIGHTS.md").read_text("utf-8").splitlines() if line][:-1] == [
        f"manifest: {library.url}",
        "rights: CC BY",
        "requiredStatement: By us (https://example.org/a_b)",
        "## Page 1 (f. 1)",
        "rights: InC",
        "requiredStatement: Lent",
        r"attribution: A # B !\[c\](d) &lt;img> \*e\*",
        "## Page 2 (f. 2)",
        "image 1, license: CC0",
    ]


# Servers that fail


@pytest.mark.parametrize("answer", [500, 501, 504, 403, HTML, b""])
def test_a_size_that_fails_gives_way_to_the_next_form(library, tmp_path, answer):
    library.publish(library.served("a", PAGE))
    library.answers["/a/full/max/.*"] = [answer]
    assert_pixels(download(library.url, tmp_path)[0], PIXELS)
    assert library.asked[-1] == "/a/full/150,110/0/default.jpg"


@pytest.mark.parametrize(("kind", "kept"), [("JPEG", 5000), ("JPEG", 30), ("JPEG", 0), ("PNG", 5000), ("PNG", -12)])
@pytest.mark.parametrize("measured", [False, True])
def test_a_body_cut_short_is_fetched_again_and_never_saved(library, tmp_path, kind, kept, measured):
    whole = encoded(PAGE, kind)
    cut = Reply(whole[:kept], headers={"Content-Length": len(whole)} if measured else {}, measured=False)
    library.publish(library.plain("once", cut, whole), library.plain("always", cut))
    manifest = dumps(library.answers["/manifest"][0]).encode()
    library.answers["/manifest"].insert(0, Reply(manifest[:40], measured=False))
    assert codes(download(library.url, tmp_path)) == ["saved", "download_failed"]
    assert list(pages(tmp_path).values()) == [whole]
    assert library.images_asked() == ["/once"] * 2 + ["/always"] * 3


@pytest.mark.parametrize("status", [429, 503])
def test_a_short_retry_after_is_honoured(library, tmp_path, waits, status):
    replies = [Reply(status=status, headers={"Retry-After": wait}) for wait in (7, formatdate(time.time() + 30))]
    library.publish(library.plain("a", *replies, JPEG))
    assert codes(download(library.url, tmp_path)) == ["saved"]
    assert waits == [7, pytest.approx(25, abs=5)]


@pytest.mark.parametrize(
    ("reply", "requests", "reason"),
    [
        (401, 15, "401 Unauthorized. Access is restricted"),
        (403, 15, "403 Forbidden. Access is restricted"),
        (Reply(status=429, headers={"Retry-After": 86_400}), 1, "429 Too Many Requests. It asks for a wait of 1440"),
    ],
)
def test_a_server_that_refuses_every_page_is_soon_left_alone(library, tmp_path, reply, requests, reason):
    library.publish(*[library.served(f"p{number}", PAGE) for number in range(50)])
    download(library.url, tmp_path, pages="1-2")
    library.answers["/p.*"] = [reply]
    library.asked.clear()
    last_words = scribe("download", library.url, "-o", tmp_path, code=3).stderr
    assert reason in last_words and "Stopped" in last_words
    assert len(library.asked) == 1 + requests

    del library.answers["/p.*"]
    library.asked.clear()
    assert codes(download(library.url, tmp_path)) == ["saved"] * 50
    assert len(library.images_asked()) == 48


def test_denied_images_with_an_open_info_json_cost_few_requests(library, tmp_path):
    library.publish(*[library.served(f"p{number}", PAGE, tile=(64,), sizes=[(75, 55)]) for number in range(50)])
    library.answers["/p.*(jpg|png)"] = [403]
    assert sorted(codes(download(library.url, tmp_path))) == ["access_denied"] * 5 + ["download_stopped"]
    assert len(library.images_asked()) == 5 * 4


def test_a_server_that_has_gone_is_soon_given_up(library, tmp_path, waits):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        library.publish(*[{"service": f"http://127.0.0.1:{unheard.getsockname()[1]}/{n}"} for n in range(50)])
        results = download(library.url, tmp_path)
    assert sorted(codes(results)) == ["download_failed"] * 5 + ["download_stopped"]
    assert sum(waits) < 5


@pytest.mark.parametrize("closed", [{1, 5, 9}, {1, 2, 3, 4, 5, 6}, {4, 5, 6, 13}, {18, 19, 20}], ids=str)
def test_restricted_pages_do_not_stop_the_open_ones(library, tmp_path, closed):
    numbers = range(1, 21)
    library.publish(*[library.plain(f"p{number}", 403 if number in closed else JPEG) for number in numbers])
    assert codes(download(library.url, tmp_path)) == ["access_denied" if n in closed else "saved" for n in numbers]
    assert len(library.images_asked()) == 20


# The user's files


def test_running_again_resumes_and_keeps_the_users_changes(library, tmp_path):
    library.publish(library.plain("a", JPEG), library.plain("b", OTHER_JPEG), rights="CC BY")
    download(library.url, tmp_path, pages="1")
    written = files(tmp_path)
    (tmp_path / "RIGHTS.md").write_bytes(b"My note, in Latin-1: \xe9\r\n" + written["RIGHTS.md"] + b"Another.\n")
    (tmp_path / "0001_f__1.jpg").write_bytes(encoded(PAGE.convert("L")))
    changed = files(tmp_path)

    assert scribe("download", library.url, "-o", tmp_path).stderr == ""
    assert files(tmp_path) == changed | {"0002_f__2.jpg": OTHER_JPEG}
    assert library.images_asked() == ["/a", "/b"]

    scribe("download", library.url, "-o", tmp_path, "--force")
    assert files(tmp_path) == written | {"0002_f__2.jpg": OTHER_JPEG}


def test_new_terms_replace_only_an_unchanged_rights_file(library, tmp_path):
    rights = tmp_path / "RIGHTS.md"
    for terms in ("CC BY", "CC0"):
        library.publish(library.plain("a", JPEG), rights=terms)
        download(library.url, tmp_path)
        assert f"rights: {terms}\n" in rights.read_text()
    rights.write_text(noted := rights.read_text().replace("CC0", "CC0 (I asked)"))
    library.publish(library.plain("a", JPEG), rights="InC")
    with pytest.raises(UsageError, match="RIGHTS.md has been changed"):
        download(library.url, tmp_path)
    assert rights.read_text() == noted


@pytest.mark.parametrize("name", ["RIGHTS.md", "0001_f__1.jpg", "0001_f__1.png"])
def test_a_file_that_scribe_did_not_write_needs_force(library, tmp_path, name):
    library.publish(library.plain("a", JPEG))
    (tmp_path / name).write_bytes(OTHER_JPEG)
    with pytest.raises(UsageError, match=name):
        download(library.url, tmp_path)
    assert files(tmp_path) == {name: OTHER_JPEG}
    download(library.url, tmp_path, force=True)
    assert pages(tmp_path) == {"0001_f__1.jpg": JPEG}
    assert (tmp_path / "RIGHTS.md").read_text().startswith(f"manifest: {library.url}\n")


def test_two_manuscripts_are_never_mixed(library, tmp_path):
    library.publish(library.plain("a", JPEG))
    (tmp_path / "RIGHTS.md").write_text(f"manifest: {library.url}2\n")
    with pytest.raises(UsageError, match="another manuscript"):
        download(library.url, tmp_path, force=True)


@pytest.mark.parametrize(("note", "page_terms"), [("", {}), ("My note\n", {}), ("", {"attribution": "Lent"})])
def test_a_folder_of_release_1_1_resumes_and_its_half_page_is_completed(library, tmp_path, note, page_terms):
    canvases = library.publish(*[library.plain(name, JPEG) for name in "abc"], version=2, attribution="<b>Ours</b>")
    canvases[0] |= page_terms
    old_rights = f"manifest: {library.url}\nattribution: <b>Ours</b>\n{note}"
    (tmp_path / "RIGHTS.md").write_text(old_rights)
    (tmp_path / "0001_f__1.jpg").write_bytes(JPEG)
    (tmp_path / "0002_f__2.jpg").write_bytes(JPEG[:5000])
    assert [result.warnings for result in download(library.url, tmp_path)] == [[], [], []]
    assert pages(tmp_path) == {f"000{n}_f__{n}.jpg": JPEG for n in (1, 2, 3)}
    assert library.images_asked() == ["/b", "/c"]
    rights = (tmp_path / "RIGHTS.md").read_text()
    assert "attribution: Lent" in rights if page_terms else rights == old_rights


def test_an_empty_file_is_not_a_finished_page(library, tmp_path):
    library.publish(library.plain("a", JPEG))
    Path(download(library.url, tmp_path)[0].output).write_bytes(b"")
    download(library.url, tmp_path)
    assert pages(tmp_path) == {"0001_f__1.jpg": JPEG}


def test_a_damaged_page_that_is_not_the_librarys_is_kept(library, tmp_path):
    library.publish(library.plain("a", JPEG))
    download(library.url, tmp_path)
    (tmp_path / "0001_f__1.jpg").write_bytes(OTHER_JPEG[:5000])
    with pytest.raises(UsageError, match="0001_f__1.jpg"):
        download(library.url, tmp_path)
    assert pages(tmp_path) == {"0001_f__1.jpg": OTHER_JPEG[:5000]}
