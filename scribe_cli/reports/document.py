"""One description of a report's content, from which both the PDF and the HTML are made."""

import io
import shlex
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from .publishing import printed_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = str | dict[str, Any]
"""Text, or a picture with its `height` in points and an optional `text` beneath."""


@dataclass
class Document:
    """`blocks` are plain data: the templates treat every string in them as text, never as markup."""

    title: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    figures: dict[str, "Figure | Image.Image"] = field(default_factory=dict)
    explorer: dict[str, Any] | None = None

    def add(self, kind: str, *texts: str) -> None:
        """`kind` is heading, lead, text, note or break."""
        self.blocks += [{"kind": kind, "text": text} for text in texts]

    def command(self, arguments: list[str]) -> None:
        """A command to paste into a shell: as one line, and as the `lines` in which a page can hold it."""
        self.blocks.append({"kind": "command", "text": shlex.join(arguments), "lines": printed_lines(arguments)})

    def table(self, rows: list[list[Cell]] | list[list[str]], header: bool = True, beside: int = 1) -> None:
        """A long, narrow table is set in parts `beside` one another."""
        if beside > 1 and len(rows) > 12:
            depth, blank = -(-(len(rows) - 1) // beside), [""] * len(rows[0])
            body: list[Any] = [*rows[1:], *[blank] * depth]
            rows = [[*rows[0]] * beside] + [
                [c for k in range(beside) for c in body[n + k * depth]] for n in range(depth)
            ]
        self.blocks.append({"kind": "table", "rows": rows, "header": header})

    def store(self, image: Image.Image | np.ndarray, form: str = "png") -> str:
        name, stream = f"picture{len(self.files)}.{form}", io.BytesIO()
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(stream, form, quality=82)
        self.files[name] = stream.getvalue()
        return name

    def picture(self, image: np.ndarray, height: float, text: str = "") -> Cell:
        return {"file": self.store(image), "height": height, "text": text}

    def figure(self, name: str, figure: "Figure | Image.Image", caption: str, height: float = 0) -> None:
        """`height` is the most, in points; 0 is as the width allows, and -1 is the rest of the page."""
        if isinstance(figure, Image.Image):
            file = self.store(figure, "jpeg")
        else:
            file, stream = f"{name}.svg", io.BytesIO()
            figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
            self.files[file] = stream.getvalue()
        self.figures[name] = figure
        caption = f"Figure {len(self.figures)}. {caption}"
        self.blocks.append({"kind": "figure", "name": name, "file": file, "text": caption, "height": height})
