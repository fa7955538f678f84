"""Results as a PDF or HTML report, and its figures as files."""

from collections.abc import Sequence
from pathlib import Path

from ..choices import Paper
from ..errors import UsageError
from ..formats.paths import PathLike
from ..reports.views import view_of
from ..reports.views.base import unreportable
from ..results import Result

_SUFFIXES = (".pdf", ".html", ".htm")


def check_report_name(output: PathLike | None) -> None:
    if output is not None and Path(output).suffix.lower() not in _SUFFIXES:
        raise UsageError(f"A report is a .pdf or an .html file, and {output} is neither.")


def write_report(
    results: Sequence[Result],
    output: PathLike | None,
    *,
    figures: PathLike | None,
    width: float,
    paper: Paper,
    force: bool,
    hands: PathLike | None = None,
    of: Sequence[str] = (),
    letters: str | None = None,
) -> list[str]:
    """Write the report, and its `figures` into that folder. Returns what could not be shown, and why.

    The caller must hold the right to write `output`. `hands` is where the profile is, if it has moved.
    `of` and `letters` choose what the table of letters shows.
    """
    from ..reading.selection import parse_letters
    from ..reports import printing
    from ..reports.originals import Originals

    result_types = {type(result) for result in results if result.is_usable()}
    if len(result_types) != 1:
        raise unreportable()
    originals = Originals(hands, tuple(of), parse_letters(letters) if letters else None)
    document = view_of(result_types.pop()).document(results, originals)
    if figures is not None:
        printing.write_figures(document, Path(figures), width, force)
        originals.warnings += document.missing_credits()
    if output is not None and Path(output).suffix.lower() == ".pdf":
        printing.write_pdf(document, Path(output), paper)
    elif output is not None:
        printing.write_html(document, Path(output))
    return list(dict.fromkeys(originals.warnings))
