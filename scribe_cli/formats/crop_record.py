"""How a page was cut, as JSON in one `UserAttribute` of its PAGE XML."""

from typing import Annotated

import msgspec
import numpy as np
from lxml import etree
from msgspec import Meta

from ..page import Cutting, Straightening, Zone
from ..validation import StrictStruct
from .layout import CropRecord

ATTRIBUTE = "scribe-crop"
_FORMAT = 1

Coordinate = Annotated[float, Meta(gt=-1e7, lt=1e7)]
Length = Annotated[float, Meta(ge=0.5, lt=1e4)]
Tone = Annotated[float, Meta(ge=0, le=512)]
Points = Annotated[list[tuple[Coordinate, Coordinate]], Meta(min_length=2)]


class _Strip(StrictStruct, frozen=True):
    spine: Points
    letter_height: Length = msgspec.field(name="body")
    ground: Tone
    ink: Tone


class _Cutting(StrictStruct, frozen=True):
    turn: Annotated[float, Meta(ge=-360, le=360)]
    region: Points | None
    vertical: bool
    letter_height: Length = msgspec.field(name="body")
    blur: Annotated[float, Meta(ge=0, le=100)]
    strips: Annotated[list[_Strip], Meta(max_length=20_000)]


class _Record(StrictStruct, frozen=True):
    format: int
    source: str
    page: Annotated[int, Meta(ge=1)]
    pixels: str
    letter_height: Length = msgspec.field(name="body")
    joined: bool
    zones: tuple[Zone, ...]
    cuttings: Annotated[list[_Cutting], Meta(max_length=400)]


def encode_crop_record(record: CropRecord) -> str:
    """Numbers keep all their digits: a strip drawn a hundredth of a pixel off is cut a little differently."""
    cuttings = [
        _Cutting(
            float(cutting.turn),
            None if cutting.region is None else cutting.region.tolist(),
            cutting.vertical,
            cutting.letter_height,
            cutting.blur,
            [_Strip(strip.spine.tolist(), strip.letter_height, strip.ground, strip.ink) for strip in cutting.strips],
        )
        for cutting in record.cuttings
    ]
    stored = _Record(
        _FORMAT, record.source, record.page, record.pixels, record.letter_height, record.joined, record.zones, cuttings
    )
    return msgspec.json.encode(stored).decode()


def read_crop_record(page: etree._Element) -> CropRecord | None:
    """None if another program wrote the page, or dropped the record. A damaged record is a ValueError."""
    attribute = page.find(f"{{*}}UserDefined/{{*}}UserAttribute[@name='{ATTRIBUTE}']")
    if attribute is None:
        return None
    try:
        stored = msgspec.json.decode(attribute.get("value", ""), type=_Record)
    except msgspec.MsgspecError as error:
        raise ValueError(f'its UserAttribute "{ATTRIBUTE}" is damaged, and can be deleted ({error})') from error
    cuttings = tuple(
        Cutting(
            cutting.turn,
            None if cutting.region is None else np.array(cutting.region).astype(np.int32),
            cutting.vertical,
            cutting.letter_height,
            cutting.blur,
            tuple(Straightening(np.array(s.spine), s.letter_height, s.ground, s.ink) for s in cutting.strips),
        )
        for cutting in stored.cuttings
    )
    return CropRecord(
        stored.source, stored.page, stored.pixels, stored.letter_height, stored.joined, stored.zones, cuttings
    )
