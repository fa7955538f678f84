"""A document as a PDF, as one HTML file, or as a folder of figures."""

import base64
import io
import json
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from PIL import Image

from ..choices import Paper
from ..formats.checksums import HTML_COMMENT, with_closing_line
from ..formats.files import sole_writer, write_bytes, write_text
from ..formats.ledger import write_shared
from ..formats.printed import FIGURES
from .document import Document, chart_as_svg

if TYPE_CHECKING:
    import typst

_TEMPLATES = Path(__file__).with_name("templates")
_BEYOND_OUR_FONTS = re.compile("[\u0700-\u1dff\u2c00-\ufaff\U00010000-\U0010ffff]")
_TIFF_DPI, _PNG_DPI = 600, 300
_MILLIMETRES_AN_INCH = 25.4
_TYPES = {"jpeg": "image/jpeg", "svg": "image/svg+xml"}


@contextmanager
def _typesetter(template: str, data: dict[str, Any], files: dict[str, bytes]) -> Iterator["typst.Compiler"]:
    """Typst, in a folder that holds nothing but the templates, their `data` and the pictures."""
    import matplotlib
    import typst

    content = json.dumps(data, ensure_ascii=False)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, picture in files.items():
            (folder / name).write_bytes(picture)
        (folder / "data.json").write_text(content, encoding="utf-8", errors="replace")
        for name in (template, "parts.typ"):
            shutil.copyfile(_TEMPLATES / name, folder / name)
        # matplotlib's DejaVu has Hebrew, Arabic and Greek. Searching the system's fonts is slow, so it waits for need.
        fonts = [str(Path(matplotlib.get_data_path(), "fonts", "ttf"))]
        yield typst.Compiler(
            str(folder / template), font_paths=fonts, ignore_system_fonts=not _BEYOND_OUR_FONTS.search(content)
        )


def write_pdf(document: Document, file: Path, paper: Paper) -> None:
    data = {"title": document.title, "paper": "us-letter" if paper == "letter" else "a4", "blocks": document.blocks}
    with _typesetter("report.typ", data, document.files) as typesetter:
        write_bytes(file, cast(bytes, typesetter.compile()))


def write_html(document: Document, file: Path) -> None:
    from jinja2 import Environment, FileSystemLoader

    def uri(name: str) -> str:
        return f"data:{_TYPES[name.rpartition('.')[2]]};base64,{base64.b64encode(document.files[name]).decode()}"

    template = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True, trim_blocks=True).get_template(
        "report.html"
    )
    html = template.render(report=document, explorer=document.explorer, uri=uri)
    write_text(file, with_closing_line(html, HTML_COMMENT))


def _saved(picture: Image.Image, form: str, dpi: int, **options: Any) -> bytes:
    stream = io.BytesIO()
    picture.save(stream, form, dpi=(dpi, dpi), **options)
    return stream.getvalue()


def _figure_files(document: Document, figure: dict[str, Any], width: float) -> dict[str, bytes]:
    """One figure with its caption and credit, `width` millimetres wide, by the suffix of each file."""
    named = json.dumps(figure)
    files = {name: picture for name, picture in document.files.items() if f'"{name}"' in named}
    if chart := document.charts.get(figure["name"]):
        # It is laid out again, so that its lettering keeps its size.
        chart.set_figwidth(width / _MILLIMETRES_AN_INCH)
        files[figure["file"]] = chart_as_svg(chart)
    with _typesetter("figure.typ", {"title": document.title, "width": width, "figure": figure}, files) as typesetter:
        pdf, svg, png = (cast(bytes, typesetter.compile(format=form, ppi=_TIFF_DPI)) for form in ("pdf", "svg", "png"))
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    return {
        "pdf": pdf,
        "svg": svg,
        "tif": _saved(picture, "tiff", _TIFF_DPI, compression="tiff_lzw"),
        "png": _saved(picture.reduce(_TIFF_DPI // _PNG_DPI), "png", _PNG_DPI, compress_level=3),
    }


def write_figures(document: Document, folder: Path, width: float, force: bool) -> None:
    files = {
        f"figure-{figure['name']}.{suffix}": content
        for figure in document.figures
        for suffix, content in _figure_files(document, figure, width).items()
    }
    with sole_writer(folder / "figures"):
        write_shared(folder, FIGURES, files, force)
