"""`audit`: whether an attribution holds.

1. The hands are enrolled, and each page is judged by the fit that lacks its fold.
2. Pages that plainly go with another hand are set aside, since they would blur both, and step 1 is done again.
3. Each two hands are tested for being distinct, and each page is given its status.

With a control column, all this is done within each section by itself.
"""

from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from statistics import median

import numpy as np

from ..batches.collection import origin_of
from ..batches.workers import Batch
from ..choices import ReadingOptions, Setting
from ..decision import reasons
from ..decision.claims import weigh_claims
from ..decision.conventions import CHOSEN
from ..decision.mixed_pages import odd_parts
from ..decision.verdicts import as_printed
from ..formats.manifest import Reference
from ..profiles.enrolment import enrol
from ..profiles.profile import Profile
from ..profiles.references import BADLY_READ, hand_names, read_references
from ..results import Audit, AuditedPage, AuditStatus, Control, Division, Failure
from ..scoring.recipes import Recipe
from ..scoring.training_set import AttributedPage, TrainingOptions

_DECIMALS = 3
_ALONE = "It is the only page of its hand, so there is nothing to hold it against."


@dataclass(frozen=True, eq=False)
class _Judged:
    """A page against every hand, by a fit that never saw it. `leads` and `log10_lrs` have a value for each hand.

    `hindrance` says why its image or its amount of writing allows no verdict, and `poor_photograph` why it cannot be
    rejected. `in_two_hands` names the lines that do not fit the rest. Each is None where that is not so.
    """

    hand: int
    leads: np.ndarray
    log10_lrs: np.ndarray
    is_alone: bool
    hindrance: str | None
    poor_photograph: str | None
    in_two_hands: str | None

    @property
    def nearest(self) -> int:
        return int(self.leads.argmax())

    @property
    def is_tested(self) -> bool:
        return not self.is_alone and self.hindrance is None


def _judge(profile: Profile, reference: AttributedPage, setting: Setting) -> _Judged:
    scores = profile.score([reference.features])
    calibration, hand = profile.fitted_for(scores.copy_of).calibration, reference.hand
    # Pages without labels are taken for one manuscript's, as they are at enrolment.
    setting = "same" if setting == "unknown" and scores.label is None else setting
    claims = weigh_claims(calibration, scores, profile.contents.recipe.vote, setting)
    (leads,), (log10_lrs,) = claims.lead, claims.log10_lr
    listed, trial = profile.reference(scores.copy_of), (0, hand)
    hindrance = reasons.of_writing_itself(claims.decision, trial)
    odd = [] if hindrance else odd_parts(calibration, scores, hand, supported=log10_lrs[hand] >= CHOSEN.decisive)
    return _Judged(
        hand=hand,
        leads=leads,
        log10_lrs=log10_lrs,
        is_alone=listed is not None and listed.fold is None,
        hindrance=hindrance,
        poor_photograph=reasons.of_photographs(claims.decision, trial, enrolled=True),
        in_two_hands=reasons.of_odd_parts(calibration.hands[hand], odd, ()) if odd else None,
    )


def _are_confused(judged: list[_Judged], one: int, other: int) -> bool:
    """Whether so many pages of two hands go with the wrong one of them that their division shows nothing."""
    wrong = [
        page.leads[page.hand] <= page.leads[one + other - page.hand]
        for page in judged
        if page.hand in (one, other) and page.is_tested
    ]
    return bool(wrong) and sum(wrong) >= CHOSEN.confused_share * len(wrong)


def _plainly_misfiled(judged: list[_Judged]) -> set[int]:
    """The numbers of the pages that go with another hand nearly as clearly as its own pages do.

    Setting aside those that only lean to it would open a gap where one hand merely drifts.
    """
    leads_of_hand = defaultdict(list)
    for page in judged:
        if page.is_tested:
            leads_of_hand[page.hand].append(page.leads[page.hand])
    usual_lead = {hand: max(median(leads), 0) for hand, leads in leads_of_hand.items()}
    misfiled = {
        number
        for number, page in enumerate(judged)
        if page.is_tested
        and page.nearest != page.hand
        and -page.leads[page.hand] > CHOSEN.misfiled_lead * usual_lead.get(page.nearest, np.inf)
        and not _are_confused(judged, page.hand, page.nearest)
    }
    # A hand must keep two pages, so that each can be held against the other.
    kept = np.bincount(
        [page.hand for number, page in enumerate(judged) if number not in misfiled], minlength=len(judged)
    )
    return {number for number in misfiled if kept[judged[number].hand] >= 2}


def _rule_each_other_out(judged: list[_Judged], one: int, other: int) -> bool:
    rejected = [
        page.log10_lrs[one + other - page.hand] <= -CHOSEN.decisive
        for page in judged
        if page.hand in (one, other) and page.is_tested
    ]
    return 2 * sum(rejected) > len(rejected)


def _division(judged: list[_Judged], hands: tuple[str, ...], one: int, other: int, control: Control | None) -> Division:
    names = hands[one], hands[other]
    if _are_confused(judged, one, other):
        return Division(names, False, "mixed", "Their pages go with each other too often to show two hands.")
    if control and control.distinct:
        return Division(names, True, "drift", "They differ by more than the early and late pages of each do.")
    if control:
        return Division(names, False, "drift", "They differ no more than one hand may from early pages to late.")
    if _rule_each_other_out(judged, one, other):
        return Division(names, True, "pages", "Most pages of each are rejected as the other's.")
    if not {one, other} <= {page.hand for page in judged if page.is_tested}:
        return Division(names, False, "none", "A hand needs two pages or more, so that each can be tried on the rest.")
    return Division(
        names,
        False,
        "pages",
        f"It takes {CHOSEN.sustained_pages} pages of each to tell so small a difference from gradual change.",
    )


def _status(page: _Judged, hands: tuple[str, ...], may_be_one: set[frozenset[str]]) -> tuple[AuditStatus, str | None]:
    """A page's status, and the reason for any but "fits". No page is doubted between two hands that `may_be_one`."""
    name, nearest = hands[page.hand], hands[page.nearest]
    if page.hindrance:
        return "unreadable", page.hindrance
    if page.is_alone:
        return "doubtful", _ALONE
    fits_none = f"It does not fit {name}, nor any other of these hands."
    if page.nearest != page.hand and frozenset((name, nearest)) not in may_be_one:
        if page.poor_photograph and page.log10_lrs[page.nearest] <= 0:
            return "unreadable", page.poor_photograph
        if page.log10_lrs[page.nearest] <= -CHOSEN.decisive:
            return "doubtful", fits_none
        return "doubtful", f"It is more like the pages of {nearest} than those of {name}."
    if page.in_two_hands:
        return "doubtful", page.in_two_hands
    if page.log10_lrs[page.hand] <= -CHOSEN.decisive:
        return "doubtful", fits_none
    return "fits", None


@dataclass(frozen=True)
class Auditor:
    recipe: Recipe
    reading: ReadingOptions
    setting: Setting
    options: TrainingOptions
    batch: Batch

    def _judge_all(self, pages: list[AttributedPage], hands: tuple[str, ...]) -> tuple[list[_Judged], list[Control]]:
        """Steps 1 and 2."""

        def judged_without(set_aside: set[int]) -> tuple[list[_Judged], list[Control]]:
            kept = [page for number, page in enumerate(pages) if number not in set_aside]
            profile = enrol(self.recipe, kept, hands, self.options)
            return [_judge(profile, page, self.setting) for page in pages], profile.fitted().calibration.controls

        judged, controls = judged_without(set())
        misfiled = _plainly_misfiled(judged)
        return judged_without(misfiled) if misfiled else (judged, controls)

    def _listed(
        self, reference: Reference, status: AuditStatus, reason: str | None, pixels_sha256: str | None
    ) -> AuditedPage:
        source = reference.source
        return AuditedPage(
            path=source.path,
            page=source.page,
            label=source.label,
            scribe=reference.scribe,
            status=status,
            nearest=None,
            reason=reason,
            section=reference.section,
            origin=origin_of(source, pixels_sha256),
        )

    def _audit_section(self, references: list[Reference], audit: Audit) -> dict[Reference, AuditedPage]:
        """Add a section's divisions, errors and warnings to the `audit`, and return its pages."""
        read = read_references(references, self.recipe, self.reading, self.batch)
        audit.warnings += read.warnings
        audited = {}
        for number, (failure, _) in zip(read.failed_rows, read.failed, strict=True):
            reason = failure.error.message if failure.error.code == BADLY_READ else None
            audited[references[number]] = self._listed(
                references[number], "unreadable", reason or _cause(failure), None
            )
            if reason is None:
                audit.errors.append(failure)
        if not read.labelled:
            return audited

        usable = [references[number] for number in read.rows]
        hands = hand_names(usable)
        pages = [replace(page, hand=hands.index(read.hands[page.hand])) for page in read.labelled]
        judged, controls = self._judge_all(pages, hands)
        control_of = {frozenset(control.hands): control for control in controls}
        divisions = [
            _division(judged, hands, one, other, control_of.get(frozenset((hands[one], hands[other]))))
            for one, other in combinations(range(len(hands)), 2)
        ]
        may_be_one = {frozenset(pair.hands) for pair in divisions if not pair.distinct and pair.test != "pages"}
        for division in divisions:
            division.section = references[0].section
        audit.pairs += divisions

        misfiled = _plainly_misfiled(judged)
        for number, (reference, page, verdicts) in enumerate(zip(usable, pages, judged, strict=True)):
            # A page that plainly goes with the other hand is doubted even if the two may be one that drifts.
            status, reason = _status(verdicts, hands, set() if number in misfiled else may_be_one)
            listed = self._listed(reference, status, reason, page.page.pixels_sha256)
            if verdicts.is_tested:
                listed.nearest = hands[verdicts.nearest]
                listed.score = round(float(verdicts.leads[verdicts.hand]), _DECIMALS)
                listed.log10_lr = 0.0 if verdicts.in_two_hands else float(as_printed(verdicts.log10_lrs[verdicts.hand]))
            audited[reference] = listed
        return audited

    def audit(self, references: list[Reference], control: str | None) -> Audit:
        """`control` is the name of the column that gave the references their sections."""
        audit = Audit(pages=[], pairs=[], errors=[], control=control, writing=self.reading)
        sections = defaultdict(list)
        for reference in references:
            sections[reference.section].append(reference)
        audited: dict[Reference, AuditedPage] = {}
        for section in sections.values():
            audited |= self._audit_section(section, audit)
        audit.pages = [audited[reference] for reference in dict.fromkeys(references) if reference in audited]

        compared = {frozenset(division.hands) for division in audit.pairs}
        never_met = f"They have no usable pages in the same {control}." if control else "One has no usable page."
        for names in combinations(hand_names(references), 2):
            if frozenset(names) not in compared:
                audit.pairs.append(Division(names, False, "none", never_met))
        return audit


def _cause(failure: Failure) -> str:
    """The error's own message names folders, and stands among the errors."""
    return "No writing was found on it." if failure.error.code == "no_writing" else "Its file could not be used."
