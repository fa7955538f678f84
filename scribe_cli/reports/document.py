"""One description of a report's content, from which both the PDF and the HTML are made."""

import io
import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from .commands import printed_lines

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell = str | dict[str, Any]
"""Text, or a picture with its `height` in points and an optional `text` beneath."""

AS_THE_WIDTH_ALLOWS = 0
TO_THE_FOOT = -1
"""The two heights of a figure that are not a number of points."""

_LONGEST_UNFOLDED_TABLE = 12
_JPEG_QUALITY = 82


@dataclass
class Document:
    """`blocks` are plain data for the templates, which treat every string in them as text, never as markup.

    `files` are the pictures that they name, and `figures` the originals of those that `--figures` saves.
    `explorer` is what the HTML needs to let a reader click on words.
    """

    title: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    figures: dict[str, "Figure | Image.Image"] = field(default_factory=dict)
    explorer: dict[str, Any] | None = None

    def _add(self, block_type: str, *texts: str) -> None:
        self.blocks += [{"type": block_type, "text": text} for text in texts]

    def heading(self, text: str) -> None:
        self._add("heading", text)

    def lead(self, text: str) -> None:
        """The answer, which stands out."""
        self._add("lead", text)

    def text(self, *paragraphs: str) -> None:
        self._add("text", *paragraphs)

    def note(self, text: str) -> None:
        """A paragraph in small type."""
        self._add("note", text)

    def page_break(self) -> None:
        self._add("break", "")

    def command(self, arguments: list[str]) -> None:
        """A command to paste into a shell: as one line, and as the `lines` in which a page can hold it."""
        self.blocks.append({"type": "command", "text": shlex.join(arguments), "lines": printed_lines(arguments)})

    def table(self, rows: Sequence[Sequence[Cell]], header: bool = True, beside: int = 1) -> None:
        """A long, narrow table is set in so many parts `beside` one another."""
        if beside > 1 and len(rows) > _LONGEST_UNFOLDED_TABLE:
            heading, *body = rows
            depth = math.ceil(len(body) / beside)
            body += [[""] * len(heading)] * (depth * beside - len(body))
            rows = [list(heading) * beside] + [
                [cell for row in body[top::depth] for cell in row] for top in range(depth)
            ]
        self.blocks.append({"type": "table", "rows": rows, "header": header})

    def store(self, image: Image.Image | np.ndarray, form: str = "png") -> str:
        """Keep a picture among the `files`, and return its name."""
        name, stream = f"picture{len(self.files)}.{form}", io.BytesIO()
        (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(stream, form, quality=_JPEG_QUALITY)
        self.files[name] = stream.getvalue()
        return name

    def picture(self, image: np.ndarray, height: float, text: str = "") -> Cell:
        """A table's cell that holds a picture."""
        return {"file": self.store(image), "height": height, "text": text}

    def figure(
        self, name: str, figure: "Figure | Image.Image", caption: str, height: float = AS_THE_WIDTH_ALLOWS
    ) -> None:
        """A numbered figure, at most `height` points high."""
        if isinstance(figure, Image.Image):
            file = self.store(figure, "jpeg")
        else:
            file, stream = f"{name}.svg", io.BytesIO()
            figure.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
            self.files[file] = stream.getvalue()
        self.figures[name] = figure
        caption = f"Figure {len(self.figures)}. {caption}"
        self.blocks.append({"type": "figure", "name": name, "file": file, "text": caption, "height": height})
