"""Every number in this package that was chosen, not fitted, with the reason for it.

Ratios are in log10. A *position* is a similarity on the scale where strangers average 0 and the hand's own pages 1.
Only guards against dividing by zero, counts of iterations, and the precision of what is printed stand elsewhere.
"""

from msgspec import Struct


class Conventions(Struct, frozen=True):
    # Verdicts.
    decisive: float = 1.0
    """1, a ratio of 10, either way is a verdict. It is the foot of "moderate" on forensic science's verbal scales."""
    undecided: float = 0.9
    """The most that a ratio keeps when no verdict may be given, so that it still shows which way it leans."""
    fewest_characters: int = 20
    """A passage with fewer gets no verdict. Less was never validated, and one odd letter would decide."""
    fewest_words: int = 4
    """A passage with fewer gets no verdict, since one odd word would decide."""

    smallest_letters: float = 10
    """Pixels. A stroke is then about one and a half pixels wide, and its shape is the camera's as much as the pen's."""
    least_read: float = 0.8
    """With less of its writing read, a page is not supported as a whole: the rest could hold a stint by another."""

    bands: tuple[tuple[float, str], ...] = (
        (0.3, "no support either way"),
        (1, "weak"),
        (2, "moderate"),
        (3, "moderately strong"),
        (float("inf"), "strong"),
    )
    """The words for a log10 ratio below each limit. Under 0.3, a ratio of 2, it is too weak to name a side."""
    interval_errors: float = 1.645
    """Standard errors on either side of a normal estimate, for a range of 90%."""
    vote_floor: float = 0.02
    """Shared out among the hands before the log of a vote is taken, so that a unanimous vote stays finite."""

    fewest_of_a_letter: int = 5
    """A letter that is seen less often is never given as a reason, nor shown as evidence."""
    smallest_shape: float = 0.6
    """In letter heights. Less is a dot or a speck, which is never given as a reason either."""
    least_lean: float = 0.02
    """A letter whose mean probability is nearer than this to even points neither way."""

    # How conditions enter the evidence model. It must be fitted again after any of these is changed.
    distance_unit: float = 0.02
    """About a hand's distance from itself. Below it distances are taken as they are, and above it in logs."""
    page_of_writing: float = 300
    """In letters. With less, the evidence weakens smoothly."""
    line_of_writing: float = 30
    """In letters. With less, the evidence weakens sharply."""
    ample_writing: float = 3000
    """In letters: so much that chance plays no part."""
    ample_height: float = 20
    """In pixels. Lines are read at this height, so more adds nothing."""
    common_novelty: float = 0.2
    """Nine in ten training pages in Latin script are less novel."""
    most_novel: float = 1.5
    """The training pages hardly go further, so the model is not stretched beyond it."""
    personal_between: tuple[float, float] = (0.3, 0.7)
    """The probabilities of a personal hand over which it goes from wholly schooled to wholly personal."""
    foreign_between: tuple[float, float] = (0.3, 0.7)
    """The probabilities of a script other than Latin over which writing goes from familiar to unfamiliar."""
    ordinary_gaps: tuple[tuple[str, float], ...] = (
        ("blur", 0.1),
        ("softness", 0.25),
        ("flatness", 0.1),
        ("wear", 0.05),
    )
    """Nine in ten pairs of sound training pages of one hand differ by less, so only what lies beyond counts."""
    ordinary_blur: float = 1.3
    """Nine in ten sound training pages have less blur."""
    ordinary_flatness: float = 0.25
    """Nine in ten sound training pages have less of their ink at one flat tone."""
    unfamiliar_material: float = 0.25
    """From here on writing takes the bounds that were validated on unfamiliar scripts. It is low, for caution."""

    # Who else might have written it.
    colleague_position: float = 0.5
    """No open set has colleagues of one scriptorium. Knowing only that they lie between 0 and 1, we take the middle.
    In an unfamiliar script they lie where generated colleagues did, if that is nearer."""
    colleague_share: float = 0.5
    """Of the unenrolled rivals of a schooled hand, as many are taken to be colleagues as strangers."""
    colleague_share_elsewhere: float = 0.2
    """Another manuscript is less often from the same scriptorium. At a tenth, writing that a colleague fits just as
    well as the hand would reach a verdict."""
    lookalike_share: float = 0.02
    """The share of colleagues for a personal hand, which no one is trained to match. About so many training
    strangers come near one."""
    enrolled_share: float = 0.5
    """Where rivals are enrolled, "another hand" is as likely to be one of them as not."""
    stranger_reach: float = 0.3
    """The position that one training stranger in a hundred reaches, which is a `score` of 0. A hand whose own
    references lie no higher against each other is not shown to be one hand."""

    # What could not be measured.
    unmeasured_book_spread: float = 0.2
    """Added, in positions, to the spread of a schooled hand in another manuscript. The training pages have one
    personal hand in many documents but no schooled one, and a scribe changes grade and quill from book to book."""
    poorer_photograph: float = 0.12
    """No claim is rejected once unlike photographs cost this share of a hand's likeness to itself, since a poor
    image can only make a hand look less like itself. Chosen to leave most sound pairs of training pages below it."""
    unlike_flatness: float = 0.25
    """No claim is rejected across this gap in flatness, which parts a bilevel scan from a photograph. Training pages
    lose little by it, but real microfilm may lose more."""
    unlike_height: float = 1.4
    """No claim is rejected where small letters are this many times as high on one side. Training pages lose little
    by it, but real thumbnails may lose more."""
    most_blur: float = 1.5
    """No claim is rejected where either side has more blur, as one sound training page in a hundred has."""
    most_softness: float = 1.8
    """No claim is rejected where either side is softer, as one sound training page in a hundred is. Two images that
    are as blurred as each other may still be blurred in unlike ways."""
    mirrored_excess: float = 0.12
    """A page is taken for a mirror image if flipping it raises its similarity by this much. Chance seldom does."""

    # What the shipped model counts as, against the references' own trials.
    prior_pages: float = 2.0
    """Pages, for a hand's mean. Hands differ in steadiness about as much as one hand's pages do, so it is low."""
    prior_pages_of_spread: float = 6.0
    """Pages, for a hand's spread, which a few pages show far less well than a mean."""
    prior_hands: float = 4.0
    """Hands, for the mean of other hands. One enrolled rival is often a colleague, and no sample of hands at large."""
    least_gap: float = 0.25
    """The least distance, in positions, between a hand's mean and its rivals'. It keeps the scale from collapsing."""
    outlier: float = 3.0
    """Spreads beyond which a reference page counts no further, so that one misfiled page does not blunt its hand."""
    prior_lead_spread: float = 0.5
    """The spread of a true claim's lead from page to page, as a share of its mean, before any page is seen."""
    least_lead_spread: float = 0.03
    """Soft votes move by about 0.01 between two photographs of one page, so leads are never steadier than this."""
    page_variance_share: float = 0.5
    """At least this share of the leads' variance is put down to the page, where more text would not lessen it."""
    weight_penalty: float = 0.1
    """A ridge, per line, that shares the say where either the letters or the style alone already names every line."""
    least_letter_weight: float = 0.1
    """In standard units. The letters' vote, which the report shows, always has some say."""

    # Changes of hand.
    fewest_lines: int = 4
    """Fewer lines are an insertion, and not a stint."""
    odd_passage: float = 2.0
    """The ratio against some lines that marks them as another's. Many are tried, so it is beyond a verdict.
    Columns are few, so one is marked if it would be rejected, and falls this far below the best."""
    column_gap: float = 2.5
    """A line that lies more than so many lines' thicknesses from the one before opens a column or block."""
    longest_inner_passage: int = 12
    """Lines. Longer passages that touch neither top nor foot are not tried, to keep the number of trials down."""
    significant_step: float = 2.6
    """Standard errors by which a step must exceed drift: about one in two hundred by chance."""
    named_step: float = 1.645
    """Standard errors for a step between two named hands. That join was not searched for, so one in twenty will do."""
    plain_step: float = 4.5
    """A step of so many standard errors is a change unless the writing across it is `same`. Within the training
    books, pages that were read badly made steps of up to about this, and generated colleagues mostly made larger."""
    new_photograph: float = 0.25
    """A step is put down to the camera once the photographs cost this share of a hand's likeness. It is twice
    `poorer_photograph`, since a new scribe brings new ink, which looks a little like a new camera."""
    lasting_pages: int = 3
    """A significant step with this many pages on both sides is a change unless the writing across it is `same`,
    since a badly read page seldom has company."""
    proposed_join: float = 0.5
    """Neighbouring pages with this ratio against one hand are weighed again, with more pages on either side. One
    pair in thirty within a training book reaches it, and nearly all between two books."""
    step_slack: float = 0.1
    """In log distance. A new pen or sheet makes a step of about this much within one hand."""
    step_windows: tuple[int, ...] = (1, 2, 4, 10)
    """Pages on each side of a join. Narrow windows find a brief stint, and wide ones a faint change."""
    sustained_pages: int = 6
    """With so many pages on both sides, a step above drift is a change even if no single page shows two hands.
    It is also the fewest pages of a hand for the placebo control, which needs three in each half."""
    pooled_pages: int = 4
    """The pages on each side of a join, or from a stint, that `decide` is shown together. More would add drift."""
    page_top_preference: float = 4
    """Hands mostly change with the page, so a line within one must do better by this many lines' scatter."""
    parted_page: float = 2
    """A page is tried in two parts if they lie this many times as far apart as neighbouring pages do."""
    insertion_distance: float = 4
    """An insertion is this many times as far from its page as neighbouring pages are from each other."""
    insertion_errors: float = 4
    """Standard errors by which it must exceed that distance. Every line of every page is tried, so they are many."""
    beyond_drift: float = 8
    """Hands that lie this many times as far apart as their own halves are distinct without a test of their join."""
    least_drift: float = 0.002
    """About the sampling error of the distance between two halves, below which drift cannot be measured."""

    # Sorting pages into hands, and auditing an attribution.
    joining_ratio: float = 0.1
    """The mean ratio for one hand above which two clusters may be joined. It leaves a little room for chance."""
    unfamiliar_joining_ratio: float = 0.25
    """That ratio in an unfamiliar script, where all hands look more alike. It kept 98% of pages with their own hand
    when the training books were turned about to stand for such scripts, even with few pages of each."""
    joining_score: float = 0.6
    """The mean `score` that they must pass too. Below it, personal training hands that look alike were joined."""
    confused_share: float = 1 / 3
    """Two hands are not told apart if this share of their pages goes with the wrong one. Chance would give half."""
    misfiled_lead: float = 0.5
    """A page is plainly misfiled if another hand leads by this share of what it does on its own pages."""

    # The drift of one hand, in the log of the letter-by-letter distance, before the pages show their own.
    neighbour_distance: float = 0.04
    """The usual distance between neighbouring pages."""
    page_spread: float = 0.33
    """The usual spread of the log of the distance between neighbouring pages."""
    page_spreads: tuple[float, float] = (0.25, 0.4)
    """The range within which the pages may change `page_spread`."""
    drift_slope: float = 0.1
    """The usual slope of the log distance on the log of the number of pages between two."""
    steepest_drift: float = 0.35
    """The steepest slope that is allowed. Without it a sequence of many hands would be taken for one that drifts."""
    highest_drift: float = 0.4
    """The most by which the log distance may exceed the usual, so that many hands are not taken for one either."""
    prior_pairs: float = 6
    """The pairs of pages that the usual drift counts as, which is what four pages have."""
    negligible_distance: float = 0.6
    """However steady a hand is, a distance under this share of the usual is not a step."""
    calmest_sides: float = -0.15
    """In logs. Pages that happen to be more alike than this on each side do not make a step of their join."""
    sampling_noise: float = 0.008
    """The variance of the distance from chance alone, times the number of characters."""
    few_characters: float = 60
    """With fewer characters than this the variance grows faster still, as few letters recur."""
    full_page: int = 300
    """Characters from which a page counts in full."""
    most_embedding_noise: float = 0.75
    """The most of a mean embedding's squared length that is put down to chance. A few words can seem all chance."""


CHOSEN = Conventions()
