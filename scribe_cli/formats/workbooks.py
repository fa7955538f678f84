"""The sheets of an Excel workbook, as text."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError
from ..limits import MEGABYTE, WORKBOOK_BYTES, read_limited

SUFFIXES = (".xlsx", ".xlsm")


def _text(value: object) -> str:
    """A cell's value as text. A workbook holds every number as a float, but a scribe typed as 2 is "2", not "2.0"."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def visible_sheets(file: Path) -> Iterator[tuple[str, list[list[str]]]]:
    """Each visible sheet's name and its rows, from the first, as text. A formula gives its value."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    content = read_limited(file, WORKBOOK_BYTES)
    try:
        unpacked_bytes = sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked_bytes > WORKBOOK_BYTES:
            raise InputError(
                f"{file} unpacks to more than {WORKBOOK_BYTES // MEGABYTE} MB. Save it as CSV.", "too_large"
            )
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for metadata in workbook.sheets_metadata:
            if metadata.visible == SheetVisibleEnum.Visible and metadata.typ == SheetTypeEnum.WorkSheet:
                sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=True)
                rows = [list(map(_text, row)) for row in sheet.to_python(skip_empty_area=False)]
                # Cells merged down a column, as a scribe's name over his pages, hold for each of their rows.
                for (top, left), (bottom, _) in sheet.merged_cell_ranges:
                    for row in rows[top + 1 : bottom + 1]:
                        row[left : left + 1] = rows[top][left : left + 1]
                yield metadata.name, rows
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{file} cannot be opened as a workbook. Save it again from Excel as .xlsx, with no password.", "bad_table"
        ) from error
