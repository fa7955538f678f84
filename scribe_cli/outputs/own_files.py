"""Whether a file is scribe's own earlier output, unedited, judged by its content alone.

Each kind of output answers only for itself, so that results never replace a profile. What carries a
checksum is judged by that. What has none, such as JSON or a terminal's text saved with `>`, is judged by its form.
"""

import csv
import io
import re
import zipfile
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from pathlib import Path

from ..bundles.archive import checked_members
from ..bundles.contents import CHECKSUMS, CONTENTS
from ..errors import InputError
from ..formats import checksums
from ..formats.files import read_text
from ..formats.printed import REPORT_TITLE, describes_a_report
from ..formats.scores_table import BOX, PLACE
from ..formats.tables import BOM, csv_line
from ..limits import TABLE_BYTES
from ..reports.saved import parse_records
from ..reports.views import VIEWS
from ..results import from_record, record
from . import features_file

_HEADERS = [list(view.columns) for view in VIEWS if view.columns]
_SINCE_CHECKSUMS = ("input", "setting", "turned", "read")
"""The columns that no table without checksums has."""
_RECORD_OPENING = '{"schema":1,'

# What follows knows the output that has no mark of its own: that of releases 1.0 and 1.1, and text saved with `>`.
# A new command need not be added. Its text is then replaced only with --force, if it was saved that way.
_REPORT_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"
# How each command's text opens and closes. A note before or after it breaks the match.
_VERDICT = r"(Supported|Rejected|Identified|Same|Different): |Inconclusive\. |None of the enrolled|The \w+ vote for "
_TEXT_OPENING = re.compile(
    rf".*\n({_VERDICT})|.{{13,}} [ +-]\d\.\d\d  |error: \w+  |(\d+ hands, with|One hand:) "
    r"|Recipe .* on \d+ hands, protocol |The right scribe, out of |.*: recipe .*, made by scribe "
    r"| {21}soft \d\.\d{3}  majority "
)
_TEXT_CLOSING = re.compile(
    r"(from strangers|labels show|within that page|on typicality|distinct hands|hand drifting|of two hands"
    r"|(six|\d+) pages|than from (one|two)|protocol pages|colleagues may|one of the pages"
    r"|(one|different) manuscripts?|(ratio|figure) is given|(references|itself) again"
    r"|as cut, and was not used|fits line [\d, ]+"
    r"|column named label|parts of that page|this one hand|could be one hand|pages of each|that stands alone)\.$"
    r"|(line \d+|\d\.\d+( [+-]|\))?|to \d+|majority \d\.\d{3} ((?! majority ).)*\.\w{3,4}( p\. \d+)?)$"
)


def _damaged_is_not_ours(is_ours: Callable[[Path], bool]) -> Callable[[Path], bool]:
    @wraps(is_ours)
    def judged(file: Path) -> bool:
        try:
            return is_ours(file)
        except (InputError, OSError, ValueError, RuntimeError, csv.Error, zipfile.BadZipFile):
            return False

    return judged


def _are_records(text: str) -> bool:
    """Every record is one of ours, and has no key that the user has added."""
    return all(record(from_record(saved)).keys() >= saved.keys() and "schema" in saved for saved in parse_records(text))


def _is_our_table(text: str) -> bool:
    header, *rows = csv.reader(io.StringIO(text.removeprefix(BOM), newline=""))
    if header[-1:] == [checksums.COLUMN]:
        return checksums.rows_are_unchanged(rows) if rows else header[:-1] in _HEADERS
    # With no checksums, the columns must be exactly ours, and no spreadsheet may have saved it since.
    results = any(header == [name for name in ours if name not in _SINCE_CHECKSUMS] for ours in _HEADERS)
    scores = header[:5] == ["path", "page", *PLACE] and header[-8:] == [*BOX, "text", "label", "pixels", "image"]
    whole = all(len(row) == len(header) and not {"TRUE", "FALSE"} & set(row) for row in rows)
    return (results or scores) and whole and text.removeprefix(BOM) == "".join(map(csv_line, [header, *rows]))


def _is_results_text(text: str) -> bool:
    if text.lstrip().startswith(("[\n", "[]", "[{", "{")):
        return _are_records(text)
    if checksums.has_closing_line(text):
        return checksums.text_is_unchanged(text)
    if _TEXT_OPENING.match(text):
        return bool(_TEXT_CLOSING.search(" ".join(text[-400:].split())))
    return _is_our_table(text)


@_damaged_is_not_ours
def is_results(file: Path) -> bool:
    """Results in any format, scores, or a survey's stints."""
    return _is_results_text(read_text(file, TABLE_BYTES))


@_damaged_is_not_ours
def is_unfinished_results(file: Path) -> bool:
    """As `is_results`, but the last line may have been cut short, as a full disk leaves it."""
    content = file.read_bytes()
    whole, _, rest = content.rpartition(b"\n")
    if not whole:
        return _RECORD_OPENING.encode().startswith(rest[: len(_RECORD_OPENING)]) or is_results(file)
    return _is_results_text(whole.decode() + "\n") or is_results(file)


def _is_our_pdf(file: Path) -> bool:
    import pypdfium2

    with closing(pypdfium2.PdfDocument(file)) as document:
        about = document.get_metadata_dict()
        if not (about["Creator"].startswith("Typst") and describes_a_report(about)):
            return False
        # A viewer that saves highlights or comments adds annotations, or signs as the producer.
        return not about["Producer"] and not any(pypdfium2.raw.FPDFPage_GetAnnotCount(page) for page in document)


@_damaged_is_not_ours
def is_report(file: Path) -> bool:
    if file.suffix.lower() == ".pdf":
        return _is_our_pdf(file)
    text = read_text(file, TABLE_BYTES)
    if checksums.has_closing_line(text):
        return checksums.text_is_unchanged(text, checksums.HTML_COMMENT)
    title = re.search(r"<title>(.*?)</title>", text[:4096], re.DOTALL)
    return bool(title and REPORT_TITLE.fullmatch(title[1]) and _REPORT_POLICY in text and text.endswith("</html>"))


@_damaged_is_not_ours
def is_profile(file: Path) -> bool:
    with zipfile.ZipFile(file) as archive:
        return {"profile.json", "all/letters/names.npy"} <= set(archive.namelist())


@_damaged_is_not_ours
def is_bundle(file: Path) -> bool:
    with zipfile.ZipFile(file) as archive:
        return CHECKSUMS in archive.namelist() and CONTENTS in checked_members(archive, file)


@_damaged_is_not_ours
def is_features(file: Path) -> bool:
    with zipfile.ZipFile(file) as archive:
        return set(archive.namelist()) == {f"{name}.npy" for name in features_file.ARRAYS}
