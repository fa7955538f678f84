"""Every number in this package that was chosen, not fitted, with the reason for it.

Ratios are in log10. A *position* is a similarity on the scale where strangers average 0 and the hand's own pages 1.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conventions:
    # Verdicts.
    decisive: float = 1.0
    """A ratio of 10 either way is a verdict. It is the foot of "moderate" on forensic science's verbal scales."""
    undecided: float = 0.9
    """The most that a ratio keeps when no verdict may be given, so that it still shows which way it leans."""
    fewest_characters: int = 20
    fewest_words: int = 4
    """Less than this was never validated, and one odd letter or word would decide."""

    # Who else might have written it.
    colleague_position: float = 0.5
    """No open set has colleagues of one scriptorium. Knowing only that they lie between 0 and 1, we take the middle.
    In an unfamiliar script their position is fitted instead, to generated colleagues."""
    colleague_share: float = 0.5
    """Of the unenrolled rivals of a schooled hand, as many are taken to be colleagues as strangers."""
    colleague_share_elsewhere: float = 0.1
    """Another manuscript is seldom from the same scriptorium."""
    lookalike_share: float = 0.02
    """The same for a personal hand, which no one is trained to match. About so many training strangers come near."""
    enrolled_share: float = 0.5
    """Where rivals are enrolled, "another hand" is as likely to be one of them as not."""
    stranger_reach: float = 0.3
    """The position that one training stranger in a hundred reaches, which is a `score` of 0."""

    # What could not be measured.
    unmeasured_book_spread: float = 0.2
    """Added, in positions, to the spread of a schooled hand in another manuscript. The training pages have one
    personal hand in many documents but no schooled one, and a scribe changes grade and quill from book to book."""
    poorer_photograph: float = 0.12
    """No claim is rejected once unlike photographs cost this share of a hand's likeness to itself, since a poor
    image can only make a hand look less like itself. Chosen to leave most sound pairs of training pages below it."""
    mirrored_excess: float = 0.12
    """A page is taken for a mirror image if flipping it raises its similarity by this much. Chance seldom does."""

    # What the shipped model counts as, against the references' own trials.
    prior_pages: float = 2.0
    """For a hand's mean. Hands differ in steadiness about as much as one hand's pages do, so it yields quickly."""
    prior_pages_of_spread: float = 6.0
    """For its spread, which a few pages show far less well than a mean."""
    prior_hands: float = 4.0
    """For the mean of other hands. One enrolled rival is often a colleague, and no sample of hands at large."""
    least_gap: float = 0.25
    """However poorly the references agree, a hand is taken to be this much likelier its own than a stranger's."""
    outlier: float = 3.0
    """Spreads beyond which a reference page counts no further, so that one misfiled page does not blunt its hand."""
    prior_margin_spread: float = 0.5
    """The spread of a true claim's margin from page to page, as a share of its mean, before any page is seen."""

    # Changes of hand.
    fewest_lines: int = 4
    """A shorter run of lines is an insertion, and not a stint."""
    odd_run: float = 2.0
    """The ratio against a run of lines that marks it as another's. Many runs are tried, so it is beyond a verdict."""
    longest_inner_run: int = 12
    """Lines. Longer runs that touch neither top nor foot are not tried, which keeps the number of trials down."""
    significant_step: float = 2.6
    """Standard errors by which a step must exceed drift: about one in two hundred by chance."""
    step_slack: float = 0.1
    """In log distance. A new pen or sheet makes a step of about this much within one hand."""
    step_windows: tuple[int, ...] = (1, 2, 4, 10)
    """Pages on each side of a join. Narrow windows find a brief stint, and wide ones a faint change."""
    page_spread: float = 0.33
    """The spread of the log distance between neighbouring pages of one hand, before the pages show their own."""
    neighbour_distance: float = 0.04
    """The letter-by-letter distance between neighbouring pages of one hand, likewise."""
    sampling_noise: float = 0.008
    """The variance of that distance from chance alone, times the number of characters."""
    sustained_pages: int = 6
    """With so many pages on both sides, a step above drift is a change even if no single page shows two hands.
    It is also the fewest pages of a hand for the placebo control, which needs three in each half."""
    full_page: int = 300
    """Characters from which a page counts in full."""


CHOSEN = Conventions()
