"""`report`."""

import os
from collections.abc import Iterable
from pathlib import Path

from ..choices import Paper
from ..errors import InputError
from ..formats.paths import PathLike
from ..outputs.guards import protect, right_to_write
from ..outputs.own_files import is_report
from ..outputs.report_file import check_report_name, write_report
from ..reports.publishing import page_paths
from ..reports.saved import load_results
from ..results import Record, Result, from_record


def report(
    result: PathLike | Result | Iterable[Result | Record],
    output: PathLike | None = None,
    *,
    hands: PathLike | None = None,
    figures: PathLike | None = None,
    paper: Paper = "a4",
    force: bool = False,
) -> list[str]:
    """Print results, their JSON records, or a file of them, as a PDF or HTML report.

    `figures` is a folder to save its figures in. Give `hands` if the profile has moved. Returns what could not be
    shown, and why.
    """
    check_report_name(output)
    if isinstance(result, str | os.PathLike):
        results = load_results(Path(result))
        protect([result, *page_paths(results)], output)
    elif isinstance(result, Result):
        results = [result]
    else:
        try:
            results = [item if isinstance(item, Result) else from_record(item) for item in result]
        except ValueError as error:
            raise InputError("A report needs results that scribe gave, or their records.", "bad_result") from error
    with right_to_write(output, is_report, force):
        return write_report(results, output, figures=figures, hands=hands, paper=paper, force=force)
