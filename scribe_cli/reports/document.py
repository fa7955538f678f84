"""One description of a report's content, from which both the PDF and the HTML are made."""

import io
import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from PIL import Image

from ..formats.credits import Citation
from .accounts import Account
from .commands import printed_lines
from .plates import Plate, Row, in_pages
from .wording import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST_UNFOLDED_TABLE = 12
_JPEG_QUALITY = 90
_MOST_PAGES_NAMED = 3


def chart_as_svg(chart: "Figure") -> bytes:
    """The same chart always gives the same bytes."""
    import matplotlib

    stream = io.BytesIO()
    with matplotlib.rc_context({"svg.hashsalt": "scribe"}):
        chart.savefig(stream, format="svg", metadata={"Date": None, "Creator": None})
    return stream.getvalue()


def _credit(citations: Sequence[Citation]) -> str:
    """Each manuscript's shelfmark with the credit for its images, and with its pages where there are several."""
    pages_of: dict[tuple[str | None, str | None], list[str]] = {}
    for citation in dict.fromkeys(citations):
        pages_of.setdefault((citation.shelfmark, citation.credit), []).append(citation.name)
    sentences = []
    for place, ((shelfmark, credit), pages) in enumerate(sorted(pages_of.items(), key=lambda both: len(both[1])), 1):
        which = (
            "Other pages: " if place == len(pages_of) and len(pages) > _MOST_PAGES_NAMED else f"{', '.join(pages)}: "
        )
        parts = [part.rstrip(".") for part in (shelfmark, credit and f"Images: {credit}") if part]
        if parts or any(map(any, pages_of)):
            sentences.append(f"{which if len(pages_of) > 1 else ''}{'. '.join(parts) or 'source not given'}.")
    return " ".join(sentences)


@dataclass
class Document:
    """`blocks` are plain data for the templates, which treat every string in them as text, never as markup.

    `files` are the pictures that they name. `charts` are kept too, to be drawn again at the width of a plate.
    `explorer` is what the HTML needs to let a reader click on words.
    """

    title: str
    blocks: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    charts: dict[str, "Figure"] = field(default_factory=dict)
    uncredited: list[str] = field(default_factory=list)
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

    def points(self, points: Sequence[str]) -> None:
        if points:
            self.blocks.append({"type": "points", "points": list(points)})

    def account(self, told: Account) -> None:
        self.lead(told.answer)
        if told.reasons:
            self.heading("What the writing shows")
            self.points(told.reasons)
        if told.limit:
            self.heading("Why there is no verdict" if told.answer.startswith("Inconclusive") else "The main limit")
            self.text(told.limit)

    def command(self, arguments: list[str]) -> None:
        """A command to paste into a shell: as one line, and as the `lines` in which a page can hold it."""
        self.blocks.append({"type": "command", "text": shlex.join(arguments), "lines": printed_lines(arguments)})

    def table(self, rows: Sequence[Sequence[str]], header: bool = True, beside: int = 1) -> None:
        """A long, narrow table is set in so many parts `beside` one another."""
        if beside > 1 and len(rows) > _LONGEST_UNFOLDED_TABLE:
            heading, *body = rows
            depth = math.ceil(len(body) / beside)
            body += [[""] * len(heading)] * (depth * beside - len(body))
            rows = [list(heading) * beside] + [
                [cell for row in body[top::depth] for cell in row] for top in range(depth)
            ]
        self.blocks.append({"type": "table", "rows": rows, "header": header})

    def store(self, image: Image.Image) -> str:
        """Keep a picture among the `files`, and return its name."""
        name, stream = f"picture{len(self.files)}.jpeg", io.BytesIO()
        image.save(stream, "jpeg", quality=_JPEG_QUALITY)
        self.files[name] = stream.getvalue()
        return name

    @property
    def figures(self) -> list[dict[str, Any]]:
        return [block for block in self.blocks if block["type"] == "figure"]

    def _add_figure(self, name: str, caption: str, citations: Sequence[Citation], **content: object) -> None:
        """`name` is that of its files, where it is saved alone."""
        self.uncredited += [citation.name for citation in citations if not citation.credit]
        numbered = f"Figure {len(self.figures) + 1}. {caption}"
        self.blocks.append(
            {
                "type": "figure",
                "name": name,
                "caption": caption,
                "text": numbered,
                "credit": _credit(citations),
                **content,
            }
        )

    def chart(self, name: str, chart: "Figure", caption: str) -> None:
        self.charts[name], self.files[f"{name}.svg"] = chart, chart_as_svg(chart)
        self._add_figure(name, caption, [], file=f"{name}.svg", aspect=chart.get_figheight() / chart.get_figwidth())

    def photograph(self, name: str, picture: Image.Image, caption: str, citation: Citation) -> None:
        self._add_figure(name, caption, [citation], file=self.store(picture), aspect=picture.height / picture.width)

    def plates(self, name: str, headings: Sequence[str], rows: Sequence[Row], caption: str) -> None:
        """The rows that have any specimen, in as many plates as it takes for each to fit a page."""
        for number, part in enumerate(in_pages([row for row in rows if any(row.specimens())]), 1):
            plate = Plate(headings, part)
            block = plate.block(self.store)
            full_caption = f"{caption} {plate.key_to_pages()}".strip()
            self._add_figure(name if number == 1 else f"{name}-{number}", full_caption, plate.citations(), plate=block)

    def missing_credits(self) -> list[str]:
        """A warning, if any figure shows an image that has no credit."""
        names = list(dict.fromkeys(self.uncredited))
        advice = (
            "Give it in a column named credit in your list, or in a file RIGHTS.md beside the images. "
            "A profile keeps the credits that it was made with, so if these are references, enrol them again."
        )
        return [f"The figures have no image credit for {listing(names)}. {advice}"] if names else []
