"""A document as a PDF, as one HTML file, or as a folder of figures."""

import base64
import json
import re
import shutil
import tempfile
from pathlib import Path

from PIL import Image

from ..choices import Paper
from ..formats.files import replacing, write_text
from .document import Document

_TEMPLATES = Path(__file__).with_name("templates")
_BEYOND_OUR_FONTS = re.compile("[\u0700-\u1dff\u2c00-\ufaff\U00010000-\U0010ffff]")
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
    with replacing(file) as target:
        target.write_bytes(pdf)


def write_html(document: Document, file: Path) -> None:
    from jinja2 import Environment, FileSystemLoader

    def uri(name: str) -> str:
        return f"data:{_TYPES[name.rpartition('.')[2]]};base64,{base64.b64encode(document.files[name]).decode()}"

    template = Environment(loader=FileSystemLoader(_TEMPLATES), autoescape=True, trim_blocks=True).get_template(
        "report.html"
    )
    write_text(file, template.render(report=document, explorer=document.explorer, uri=uri))


def write_figures(document: Document, folder: Path) -> None:
    for name, figure in document.figures.items():
        for suffix in ("png",) if isinstance(figure, Image.Image) else ("png", "svg"):
            with replacing(folder / f"figure-{name}.{suffix}") as target:
                if isinstance(figure, Image.Image):
                    figure.save(target, dpi=(300, 300))
                else:
                    figure.savefig(target, dpi=300)
