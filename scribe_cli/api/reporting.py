"""`report`."""

import os
from collections.abc import Iterable

from ..choices import PLATE_WIDTH, Paper, check_width
from ..errors import UsageError
from ..formats.manifest import scribe_name
from ..formats.paths import PathLike
from ..outputs.guards import protect, right_to_write
from ..outputs.own_files import is_report
from ..outputs.report_file import check_report_name, write_report
from ..reports.publishing import page_paths
from ..reports.saved import results_in
from ..results import Record, Result


def report(
    result: PathLike | Result | Iterable[Result | Record],
    output: PathLike | None = None,
    *,
    hands: PathLike | None = None,
    of: str | Iterable[str] = (),
    letters: str | None = None,
    figures: PathLike | None = None,
    width: float = PLATE_WIDTH,
    paper: Paper = "a4",
    force: bool = False,
) -> list[str]:
    """Print results, their JSON records, or a file of them, as a PDF or HTML report.

    `figures` is a folder to save its figures in, each `width` millimetres wide. The table of letters shows the scribes
    named by `of`, and the chosen `letters`. Give `hands` if the profile has moved. Returns what could not be shown, and
    why.
    """
    if output is None and figures is None:
        raise UsageError("Name the report with -o, or a folder for its figures with --figures.")
    check_width(width)
    names = [scribe_name(name) for name in ([of] if isinstance(of, str) else of)]
    check_report_name(output)
    results = results_in(result)
    if isinstance(result, str | os.PathLike):
        protect([result, *page_paths(results)], output)
    with right_to_write(output, is_report, force):
        return write_report(
            results,
            output,
            figures=figures,
            width=width,
            hands=hands,
            of=names,
            letters=letters,
            paper=paper,
            force=force,
        )
