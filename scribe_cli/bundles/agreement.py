"""Whether two runs of one question found the same. Computers round differently, so figures may differ a little."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..reports import wording
from ..results import Comparison, Description, Failure, Identification, Point, Result, Survey, Verification

_RATIO_TOLERANCE = 0.05
"""In log10, which is an eighth of the ratio."""
_VOTE_TOLERANCE = 0.01
_MEASUREMENT_TOLERANCE = 0.02


class _Finding(NamedTuple):
    what: str
    value: str | float
    tolerance: float = 0


def _of_survey(result: Survey) -> Iterator[_Finding]:
    number_of = {(page.path, page.page): number for number, page in enumerate(result.pages, 1)}
    yield _Finding("number of hands", result.hands)
    stints = (
        f"hand {s.hand} from page {number_of.get((s.start.path, s.start.page))}, line {s.start.line}"
        for s in result.stints
    )
    yield _Finding("stints", "; ".join(stints))


def _of_description(result: Description) -> Iterator[_Finding]:
    yield _Finding(
        "differences", "; ".join(sorted(f"{each.letter or ''} {each.trait}".strip() for each in result.differences))
    )
    for portrait in result.portraits:
        for measured in portrait.measurements:
            tolerance = 1 if measured.unit == "degrees" else _MEASUREMENT_TOLERANCE
            yield _Finding(f"{measured.trait} of {portrait.hand}", measured.value, tolerance)


def _findings(result: Result) -> Iterator[_Finding]:
    """What a scholar would cite of a result."""
    if isinstance(result, Verification):
        yield _Finding("claim", result.claim)
        yield _Finding("verdict", result.verdict or "none")
        yield _Finding("log10 ratio", result.log10_lr or 0, _RATIO_TOLERANCE)
        for vote in ("soft", "majority", "weighted"):
            yield _Finding(f"{vote} vote", getattr(result, vote), _VOTE_TOLERANCE)
    elif isinstance(result, Identification):
        found = "none of these hands" if result.status == "none" else f"{result.status} {result.best or ''}".strip()
        yield _Finding("verdict", found)
        for hand in result.ranking:
            yield _Finding(f"verdict on {hand.scribe}", hand.verdict)
            yield _Finding(f"log10 ratio for {hand.scribe}", hand.log10_lr, _RATIO_TOLERANCE)
            yield _Finding(f"soft vote for {hand.scribe}", hand.soft, _VOTE_TOLERANCE)
    elif isinstance(result, Comparison):
        yield _Finding("verdict", result.verdict)
        yield _Finding("log10 ratio", result.log10_lr, _RATIO_TOLERANCE)
        yield _Finding("likeness", result.score, _RATIO_TOLERANCE)
    elif isinstance(result, Survey):
        yield from _of_survey(result)
    elif isinstance(result, Description):
        yield from _of_description(result)
    elif isinstance(result, Failure):
        yield _Finding("verdict", f"none, since the page could not be used ({result.error.code})")


def _subject(result: Result) -> str:
    if isinstance(result, Verification | Identification):
        return wording.subject(result)
    if isinstance(result, Comparison):
        return f"{wording.page_name(result.a, result.a_page)} and {wording.page_name(result.b, result.b_page)}"
    return " and ".join(result.hands) if isinstance(result, Description) else "the pages"


def _agree(then: _Finding | None, now: _Finding | None) -> bool:
    if then is None or now is None:
        return False
    if isinstance(then.value, str) or isinstance(now.value, str):
        return then.value == now.value
    return abs(then.value - now.value) <= now.tolerance


def points_of(bundled: Sequence[Result], again: Sequence[Result]) -> list[Point]:
    """Each finding of the `bundled` results, beside what was found `again`."""
    if len(bundled) != len(again):
        return [Point("the run", "number of results", len(bundled), len(again), agrees=False)]
    points = []
    for earlier, later in zip(bundled, again, strict=True):
        then, now = ({finding.what: finding for finding in _findings(result)} for result in (earlier, later))
        for what in then | now:
            both = then.get(what), now.get(what)
            old, new = (finding.value if finding else None for finding in both)
            points.append(Point(_subject(earlier), what, old, new, _agree(*both)))
    return points
