"""A `CropRecord`, which says how a page was cut, as JSON in one `UserAttribute` of its PAGE XML.

The private classes are the stored forms of `Straightening`, `Cutting` and `CropRecord`, whose attributes they share.
The letter height is stored under the key `body`. The bounds on the numbers turn a damaged one into a plain error
before any strip is drawn from it.
"""

from typing import Annotated

import msgspec
import numpy as np
from lxml import etree
from msgspec import Meta

from ..page import Cutting, Straightening, Zone
from ..validation import StrictStruct
from .layout import LARGEST_COORDINATE, CropRecord

ATTRIBUTE = "scribe-crop"
MOST_CUTTINGS = 400
_FORMAT = 1

Coordinate = Annotated[float, Meta(gt=-LARGEST_COORDINATE, lt=LARGEST_COORDINATE)]
LetterHeight = Annotated[float, Meta(ge=0.5, lt=1e4)]
Darkness = Annotated[float, Meta(ge=0, le=512)]
Points = Annotated[list[tuple[Coordinate, Coordinate]], Meta(min_length=2)]


class _StoredStraightening(StrictStruct, frozen=True):
    spine: Points
    letter_height: LetterHeight = msgspec.field(name="body")
    ground: Darkness
    ink: Darkness


class _StoredCutting(StrictStruct, frozen=True):
    turn: Annotated[float, Meta(ge=-360, le=360)]
    region: Points | None
    vertical: bool
    letter_height: LetterHeight = msgspec.field(name="body")
    blur: Annotated[float, Meta(ge=0, le=100)]
    strips: Annotated[list[_StoredStraightening], Meta(max_length=20_000)]


class _StoredRecord(StrictStruct, frozen=True):
    format: int
    source: str
    page: Annotated[int, Meta(ge=1)]
    pixels: str
    letter_height: LetterHeight = msgspec.field(name="body")
    joined: bool
    zones: tuple[Zone, ...]
    cuttings: Annotated[list[_StoredCutting], Meta(max_length=MOST_CUTTINGS)]


def encode_crop_record(record: CropRecord) -> str:
    """The record as JSON. Numbers keep all their digits: a strip drawn a hundredth of a pixel off is cut otherwise."""
    stored = _StoredRecord(
        format=_FORMAT,
        source=record.source,
        page=record.page,
        pixels=record.pixels,
        letter_height=record.letter_height,
        joined=record.joined,
        zones=record.zones,
        cuttings=[_stored_cutting(cutting) for cutting in record.cuttings],
    )
    return msgspec.json.encode(stored).decode()


def read_crop_record(page: etree._Element) -> CropRecord | None:
    """The record in a `Page` element. None if another program wrote the page, or dropped the record.

    Raises ValueError if the record is damaged.
    """
    attribute = page.find(f"{{*}}UserDefined/{{*}}UserAttribute[@name='{ATTRIBUTE}']")
    if attribute is None:
        return None
    try:
        stored = msgspec.json.decode(attribute.get("value", ""), type=_StoredRecord)
    except msgspec.MsgspecError as error:
        raise ValueError(f'its UserAttribute "{ATTRIBUTE}" is damaged, and can be deleted ({error})') from error
    return CropRecord(
        source=stored.source,
        page=stored.page,
        pixels=stored.pixels,
        letter_height=stored.letter_height,
        joined=stored.joined,
        zones=stored.zones,
        cuttings=tuple(_restored_cutting(cutting) for cutting in stored.cuttings),
    )


def _stored_cutting(cutting: Cutting) -> _StoredCutting:
    return _StoredCutting(
        turn=float(cutting.turn),
        region=None if cutting.region is None else cutting.region.tolist(),
        vertical=cutting.vertical,
        letter_height=cutting.letter_height,
        blur=cutting.blur,
        strips=[
            _StoredStraightening(strip.spine.tolist(), strip.letter_height, strip.ground, strip.ink)
            for strip in cutting.strips
        ],
    )


def _restored_cutting(stored: _StoredCutting) -> Cutting:
    return Cutting(
        turn=stored.turn,
        region=None if stored.region is None else np.array(stored.region).astype(np.int32),
        vertical=stored.vertical,
        letter_height=stored.letter_height,
        blur=stored.blur,
        strips=tuple(
            Straightening(np.array(strip.spine), strip.letter_height, strip.ground, strip.ink)
            for strip in stored.strips
        ),
    )
