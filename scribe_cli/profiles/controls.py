"""The placebo control on a set of references."""

from collections import Counter, defaultdict

from ..decision.distances import DepartureSums
from ..decision.placebo import FEWEST_PAGES, placebo_controls
from ..results import Control
from ..scoring.features import as_float32
from ..scoring.letter_model import LetterModel
from ..scoring.training_set import AttributedPage


def controls_of(model: LetterModel, references: list[AttributedPage], hands: tuple[str, ...]) -> list[Control]:
    """A control for each pair of `hands` with enough groups of pages, in the model's letter classes."""
    groups = {(reference.hand, reference.group) for reference in references if reference.hand < len(hands)}
    group_counts = Counter(hand for hand, _ in groups)
    tested = {hand for hand, count in group_counts.items() if count >= FEWEST_PAGES}
    if len(tested) < 2:
        return []
    typicality = model.typicality
    common_forms = typicality.common_forms()
    is_judged = typicality.counts.sum(1) > 0
    pages: dict[str, list[DepartureSums]] = defaultdict(list)
    for reference in references:
        if reference.hand in tested:
            standard = as_float32(reference.unabridged().standard)
            letter_classes = model.recogniser.letter_classes(standard)
            departures = standard @ typicality.whitening - common_forms[letter_classes]
            rows = is_judged[letter_classes]
            sums = DepartureSums.of(departures[rows], letter_classes[rows], len(common_forms))
            pages[hands[reference.hand]].append(sums)
    return placebo_controls({name: DepartureSums.stack(sums) for name, sums in pages.items()})
