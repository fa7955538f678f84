"""Files as libraries and phones hand them out."""

import shutil
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from helpers import QUESTIONED, column, read, records, saved
from PIL import Image, ImageDraw

import scribe_cli
from scribe_cli.formats.images import count_pages, read_image
from scribe_cli.formats.sources import sources_of

RGB = column(length=1500).image
CLEAN, GREY = Image.fromarray(RGB), Image.fromarray(RGB).convert("L")
BILEVEL = GREY.point(lambda value: 255 * (value > 125)).convert("1")


def rotated_by_exif(file):
    exif = Image.Exif()
    exif[0x0112] = 6
    CLEAN.transpose(Image.Transpose.ROTATE_90).save(file, exif=exif, quality=95)


def transparent(file):
    ink = (1 - np.asarray(GREY) / 190).clip(0, 1)
    Image.fromarray(np.dstack([np.zeros_like(RGB), (255 * ink).astype(np.uint8)])).save(file)


def in_the_studio(file):
    image = Image.new("RGB", (2000, 1300))
    image.paste(CLEAN, (60, 60))
    pen = ImageDraw.Draw(image)
    pen.rectangle((60, 1120, 1000, 1200), "white")
    for x in range(70, 1000, 12):
        pen.line((x, 1120, x, 1150 + 20 * (x % 60 == 10)), "black", 2)
    for n, colour in enumerate(["red", "green", "blue", "yellow", "white", "grey"]):
        pen.rectangle((1800, 80 + 130 * n, 1920, 200 + 130 * n), colour)
    image.save(file)


def red_ink(file):
    cover = (1 - np.asarray(GREY) / 190).clip(0, 1)[..., None]
    saved((np.array([222, 196, 150]) * (1 - cover) + cover * (190, 20, 20)).astype(np.uint8), file)


def show_through(file):
    back = np.roll(
        np.asarray(Image.fromarray(column("B" * 14, length=1500).image).convert("L"))[:, ::-1] / 195, 28, 0
    ).clip(0, 1)
    saved((RGB * (0.85 + 0.15 * cv2.GaussianBlur(back, (0, 0), 1.5))[..., None]).astype(np.uint8), file)


SAME = {
    "exif.jpg": rotated_by_exif,
    "16-bit.tif": lambda file: saved(np.asarray(GREY).astype(np.uint16) * 257, file),
    "12-bit.png": lambda file: saved(np.asarray(GREY).astype(np.uint16) * 16, file),
    "12-bit-colour.tif": lambda file: cv2.imwrite(str(file), RGB[..., ::-1].astype(np.uint16) * 16),
    "12-bit-colour.png": lambda file: cv2.imwrite(str(file), RGB[..., ::-1].astype(np.uint16) * 16),
    "grey.png": GREY.save,
    "palette.png": CLEAN.quantize().save,
    "cmyk.jpg": lambda file: CLEAN.convert("CMYK").save(file, quality=95),
    "page.jp2": CLEAN.save,
    "page.webp": lambda file: CLEAN.save(file, quality=95),
    "lzw.tif": lambda file: CLEAN.save(file, compression="tiff_lzw"),
    "transparent.png": transparent,
    "false-dpi.png": lambda file: CLEAN.save(file, dpi=(7, 7)),
    "negative.png": GREY.point(lambda value: 255 - value).save,
    "studio.png": in_the_studio,
    "red.png": red_ink,
    "show-through.png": show_through,
    "עמוד é [1] (2).JPG": lambda file: CLEAN.save(file, quality=95),
}
SAME_VERDICT = {
    "double.png": CLEAN.resize((2 * CLEAN.width, 2 * CLEAN.height)).save,
    "smaller.png": CLEAN.resize((3 * CLEAN.width // 4, 3 * CLEAN.height // 4)).save,
    "skew-left.png": CLEAN.rotate(10, Image.Resampling.BICUBIC, expand=True, fillcolor="white").save,
    "skew-right.png": CLEAN.rotate(-7, Image.Resampling.BICUBIC, expand=True).save,
}


@pytest.fixture(scope="module")
def clean(profile, tmp_path_factory):
    result = scribe_cli.verify(saved(CLEAN, tmp_path_factory.mktemp("clean") / "clean.png"), profile, "A")[0]
    assert result.verdict == "supported"
    return result


@pytest.mark.parametrize("name", SAME | SAME_VERDICT)
def test_another_form_of_a_page_gives_the_same(name, clean, profile, tmp_path):
    (SAME | SAME_VERDICT)[name](tmp_path / name)
    (result,) = scribe_cli.verify(tmp_path, profile, "A")
    assert (result.verdict, len(result.sentences)) == ("supported", 14)
    if name in SAME:
        assert result.soft == pytest.approx(clean.soft, abs=0.02)
    if name == "exif.jpg":
        assert result.sentences[0].words[0].box == pytest.approx(clean.sentences[0].words[0].box, abs=2)


@pytest.mark.parametrize("image", [BILEVEL, BILEVEL.point(lambda value: 255 - value)])
def test_bilevel_scans_are_read(image, clean, profile, tmp_path):
    (result,) = scribe_cli.verify(saved(image, tmp_path / "fax.tif", compression="group4"), profile, "A")
    assert result.n_characters == pytest.approx(clean.n_characters, rel=0.03)
    assert result.soft > 0.65


@pytest.mark.parametrize("name", ["book.tif", "book.pdf"])
def test_every_page_of_a_file_gets_a_result(name, profile, tmp_path):
    others = [Image.new("RGB", CLEAN.size, "white"), Image.fromarray(column("B" * 14).image)]
    file = saved(CLEAN, tmp_path / name, save_all=True, append_images=others)
    found = records("identify", file, "--hands", profile)
    assert [(r["page"], r.get("best") or r["error"]["code"]) for r in found] == [(1, "A"), (2, "no_writing"), (3, "B")]


@pytest.mark.parametrize("seed", range(4))
def test_coarse_grain_is_not_writing(tmp_path, seed):
    grain = cv2.GaussianBlur(np.random.default_rng(seed).normal(170, 60, (700, 600)), (0, 0), 0.5 + 0.3 * seed)
    with pytest.raises(scribe_cli.InputError, match="No writing"):
        read(saved(grain.clip(0, 255).astype(np.uint8), tmp_path / "blank.png"))


def test_pages_without_usable_writing_get_errors_and_no_score(profile, tmp_path):
    rng = np.random.default_rng(0)
    clouds = cv2.resize(rng.integers(0, 255, (25, 25, 3), dtype=np.uint8), (900, 900), interpolation=cv2.INTER_CUBIC)
    pages = {
        "blank": RGB[:40].repeat(20, 0),
        "photo": clouds,
        "noise": rng.integers(0, 255, (600, 600), dtype=np.uint8),
    }
    for name, image in (pages | {"dot": RGB[:1, :1], "tiny": CLEAN.reduce(7)}).items():
        saved(image, tmp_path / f"{name}.png")
    codes = [
        record["error"]["code"] for record in records("verify", tmp_path, "--hands", profile, "--claim", "A", code=3)
    ]
    assert codes == ["no_writing"] * 4 + ["too_small"]


def test_bad_files_do_not_stop_the_good_ones(profile, tmp_path):
    good = saved(CLEAN, tmp_path / "page10.jpg").read_bytes()
    (tmp_path / "page2.jpg").write_bytes(good[: len(good) // 2])
    header = b"IHDR" + struct.pack(">IIBBBBB", 30_000, 30_000, 8, 0, 0, 0, 0)
    bomb = b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\0IDAT"
    (tmp_path / "page3.png").write_bytes(bomb)
    for name in ("page1.jpg", ".DS_Store", "._page10.jpg", "Thumbs.db"):
        (tmp_path / name).touch()
    found = records("verify", tmp_path, "--hands", profile, "--claim", "A", code=3)
    assert [r.get("verdict") or r["error"]["code"] for r in found] == [
        "unreadable",
        "unreadable",
        "too_large",
        "supported",
    ]


CORNER = np.ascontiguousarray(RGB[100:400, 100:500])


def heic_on_its_side(file):
    exif = Image.Exif()
    exif[0x0112] = 6
    pillow_heif.from_pillow(Image.fromarray(np.rot90(CORNER))).save(file, exif=exif.tobytes(), quality=90)


def heic_of_ten_bits(file):
    pillow_heif.from_bytes("RGB;16", (400, 300), (CORNER.astype(np.uint16) * 257).tobytes()).save(file, quality=90)


def heic_with_companions(file):
    photograph = pillow_heif.from_pillow(Image.new("L", (200, 150)))
    photograph.add_from_pillow(Image.fromarray(CORNER)).info["thumbnails"] = [64]
    photograph.save(file, primary_index=1, quality=90)


@pytest.mark.parametrize(
    "name, write",
    [("IMG_1.HEIC", heic_on_its_side), ("deep.heif", heic_of_ten_bits), ("misnamed.jpg", heic_with_companions)],
)
def test_a_heic_photograph_is_one_upright_page(name, write, tmp_path):
    write(tmp_path / name)
    assert count_pages(tmp_path / name) == 1
    assert np.abs(read_image(tmp_path / name, mode="RGB") - CORNER.astype(int)).mean() < 3


def test_a_heic_photograph_gets_the_same_verdict(clean, profile, tmp_path):
    pillow_heif.from_pillow(CLEAN).save(tmp_path / "IMG_1.HEIC", quality=80, enc_params={"preset": "ultrafast"})
    (result,) = scribe_cli.verify(tmp_path / "IMG_1.HEIC", profile, "A")
    assert (result.verdict, result.soft) == ("supported", pytest.approx(clean.soft, abs=0.02))


def test_a_jpeg_loads_no_other_decoder():
    code = "import sys, pathlib, scribe_cli.formats.images as images; images.read_image(pathlib.Path(sys.argv[1]))"
    loaded = subprocess.check_output([sys.executable, "-c", code + "; print(*sys.modules)", QUESTIONED], text=True)
    assert not {"tifffile", "imagecodecs", "pillow_heif", "pikepdf", "pypdfium2"} & set(loaded.split())


def test_a_folder_of_manuscripts_is_read_through_its_subfolders(tmp_path):
    for name in ("MS 10/f1.jpg", "MS 2/scans/f2.jpg", "MS 2/scans/f10.jpg"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(QUESTIONED, tmp_path / name)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "back").symlink_to(tmp_path)
    found = [source.file.relative_to(tmp_path).as_posix() for source in sources_of(tmp_path)]
    assert found == ["MS 2/scans/f2.jpg", "MS 2/scans/f10.jpg", "MS 10/f1.jpg"]


def test_reports_and_figures_are_not_taken_for_pages(profile, tmp_path):
    (tmp_path / "MS").mkdir()
    shutil.copy(QUESTIONED, page := tmp_path / "MS" / "figure-1.jpg")
    results = scribe_cli.verify(page, profile, "A")
    scribe_cli.report(results, tmp_path / "report.pdf", figures=tmp_path / "MS")
    assert [source.file for source in sources_of(tmp_path)] == [page]
    printed = [tmp_path / "report.pdf", next(page.parent.glob("*.tif*")), next(page.parent.glob("*.pdf"))]
    assert ["scribe printed" in source.problem.message for source in sources_of(printed)] == [True] * 3
