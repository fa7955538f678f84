"""How a profile lists its references: what each is, and how it fared when it was held out."""

from collections import defaultdict
from dataclasses import replace

import msgspec
import numpy as np

from ..decision.claims import weigh_claims
from ..decision.conventions import CHOSEN
from ..decision.scores import Scores
from ..decision.voting import vote_passages
from ..page import file_name
from ..scoring.training_set import AttributedPage
from .contents import ProfileContents, ReferencePage, StoredPage
from .folds import FoldedPage
from .held_out import HeldOut
from .profile import Profile

_DECIMALS = 4


def _file_name(reference: AttributedPage) -> str:
    """Without its folders, since a profile is shared and they are the scholar's own."""
    return file_name(reference.page.path)


def stored_pages(references: list[AttributedPage]) -> list[StoredPage]:
    """The pages whose ink is kept. A group is kept as a number, since its name may be a path."""
    groups = dict.fromkeys(reference.group for reference in references)
    number_of_group = {group: number for number, group in enumerate(groups)}
    return [
        StoredPage(
            name=_file_name(reference),
            page=reference.page.number,
            hand=reference.hand,
            pixels=reference.page.pixels_sha256,
            label=reference.page.label,
            group=number_of_group[reference.group],
            letter_height=reference.page.letter_height,
            direction=reference.page.script.direction,
            joined=reference.page.script.joined,
        )
        for reference in references
    ]


def unjudged_references(references: list[AttributedPage], folded: list[FoldedPage]) -> list[ReferencePage]:
    """The references with no figures yet. Those take a profile, which needs their folds and labels first."""
    fold_of = {page.reference: page.fold for page in folded}

    def listed(reference: AttributedPage) -> ReferencePage:
        page = reference.unabridged().page
        return ReferencePage(
            name=_file_name(reference),
            page=page.number,
            hand=reference.hand,
            pixels=page.pixels_sha256,
            fold=fold_of.get(reference),
            characters=len(page.characters),
            transcribed=sum(character.letter is not None for character in page.characters),
            votes=[],
            misfits=[],
            log10_lr=None,
            rival_log10_lr=None,
            label=page.label,
        )

    return [listed(reference) for reference in references]


def _judged(listed: ReferencePage, reference: AttributedPage, parts: list[HeldOut], profile: Profile) -> ReferencePage:
    """The `listed` reference with its figures, from the `parts` in which it was held out."""
    if not parts:
        return msgspec.structs.replace(listed, fold=None)
    if len(parts) == 1:
        scores, fold = parts[0].scores, parts[0].folded.fold
    else:
        # A page that was held out in parts is judged by its letters, whose scores join up, and not by its style.
        scores, fold = replace(Scores.concatenated([part.scores for part in parts]), style=None), None
    # References without labels are taken for one manuscript's, as they are in the hands' own trials.
    page = weigh_claims(
        profile.fitted(fold).calibration, scores, profile.contents.recipe.vote, "unknown" if listed.label else "same"
    )
    (ratios,), (misfits,) = page.log10_lr, page.passages.streams["misfit"]
    rival_ratios = np.delete(ratios, listed.hand)
    return msgspec.structs.replace(
        listed,
        fold=fold if parts[0].folded.reference is reference else None,
        votes=vote_passages(scores).soft[0].round(_DECIMALS).tolist(),
        misfits=[] if np.isnan(misfits).any() else misfits.round(_DECIMALS).tolist(),
        log10_lr=float(ratios[listed.hand]),
        rival_log10_lr=float(rival_ratios.max()) if len(rival_ratios) else None,
    )


def with_judged_references(
    profile: Profile, references: list[AttributedPage], held_out: list[HeldOut]
) -> ProfileContents:
    """The profile's contents, with each reference judged without its fold, and a warning of any that does not fit."""
    of_image: dict[tuple[str, int], list[HeldOut]] = defaultdict(list)
    for part in held_out:
        of_image[part.folded.reference.page.pixels_sha256, part.hand].append(part)
    contents, judged = profile.contents, []
    for listed, reference in zip(contents.references, references, strict=True):
        parts = of_image[listed.pixels, listed.hand]
        as_a_whole = [part for part in parts if part.folded.reference is reference]
        judged.append(_judged(listed, reference, as_a_whole or parts, profile))
    misfiled = [
        f"{page.name} does not fit the other pages of {contents.hands[page.hand]}. Check its scribe and its condition."
        for page in judged
        if page.log10_lr is not None and page.log10_lr <= -CHOSEN.decisive and page.fold is not None
    ]
    return msgspec.structs.replace(contents, references=judged, warnings=contents.warnings + misfiled)
