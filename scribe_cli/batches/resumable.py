"""The two ways in which a job on many pages can be stopped and taken up again."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import islice

from ..formats.sources import Source
from ..results import Failure
from .jobs import Expected, Resumption, Stamped, input_hash, stamped
from .workers import Batch, each_page, guarded


def _stamped_result(work: Callable[[Source], Stamped], source: Source) -> Stamped | Failure:
    made_from = input_hash([source])  # It is taken first, so that a file replaced meanwhile does not pass as read.
    result = guarded(work, source)
    result.input = made_from
    return result


def one_by_one(
    question_hash: str, work: Callable[[Source], Stamped], sources: list[Source], batch: Batch, doing: str
) -> Resumption[Stamped | Failure]:
    """Each page has a result of its own, which `work` gives, and can be done again alone."""

    def results_numbered(numbers: Sequence[int]) -> Iterator[Stamped | Failure]:
        return each_page(partial(_stamped_result, work), [sources[number] for number in numbers], batch, doing)

    return Resumption(
        question_hash=question_hash,
        expected=lambda: (Expected((source.path, source.page), input_hash([source])) for source in sources),
        results_after=lambda done: results_numbered(range(done, len(sources))),
        results_numbered=results_numbered,
    )


def all_together(
    question_hash: str, results: Callable[[], Iterator[Stamped]], sources: list[Source]
) -> Resumption[Stamped]:
    """There is a result for each piece, and a last for them all, which needs them all read again."""

    def expected() -> list[Expected]:
        made_from = input_hash(sources)
        return [*(Expected((source.path, source.page), made_from) for source in sources), Expected(None, made_from)]

    return Resumption(question_hash, expected, lambda done: islice(stamped(results(), input_hash(sources)), done, None))
