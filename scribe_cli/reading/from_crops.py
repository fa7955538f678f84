"""What has been done to a page of a crop folder since `crop` wrote it, and what follows for reading it.

The user may correct a page in three places: its crops and their rows, its XML, or a sidecar beside its image. The
folder's ledger has a checksum of each as `crop` left it.
"""

from dataclasses import replace

from ..choices import ReadingOptions
from ..errors import InputError
from ..formats import sidecars
from ..formats.crops import CroppedPage
from ..formats.files import file_sha256
from ..formats.ledger import PageLedger
from ..formats.sources import Source


def options_for_corrected_xml(cropped: CroppedPage, reading: ReadingOptions) -> ReadingOptions:
    """The options that cut a page again by its corrected XML, in the zone that was cropped before.

    Raises InputError if the crops or their rows were edited too, because cutting again would lose those edits.
    """
    ledger = cropped.ledger()
    if ledger is None:
        return reading
    if _crops_were_edited(cropped, ledger):
        raise InputError(
            f"Both {cropped.xml} and its crops or their rows have been edited, so neither can be followed. "
            "Make all the corrections in the XML, and give it to scribe crop with --force.",
            "bad_layout",
        )
    return replace(reading, zone=ledger.zone)


def _crops_were_edited(cropped: CroppedPage, ledger: PageLedger) -> bool:
    """Whether a row or a crop was changed. Deleting one does not count, because a deletion outlasts a new cut."""
    no_row_deleted = len(cropped.rows()) == len(ledger.boxes)
    if no_row_deleted and cropped.rows_checksum() != ledger.rows:
        return True
    return not all(ledger.vouches_for(cropped.root, row["crop"]) for row in cropped.kept_rows())


def warnings_of_later_corrections(source: Source, cropped: CroppedPage) -> list[str]:
    """A warning if corrections have been put beside the image, or changed there, since these crops were made."""
    ledger = cropped.ledger() or PageLedger(pages=source.page)
    corrections = sidecars.corrections_file(source.file, source.page, ledger.pages)
    hashes_followed = [ledger.corrections]
    if source.layout:
        hashes_followed.append(file_sha256(source.layout))
    if corrections is None or file_sha256(corrections) in hashes_followed:
        return []
    return [f"{corrections.name} was not used: these crops were made without it. Run scribe crop on the image again."]
