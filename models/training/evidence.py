"""Fit the evidence model to the training trials, and print how it does on them.

python -m models.training.evidence FOLDER

FOLDER is what `pages`, `style` and `letters` wrote. Delete its `trials.npy` after any of those is run again.
"""

import sys
from pathlib import Path

import msgspec
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from scribe_cli.decision.evidence_model import Bounds, EvidenceModel, StreamModel
from scribe_cli.decision.experience import SETTINGS
from scribe_cli.decision.trials import PHOTOGRAPH_REGRESSORS, Stream, Trials, on_model_scale, regressors
from scribe_cli.decision.verdicts import Decision, decide
from scribe_cli.evaluation.metrics import cllr, empirical_bounds, equal_error_rate
from scribe_cli.shipped import model_hash

from .pages import AS_FOUND
from .style import PERSONAL_SETS
from .trials import trial_table

MODELS = ("cutter.onnx", "encoder.onnx", "background.npz", "style.npz")
# In these sets a "hand" is a volume or a folder, and some of its pages are by other writers.
MIXED_SETS = ("books", "cursive", "wills")
_RIDGE = 1e-3
_SCALE = np.sqrt(3) / np.pi  # of a logistic distribution whose standard deviation is 1


def weights_of(table: np.ndarray) -> np.ndarray:
    """Each kind of trial sums to 1. A hand counts as the root of its trials, and generated writing for less."""
    weights = np.zeros(len(table))
    for kind in (table["same_hand"], ~table["same_hand"]):
        _, hand, counts = np.unique(table["hand"][kind], return_inverse=True, return_counts=True)
        each = counts[hand] ** -0.5 * np.where(table["set"][kind] == "generated", 0.3, 1)
        # The one writer who is known in many documents is all that shows a hand between them.
        each *= np.where(table["set"][kind] == "autographs", 4, 1)
        weights[kind] = each / each.sum()
    return weights


def _log_density(values: np.ndarray, mean: np.ndarray, log_spread: np.ndarray) -> tuple[np.ndarray, ...]:
    """The log of a logistic density, and its derivatives by the mean and by the log of the spread."""
    scale = _SCALE * np.exp(log_spread)
    z = (values - mean) / scale
    slope = np.tanh(z / 2)
    return -np.abs(z) - 2 * np.log1p(np.exp(-np.abs(z))) - np.log(scale), slope / scale, slope * z - 1


def fit_stream(stream: Stream, table: np.ndarray) -> tuple[StreamModel, np.ndarray]:
    """By maximum likelihood. Also each trial's probability of being labelled rightly, for `table`'s rows.

    A same-hand trial of a mixed set is a stranger's with a probability that is fitted for each such set.
    """
    usable = ~np.isnan(table[stream]) & (table["same_hand"] | ~table["same_document"])  # no colleagues: see CHOSEN
    rows = table[usable]
    columns = regressors(rows["questioned"], rows["reference"])
    columns["other_manuscript"] = (~rows["same_document"]).astype(float)
    names, x = list(columns), np.array(list(columns.values())).T
    y, same, weights = on_model_scale(stream, rows[stream]), rows["same_hand"], weights_of(rows)
    mixed = np.array([rows["set"] == name for name in MIXED_SETS], float).T

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        stranger_mean, log_gap, log_same, log_stranger = flat[: 4 * len(names)].reshape(4, -1) @ x.T
        mislabelled = mixed @ expit(flat[4 * len(names) :])
        own, own_by_mean, own_by_spread = _log_density(y, stranger_mean + np.exp(log_gap), log_same)
        other, other_by_mean, other_by_spread = _log_density(y, stranger_mean, log_stranger)
        prior = np.where(same, 1 - mislabelled, 0).clip(1e-300, 1 - 1e-12)
        total = np.logaddexp(own + np.log(prior), other + np.log1p(-prior))
        belongs[:] = np.exp(own + np.log(prior) - total)
        as_own, as_other = weights * belongs, weights * (1 - belongs)
        by_linear = [
            as_own * own_by_mean + as_other * other_by_mean,
            as_own * own_by_mean * np.exp(log_gap),
            as_own * own_by_spread,
            as_other * other_by_spread,
        ]
        by_mixing = (weights * same * (1 - belongs - mislabelled)) @ mixed
        penalised = flat * np.r_[np.tile(np.not_equal(names, "constant"), 4), np.zeros(len(MIXED_SETS))]
        gradient = np.r_[(np.array(by_linear) @ x).ravel(), by_mixing]
        return -weights @ total + _RIDGE * penalised @ penalised, 2 * _RIDGE * penalised - gradient

    def limits(part: int, name: str) -> tuple[float | None, float | None]:
        if name == "other_manuscript" and part in (0, 3):
            return 0, 0  # strangers are in other manuscripts anyway
        harms = name in (*PHOTOGRAPH_REGRESSORS, "other_manuscript", "both_poor") and part == 1
        return (None, 0) if harms else (None, None)

    belongs, start = np.zeros(len(rows)), np.zeros((4, len(names)))
    start[:, 0] = (
        y[~same].mean(),
        np.log(y[same].mean() - y[~same].mean()),
        np.log(y[same].std()),
        np.log(y[~same].std()),
    )
    bounds = [limits(part, name) for part in range(4) for name in names] + [(-6, 0)] * len(MIXED_SETS)
    found = minimize(loss, np.r_[start.ravel(), [-2.0] * len(MIXED_SETS)], jac=True, method="L-BFGS-B", bounds=bounds).x
    loss(found)
    print(stream, "mislabelled:", dict(zip(MIXED_SETS, expit(found[4 * len(names) :]).round(2).tolist(), strict=True)))
    parts = [dict(zip(names, part.round(4).tolist(), strict=True)) for part in found[: 4 * len(names)].reshape(4, -1)]
    rightly = np.ones(len(table))
    rightly[usable] = np.where(same, belongs, 1)
    return StreamModel(*parts), rightly


def as_trials(table: np.ndarray) -> Trials:
    """A row with a misfit is a claim on an enrolled hand, and one without is a pair of pages."""
    shapes = np.where(np.isnan(table["misfit"]), table["shapes"], np.nan)
    streams: dict[Stream, np.ndarray] = {"style": table["style"], "shapes": shapes, "misfit": table["misfit"]}
    return Trials(streams, table["questioned"], table["reference"], "unknown", table["too_short"], table["mirrored"])


def fit_correlation(streams: dict[Stream, StreamModel], table: np.ndarray) -> float:
    rows = table[table["same_hand"] & table["same_document"] & ~np.isnan(table["style"])]
    errors = []
    for stream in ("style", "shapes"):
        expected = streams[stream].expect(regressors(rows["questioned"], rows["reference"]), "same")
        errors.append((on_model_scale(stream, rows[stream]) - expected.same_hand_mean) / expected.same_hand_spread)
    return round(float(np.corrcoef(np.clip(errors, -3, 3))[0, 1]), 2)


def fit_bounds(decision: Decision, table: np.ndarray) -> dict:
    """On real writing only. For another manuscript, a hand's side rests on the one writer, whatever the material."""
    materials = {
        "personal": np.isin(table["set"], PERSONAL_SETS),
        "schooled": np.isin(table["set"], ("books", "medieval")),
        "unfamiliar": table["set"] == "ahawp-paragraphs",
    }
    bounds: dict = {}
    for material, rows in materials.items():
        for setting in SETTINGS:
            own = table["same_hand"] & (rows & table["same_document"] if setting == "same" else ~table["same_document"])
            sides = own, rows & ~table["same_hand"]
            pages = [len(set(table["page"][side])) for side in sides]
            lower, upper = empirical_bounds(*(decision.settings[setting].unbounded[side] for side in sides), *pages)
            bounds.setdefault(material, {})[setting] = Bounds(round(lower, 2), round(upper, 2), *pages)
    return bounds


def report(model: EvidenceModel, table: np.ndarray) -> None:
    decision = decide(as_trials(table), model=model)
    sound = (table["camera"] == AS_FOUND) & (table["reference_camera"] == AS_FOUND)
    given = np.where(table["same_document"], *(decision.settings[setting].ratio for setting in SETTINGS))
    groups = {name: sound & table["whole_pages"] & (table["set"] == name) for name in dict.fromkeys(table["set"])}
    groups["autographs"] &= ~table["same_document"]
    groups |= {"passages": sound & ~table["whole_pages"]}
    groups |= {
        name: table["whole_pages"] & (table["camera"] == name) for name in sorted(set(table["camera"]) - {AS_FOUND})
    }
    for claims in (False, True):
        print("Claims on an enrolled hand" if claims else "Pairs of pages")
        for name, rows in groups.items():
            rows = rows & (np.isnan(table["misfit"]) != claims)
            same, different = rows & table["same_hand"], rows & ~table["same_hand"] & ~table["same_document"]
            if same.any() and different.any():
                rates = [
                    f"{np.mean(decision.log10_lr[side] * sign >= 1):6.1%}"
                    for side in (same, different)
                    for sign in (1, -1)
                ]
                print(
                    f"  {name:17} equal error {equal_error_rate(decision.score[same], decision.score[different]):5.1%}",
                    f"Cllr {cllr(given[same], given[different]):.2f}; one hand + - and two + -:",
                    *rates,
                )


def main(folder: Path) -> None:
    table = trial_table(folder)
    fits = {stream: fit_stream(stream, table) for stream in ("style", "shapes", "misfit")}
    streams = {stream: fitted for stream, (fitted, _) in fits.items()}
    # Trials that both a page's style and its shapes give to a stranger are taken for the set's mistakes.
    kept = table[np.maximum(fits["style"][1], fits["shapes"][1]) > 0.5]
    wide = {
        material: dict.fromkeys(SETTINGS, Bounds(-9, 9, 0, 0)) for material in ("personal", "schooled", "unfamiliar")
    }
    model = EvidenceModel(streams, fit_correlation(streams, kept), wide, {name: model_hash(name) for name in MODELS})
    model = msgspec.structs.replace(model, bounds=fit_bounds(decide(as_trials(kept), model=model), kept))
    Path(__file__).parents[1].joinpath("evidence.json").write_bytes(
        msgspec.json.format(msgspec.json.encode(model)) + b"\n"
    )
    report(model, table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
