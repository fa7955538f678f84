"""A document as a PDF, as one HTML file, or as a folder of figures."""

import base64
import io
import json
import re
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from ..choices import Paper
from ..formats.checksums import HTML_COMMENT, with_closing_line
from ..formats.files import sole_writer, write_bytes, write_text
from ..formats.ledger import write_shared
from .document import Document

_TEMPLATES = Path(__file__).with_name("templates")
_BEYOND_OUR_FONTS = re.compile("[\u0700-\u1dff\u2c00-\ufaff\U00010000-\U0010ffff]")
_DPI = 300
_TYPES = {"png": "image/png", "jpeg": "image/jpeg", "svg": "image/svg+xml"}


def write_pdf(document: Document, file: Path, paper: Paper) -> None:
    import matplotlib
    import typst

    size = "us-letter" if paper == "letter" else "a4"
    content = json.dumps({"title": document.title, "paper": size, "blocks": document.blocks}, ensure_ascii=False)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, data in document.files.items():
            (folder / name).write_bytes(data)
        (folder / "report.json").write_text(content, encoding="utf-8", errors="replace")
        shutil.copyfile(_TEMPLATES / "report.typ", folder / "report.typ")
        # matplotlib's DejaVu has Hebrew, Arabic and Greek. Searching the system's fonts is slow, so it waits for need.
        fonts = [str(Path(matplotlib.get_data_path(), "fonts", "ttf"))]
        pdf = typst.compile(
            str(folder / "report.typ"), font_paths=fonts, ignore_system_fonts=not _BEYOND_OUR_FONTS.search(content)
        )
    write_bytes(file, pdf)


def write_html(document: Document, file: Path) -> None:
    from jinja2 import Environment, FileSystemLoader

    def uri(name: str) -> str:
        return f"data:{_TYPES[name.rpartition('.')[2]]};base64,{base64.b64encode(document.files[name]).decode()}"

    template = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True, trim_blocks=True).get_template(
        "report.html"
    )
    html = template.render(report=document, explorer=document.explorer, uri=uri)
    write_text(file, with_closing_line(html, HTML_COMMENT))


def write_figures(document: Document, folder: Path, force: bool) -> None:
    files = {}
    for name, figure in document.figures.items():
        for suffix in ("png",) if isinstance(figure, Image.Image) else ("png", "svg"):
            stream = io.BytesIO()
            if isinstance(figure, Image.Image):
                figure.save(stream, suffix, dpi=(_DPI, _DPI))
            else:
                figure.savefig(stream, format=suffix, dpi=_DPI)
            files[f"figure-{name}.{suffix}"] = stream.getvalue()
    with sole_writer(folder / "figures"):
        write_shared(folder, "figures", files, force)
