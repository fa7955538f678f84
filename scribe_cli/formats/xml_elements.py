"""What the readers of PAGE and ALTO share: inherited attributes, and places in a reading order."""

import math
from collections.abc import Iterable

from lxml import etree


def tag_name(element: etree._Element) -> str:
    """An element's tag without its namespace, which differs from one version of a schema to the next."""
    return etree.QName(element).localname


def outwards_from(element: etree._Element) -> list[etree._Element]:
    """An element, then each element round it, out to the root."""
    return [element, *element.iterancestors()]


def inherited(outwards: list[etree._Element], attribute: str) -> str:
    """An attribute's value on the first of these elements that gives it one, or "" if none does."""
    return next((value for element in outwards if (value := element.get(attribute))), "")


def reading_ranks(ids_in_order: Iterable[str]) -> dict[str, int]:
    """The place of each ID in a reading order. One that is listed twice keeps its first place."""
    return {name: rank for rank, name in enumerate(dict.fromkeys(ids_in_order))}


def reading_rank(ids: Iterable[str], ranks: dict[str, int]) -> float:
    """The place of the first of these IDs that has one. If none has, it is infinite, and so sorts last."""
    return next((ranks[name] for name in ids if name in ranks), math.inf)
