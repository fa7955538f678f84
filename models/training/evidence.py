"""Fit the evidence model to the training trials, and print how it does on those same trials.

python -m models.training.evidence FOLDER

FOLDER is what the steps before it wrote. Delete its `trials.npy` after any of those is run again.
"""

import sys
from pathlib import Path
from typing import get_args

import msgspec
import numpy as np
from scipy.optimize import minimize

from scribe_cli.decision.evidence_model import Bounds, EvidenceModel, StreamModel
from scribe_cli.decision.experience import SETTINGS
from scribe_cli.decision.trials import PHOTOGRAPH_REGRESSORS, Stream, Trials, on_model_scale, regressors
from scribe_cli.decision.verdicts import Decision, decide
from scribe_cli.evaluation.metrics import cllr, empirical_bounds, equal_error_rate
from scribe_cli.shipped import model_hash

from .corpus import mixes_writers
from .pages import AS_FOUND
from .style import OTHER_SCRIPTS, PERSONAL_SETS
from .trials import trial_table

MODELS = ("page-reader.onnx", "cutter.onnx", "encoder.onnx", "background.npz", "style.npz", "letter-style.npz")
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


def fit_stream(stream: Stream, table: np.ndarray) -> StreamModel:
    """By maximum likelihood, with a little ridge. Generated colleagues are no strangers, and are left out."""
    rows = table[~np.isnan(table[stream]) & (table["same_hand"] | ~table["same_document"])]
    same = rows["same_hand"]
    columns = regressors(rows["questioned"], rows["reference"]) | {"other_manuscript": same & ~rows["same_document"]}
    names, x = list(columns), np.array(list(columns.values()), float).T
    y, weights = on_model_scale(stream, rows[stream]), weights_of(rows)

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        stranger_mean, log_gap, log_same, log_stranger = flat.reshape(4, -1) @ x.T
        gap = np.exp(log_gap) * same
        density, by_mean, by_spread = _log_density(y, stranger_mean + gap, np.where(same, log_same, log_stranger))
        gradient = (weights * np.array([by_mean, by_mean * gap, by_spread * same, by_spread * ~same])) @ x
        penalised = flat * np.tile(np.not_equal(names, "constant"), 4)
        return -weights @ density + _RIDGE * penalised @ penalised, 2 * _RIDGE * penalised - gradient.ravel()

    def limits(part: str, name: str) -> tuple[float | None, float | None]:
        if name == "other_manuscript" and "stranger" in part:
            return 0, 0  # strangers are in other manuscripts anyway
        harms = part == "log_gap" and name in (*PHOTOGRAPH_REGRESSORS, "other_manuscript", "both_poor")
        return (None, 0) if harms else (None, None)

    start = np.zeros((4, len(names)))
    start[:, 0] = y[~same].mean(), *np.log([y[same].mean() - y[~same].mean(), y[same].std(), y[~same].std()])
    bounds = [limits(part, name) for part in StreamModel.__struct_fields__[:4] for name in names]
    found = minimize(loss, start.ravel(), jac=True, method="L-BFGS-B", bounds=bounds).x
    fitted = StreamModel(*(dict(zip(names, part.round(4).tolist(), strict=True)) for part in found.reshape(4, -1)), 0)
    colleagues = table[~np.isnan(table[stream]) & ~table["same_hand"] & table["same_document"] & table["whole_pages"]]
    expected = fitted.expect(regressors(colleagues["questioned"], colleagues["reference"]), "same")
    position = np.median(expected.position(on_model_scale(stream, colleagues[stream])))
    return msgspec.structs.replace(fitted, unfamiliar_colleague_position=round(float(position), 2))


def as_trials(table: np.ndarray) -> Trials:
    """A row with a misfit is a claim on an enrolled hand, and one without is a pair of pages."""
    shapes = np.where(np.isnan(table["misfit"]), table["shapes"], np.nan)
    streams: dict[Stream, np.ndarray] = {stream: table[stream] for stream in get_args(Stream)} | {"shapes": shapes}
    return Trials(streams, table["questioned"], table["reference"], "unknown", table["too_short"], table["mirrored"])


def fit_correlation(streams: dict[Stream, StreamModel], table: np.ndarray) -> float:
    rows = table[table["same_hand"] & table["same_document"] & ~np.isnan(table["style"] + table["shapes"])]
    errors = []
    for stream in ("style", "shapes"):
        expected = streams[stream].expect(regressors(rows["questioned"], rows["reference"]), "same")
        errors.append((on_model_scale(stream, rows[stream]) - expected.same_hand_mean) / expected.same_hand_spread)
    return round(float(np.corrcoef(np.clip(errors, -3, 3))[0, 1]), 2)


def fit_bounds(decision: Decision, table: np.ndarray) -> dict:
    """For another manuscript, a hand's side rests on the one writer, whatever the material."""
    materials = {
        "personal": np.isin(table["set"], PERSONAL_SETS),
        "schooled": np.isin(table["set"], ("books", "medieval")),
        "unfamiliar": np.isin(table["set"], OTHER_SCRIPTS),  # the turned books have one stream, unlike any real page
    }
    bounds: dict = {}
    for material, rows in materials.items():
        for setting in SETTINGS:
            own = table["same_hand"] & (rows & table["same_document"] if setting == "same" else ~table["same_document"])
            # Trials that may not be rejected cannot mislead that way.
            sides = own & ~decision.poor_photographs & ~table["too_short"], rows & ~table["same_hand"]
            pages = [len(set(table["page"][side])) for side in sides]
            lower, upper = empirical_bounds(*(decision.settings[setting].unbounded[side] for side in sides), *pages)
            bounds.setdefault(material, {})[setting] = Bounds(round(lower, 2), round(upper, 2), *pages)
    # That writer's ratios say how low one may go only beside those of strangers of his own kind.
    for each in bounds.values():
        each["other"] = msgspec.structs.replace(each["other"], lower=bounds["personal"]["other"].lower)
    return bounds


def report(model: EvidenceModel, table: np.ndarray) -> None:
    decision = decide(as_trials(table), model=model)
    sound = (table["camera"] == AS_FOUND) & (table["reference_camera"] == AS_FOUND)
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
            if name == "generated":
                colleagues = decision.log10_lr[rows & ~table["same_hand"] & table["same_document"]]
                print(f"  generated colleagues taken for one hand: {np.mean(colleagues >= 1):.1%}")
            # Both kinds of trial take one setting, or the setting itself would give the answer away.
            given = decision.settings["other" if name == "autographs" else "same"].log10_lr
            if same.any() and different.any():
                scores = decision.ranking_score
                rates = [
                    f"{np.mean(decision.log10_lr[side] * sign >= 1):6.1%}"
                    for side in (same, different)
                    for sign in (1, -1)
                ]
                print(
                    f"  {name:17} equal error {equal_error_rate(scores[same], scores[different]):5.1%}",
                    f"Cllr {cllr(given[same], given[different]):.2f}; one hand + - and two + -:",
                    *rates,
                )


def main(folder: Path) -> None:
    table = trial_table(folder)
    table = table[~(table["same_hand"] & np.vectorize(mixes_writers)(table["hand"]))]
    streams = {stream: fit_stream(stream, table) for stream in get_args(Stream)}
    wide = {
        material: dict.fromkeys(SETTINGS, Bounds(-9, 9, 0, 0)) for material in ("personal", "schooled", "unfamiliar")
    }
    model = EvidenceModel(streams, fit_correlation(streams, table), wide, {name: model_hash(name) for name in MODELS})
    model = msgspec.structs.replace(model, bounds=fit_bounds(decide(as_trials(table), model=model), table))
    Path(__file__).parents[1].joinpath("evidence.json").write_bytes(
        msgspec.json.format(msgspec.json.encode(model)) + b"\n"
    )
    report(model, table)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
