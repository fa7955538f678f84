"""The arithmetic of the evidence model, against values worked out by hand, by scipy or by scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats
from sklearn.metrics import log_loss

from models.training.damping import fit_damping
from models.training.evidence import fit_stream
from models.training.trials import TRIAL
from scribe_cli.decision.distances import DepartureSums, distance
from scribe_cli.decision.evidence_model import (
    Bounds,
    EvidenceModel,
    StreamModel,
    evidence_model,
    log10_logistic_density,
)
from scribe_cli.decision.experience import HeldOutTrials, fit_experience, shrunk_mean
from scribe_cli.decision.fusion import combined_spread
from scribe_cli.decision.reasons import of_conditions
from scribe_cli.decision.rivalry import HeldOutLeads, Rivalry, fit_rivalry
from scribe_cli.decision.trials import PHOTOGRAPH_REGRESSORS, Trials, regressors, setting_between
from scribe_cli.decision.verdicts import decide, for_setting, mixed_llr, open_set_llr, position_llr
from scribe_cli.evaluation.metrics import cllr, empirical_bounds
from scribe_cli.scoring.conditions import plain_conditions
from scribe_cli.scoring.damping import Damping


def logistic(mean, spread):
    """scipy's logistic distribution with this standard deviation."""
    return stats.logistic(mean, spread / stats.logistic.std())


def cosine_at(value):
    """The `style` that has this value on the model's scale."""
    return 1 - np.exp(-np.asarray(value, float))


def misfit_at(value):
    """The `misfit` or `shapes` that has this value on the model's scale."""
    return 0.02 * np.sinh(-np.asarray(value, float))


def conditions(writing=600.0, **changes):
    found = plain_conditions(writing)
    for name, value in changes.items():
        found[name] = value
    return found


# Densities and ratios.


def test_the_logistic_density_is_scipys_with_the_spread_as_its_standard_deviation():
    values = np.array([-3, 0, 0.4, 0.7, 5])
    assert log10_logistic_density(values, 0.4, 0.3) == approx(np.log10(logistic(0.4, 0.3).pdf(values)))


def test_the_logistic_density_is_finite_far_out_in_both_tails():
    expected = logistic(0, 0.01).logpdf(1000) / np.log(10)
    assert log10_logistic_density(np.array([-1000, 1000]), 0, 0.01) == approx([expected, expected])


@pytest.mark.parametrize(("own", "rival"), [(0.3, 0.3), (0.4, 0.1), (0.1, 0.4)])
def test_a_position_between_the_means_is_weighed_by_two_logistic_densities(own, rival):
    positions = np.linspace(0, 1, 6)
    expected = np.log10(logistic(1, own).pdf(positions) / logistic(0, rival).pdf(positions))
    assert position_llr(positions, own, rival) == approx(expected, abs=1e-9)


@pytest.mark.parametrize(("own", "rival", "position", "held"), [(0.4, 0.1, -5, 0), (0.1, 0.4, 6, 1)])
def test_a_position_beyond_the_narrower_distribution_is_held_at_its_mean(own, rival, position, held):
    expected = np.log10(logistic(1, own).pdf(held) / logistic(0, rival).pdf(held))
    assert position_llr(np.array(position), own, rival) == approx(expected)


def test_a_missing_position_has_a_ratio_of_one():
    assert position_llr(np.array(np.nan), 0.3, 0.1) == 0


def test_a_mixture_of_rivals_has_the_weighted_harmonic_mean_of_their_ratios():
    assert mixed_llr(3, 1, 0.2) == approx(np.log10(stats.hmean([1000, 10], weights=[0.8, 0.2])))


def test_a_mixture_of_extreme_ratios_does_not_overflow():
    # 1 / LR = 0.9 / 10^500 + 0.1 / 10^-500, which is 10^499.
    assert mixed_llr(500, -500, 0.1) == approx(-499)


@pytest.mark.parametrize(
    ("unenrolled", "enrolled", "ratio"),
    [
        (2, None, 100),
        (2, 1, 1 / (0.5 / 100 + 0.5 / 10)),
        (2, -2, 1 / (0.5 / 100 + 0.5 * 100)),
        (-1, -3, 1 / (0.5 * 10 + 0.5 * 1000)),
    ],
)
def test_enrolled_and_unenrolled_rivals_count_alike(unenrolled, enrolled, ratio):
    assert open_set_llr(np.array(unenrolled), enrolled) == approx(np.log10(ratio))


def test_beating_the_enrolled_rivals_does_not_rescue_a_claim_that_strangers_beat():
    assert open_set_llr(np.array(-1.2), np.array(5)) == approx(-1.2)


def test_a_stated_setting_takes_its_own_ratio():
    assert for_setting(np.array(["same", "other"]), np.array([2, 2]), np.array([-1, -1])).tolist() == [2, -1]


def test_an_unknown_setting_takes_the_weaker_ratio_and_none_where_they_disagree():
    same, other = np.array([[2, 1], [1, 2], [-2, -1], [-1, -2], [2, -1], [-2, 1], [0, 2]]).T
    assert for_setting("unknown", same, other).tolist() == [1, 1, -1, -1, 0, 0, 0]


@pytest.mark.parametrize("correlation", [0, 0.4, 1, -0.3])
def test_the_combined_spread_is_that_of_the_full_covariance_matrix(correlation):
    spreads, weights = np.array([[0.2, 1], [0.5, 2], [0.9, 3]]), np.array([[0.6, 0], [0.3, 0.5], [0.1, 0.5]])
    correlations = np.where(np.eye(3), 1, correlation)
    variances = [w @ (np.outer(s, s) * correlations) @ w for s, w in zip(spreads.T, weights.T, strict=True)]
    assert combined_spread(spreads, weights, correlation) == approx(np.sqrt(variances))


@pytest.mark.parametrize(
    ("label", "others", "stated", "setting"),
    [
        ("A", {"A", "B"}, "unknown", "same"),
        ("A", {"A", None}, "unknown", "same"),
        ("A", {"B"}, "unknown", "other"),
        ("A", {"B", None}, "unknown", "unknown"),
        ("A", set(), "unknown", "unknown"),
        (None, {None}, "unknown", "unknown"),
        (None, {"B"}, "unknown", "unknown"),
        ("A", {"A"}, "other", "other"),
        ("A", {"B"}, "same", "same"),
    ],
)
def test_the_setting_is_what_was_stated_or_else_what_the_labels_show(label, others, stated, setting):
    assert setting_between(label, others, stated) == setting


# `decide`, on a model small enough to work out.


def constant_stream(stranger_mean, gap, own_spread, stranger_spread):
    """Half of the gap is lost in another manuscript, and a share 1 - 1 / e for each unit of unlike blur."""
    photographs = dict.fromkeys(PHOTOGRAPH_REGRESSORS, 0.0) | {"blur_gap": -1.0}
    return StreamModel(
        stranger_mean={"constant": stranger_mean},
        log_gap={"constant": np.log(gap), "other_manuscript": np.log(0.5), **photographs},
        log_same_hand_spread={"constant": np.log(own_spread)},
        log_stranger_spread={"constant": np.log(stranger_spread)},
        unfamiliar_colleague_position=0.8,
    )


def small_model(lower=-9.0, upper=9.0):
    """As positions, the hand's and strangers' spreads are 0.2 and 0.1 in style, and 0.1 and 0.2 in misfit."""
    streams = {"style": constant_stream(0.1, 1, 0.2, 0.1), "misfit": constant_stream(-3, 2, 0.2, 0.4)}
    bounds = dict.fromkeys(("same", "other"), Bounds(lower, upper, 100, 100))
    return EvidenceModel(streams, 0.5, dict.fromkeys(("personal", "schooled", "unfamiliar"), bounds), {})


def style_trials(values, setting="same", **both_sides):
    side = conditions(np.full(np.shape(values), 600.0), **both_sides)
    return Trials({"style": cosine_at(values)}, side, side, setting)


def style_ratio(values, own, colleague, spread, colleague_share):
    rivals = (1 - colleague_share) * logistic(0.1, 0.1).pdf(values)
    return logistic(own, spread).pdf(values) / (rivals + colleague_share * logistic(colleague, spread).pdf(values))


@pytest.mark.parametrize(
    ("setting", "writing", "own", "colleague", "spread", "colleague_share"),
    [
        ("same", {}, 1.1, 0.6, 0.2, 0.5),
        ("same", {"personal": 1}, 1.1, 0.6, 0.2, 0.02),
        ("same", {"foreign": 1}, 1.1, 0.9, 0.2, 0.5),
        # A schooled hand's spread in another manuscript gains a fifth of the gap of 0.5, in quadrature.
        ("other", {}, 0.6, 0.35, np.hypot(0.2, 0.1), 0.2),
        ("other", {"personal": 1}, 0.6, 0.35, 0.2, 0.02),
    ],
)
def test_one_stream_is_weighed_against_strangers_and_colleagues(
    setting, writing, own, colleague, spread, colleague_share
):
    values = np.array([0.15, 0.4, 0.7, 1.1, 1.5])
    expected = np.log10(style_ratio(values, own, colleague, spread, colleague_share))
    assert decide(style_trials(values, setting, **writing), model=small_model()).log10_lr == approx(expected)


def test_two_streams_count_inversely_as_their_variance_among_each_kind_of_rival():
    # The positions are 0.9 in style and 0.7 in misfit, and the correlation is 0.5.
    # Among strangers the weights are 0.8 and 0.2, so the position is 0.86. The hand's variance is
    # 0.16^2 + 0.02^2 + 0.16 * 0.02 = 0.0292, and the strangers' 0.08^2 + 0.04^2 + 0.08 * 0.04 = 0.0112.
    strangers = logistic(1, 0.0292**0.5).pdf(0.86) / logistic(0, 0.0112**0.5).pdf(0.86)
    # Among colleagues they are 0.2 and 0.8, so it is 0.74. Both variances are 0.04^2 + 0.08^2 + 0.04 * 0.08.
    colleagues = logistic(1, 0.0112**0.5).pdf(0.74) / logistic(0.5, 0.0112**0.5).pdf(0.74)
    trials = Trials({"style": cosine_at(1.0), "misfit": misfit_at(-1.6)}, conditions(), conditions(), "same")
    assert decide(trials, model=small_model()).log10_lr == approx(np.log10(stats.hmean([strangers, colleagues])))


def test_a_missing_stream_leaves_the_ratio_to_the_other():
    trials = Trials({"style": cosine_at(1.0), "misfit": np.array(np.nan)}, conditions(), conditions(), "same")
    assert decide(trials, model=small_model()).log10_lr == approx(np.log10(style_ratio(1.0, 1.1, 0.6, 0.2, 0.5)))


def test_an_enrolled_rival_is_half_of_the_alternative():
    expected = np.log10(stats.hmean([style_ratio(1.2, 1.1, 0.6, 0.2, 0.5), 10]))
    assert decide(style_trials(1.2), rival_llr=np.array(1.0), model=small_model()).log10_lr == approx(expected)


def test_a_margin_counts_for_less_in_another_manuscript():
    # The gap is halved there, and a schooled hand's spread gains a fifth of that gap in quadrature.
    home = small_model().streams["style"].expect(regressors(conditions(), conditions()), "same")
    growth = 1 + (0.2 * 0.5 * home.gap / home.same_hand_spread) ** 2
    model = small_model()
    model.streams["misfit"] = model.streams["style"]
    settings = decide(style_trials([1]), rival_llr=np.array([3.0]), model=model).settings
    assert settings["same"].against_enrolled == approx(3)
    assert settings["other"].against_enrolled == approx(3 * 0.5 / growth)


def test_a_ratio_stops_at_its_bounds_and_is_marked_as_there():
    decision = decide(style_trials([0.1, 0.85, 2]), model=small_model(-1.5, 1.25))
    # At 0.85 the hand and a colleague are equally likely and a stranger all but ruled out, so the ratio is 2.
    assert decision.log10_lr == approx([-1.5, np.log10(2), 1.25], abs=1e-3)
    assert decision.settings["same"].at_bound.tolist() == [True, False, True]


def test_too_little_text_leans_but_does_not_decide():
    trials = replace(style_trials([0.1, 2]), too_short=True)
    assert decide(trials, model=small_model()).log10_lr == approx([-0.9, 0.9])


def test_a_mirrored_or_withheld_trial_has_a_ratio_of_one():
    trials = style_trials([0.1, 2])
    assert not decide(replace(trials, mirrored=True), model=small_model()).log10_lr.any()
    assert not decide(trials, withheld=True, model=small_model()).log10_lr.any()


def test_unlike_photographs_allow_support_but_no_rejection():
    trials = style_trials([0.1, 2])
    blurred = trials.questioned.copy()
    blurred["blur"] += 0.3  # 0.2 beyond the ordinary, which costs 18% of the gap
    unlike, alike = decide(replace(trials, questioned=blurred), model=small_model()).log10_lr
    assert unlike == approx(-0.9)
    assert alike > 1


@pytest.mark.parametrize("fault", [{"blur": 1.6}, {"softness": 1.9}])
def test_two_images_that_are_equally_blurred_allow_no_rejection(fault):
    sharp, blurred = (decide(style_trials([0.1, 2], **each), model=small_model()) for each in ({}, fault))
    assert sharp.log10_lr[0] < -1
    assert blurred.log10_lr == approx([-0.9, sharp.log10_lr[1]])
    assert "both sides are blurred" in of_conditions(blurred, (0,), enrolled=False)


def test_damping_evens_out_the_strongest_directions_and_most_of_all_those_within_a_hand():
    rng, hand = np.random.default_rng(0), np.arange(6000) // 60
    between, within = rng.normal(size=(100, 1))[hand] * [4, 0, 0, 0], rng.normal(size=(6000, 4)) * [0, 4, 1, 0.1]
    vectors = (between + within + 7).astype(np.float32)
    damping = Damping.from_arrays(fit_damping(vectors, hand.tolist(), 3).to_arrays())
    # Variation within a hand counts six times, so the third direction has the extent sqrt(6), and the others get it.
    assert damping.applied(vectors).std(0) == approx([6**0.5, 1, 1, 0.1], rel=0.05)
    assert damping.applied(vectors).mean(0) == approx(0, abs=1e-3)


# What enrolment adds.


def test_a_shrunk_mean_counts_the_prior_as_so_many_values():
    values, weights = np.array([[1, np.nan, 7], [4, 2, 7]]), np.array([[1, 0, 0], [0.5, 1, 0]])
    # (1 + 2 + 2 * 3) / 3.5; (2 + 2 * 5) / 3; and the prior alone.
    assert shrunk_mean(values, weights, np.array([3, 5, 9]), 2) == approx([9 / 3.5, 4, 9])


def experience_of(positions, hand, setting="same"):
    return fit_experience(style_trials(0.1 + np.array(positions), setting), np.array(hand), small_model())


def test_each_hand_is_drawn_towards_the_others_and_they_towards_the_shipped_model():
    experience = experience_of([[1.4, 0.1], [1.2, 0.3], [0.5, 0.9], [0.5, 1.1]], [0, 0, 1, 1])
    found = experience.adjustment("style", "same")
    # The departures from 1 are 0.4, 0.2, -0.1 and 0.1. With a prior of two pages their common mean is 0.6 / 6 = 0.1,
    # and the hands' are (0.6 + 0.2) / 4 and (0 + 0.2) / 4.
    assert found.same_hand_position == approx([1.2, 1.05])
    assert found.pages == approx([4, 4])
    # In spreads of 0.2 the residuals are 1, 0, -0.75 and 0.25. Their squares sum to 1.625, and gain (4 + 1) / (4 - 1).
    assert found.spread_factor == approx(np.sqrt((1.625 * 5 / 3 + 6) / (4 + 6)))
    # The one other hand, at 0.5 and at 0.2, stands against a prior of four hands at 0.
    assert found.stranger_position == approx([0.1, 0.04])
    assert experience.same_hand_pages["same"].tolist() == [2, 2]
    assert experience.different_hand_pages.tolist() == [2, 2]


def test_a_hands_passages_move_what_is_expected_of_little_writing():
    def tried(position, writing):
        trials = style_trials(0.1 + np.full((4, 1), position))
        questioned = trials.questioned.copy()
        questioned["writing"] = writing
        return HeldOutTrials(replace(trials, questioned=questioned), np.zeros(4, int))

    experience = fit_experience(*tried(1.0, 1600), small_model(), passages=tried(0.82, 100))
    # The passages lie 0.18 low. Against a prior of two, four give a common -0.12, and then (-0.72 - 0.24) / 6.
    # An amount of 400 is halfway from the passages to the pages, in logs.
    found = [experience.for_writing(n).adjustment("style", "same").same_hand_position[0] for n in (30, 100, 400, 2000)]
    assert found == approx([0.84, 0.84, 0.92, 1])


def test_a_hands_place_within_one_manuscript_is_its_prior_in_another():
    experience = experience_of([[1.3], [1.3]], [0, 0], "unknown")
    # The common departure is 0.6 / 4 = 0.15, and the hand's (0.6 + 0.3) / 4.
    assert experience.adjustment("style", "other").same_hand_position == approx([1.225])
    assert experience.same_hand_pages["other"].tolist() == [0]


def test_a_rival_counts_once_however_many_pages_it_has():
    experience = experience_of([[1, 0]] + [[0.5, 1]] * 30, [0] + [1] * 30)
    assert experience.adjustment("style", "same").stranger_position == approx([0.5 / 5, 0])


def test_trials_with_no_measurements_leave_the_shipped_model_as_it_is():
    found = experience_of(np.full((2, 2), np.nan), [0, 1]).adjustment("style", "same")
    assert np.r_[found.same_hand_position, found.stranger_position, found.spread_factor] == approx([1, 1, 0, 0, 1])


def test_trials_that_misled_do_not_raise_the_bounds():
    # Of the second hand's nine pages, two are likelier the first's: 9 // 3 are borne.
    experience = experience_of([[1, 0]] * 2 + [[0.2, 1]] * 7 + [[1, 0.9]] * 2, [0] * 2 + [1] * 9)
    assert experience.different_hand_pages.tolist() == [3, 2]
    assert experience.same_hand_pages["same"].tolist() == [2, 3]
    assert experience_of(np.full((2, 2), np.nan), [0, 1]).different_hand_pages.tolist() == [0, 0]


def test_references_that_are_strangers_to_each_other_decide_nothing():
    ratios = [
        decide(style_trials([[1.1]], personal=1), experience_of([[own]] * 10, [0] * 10), model=small_model()).log10_lr
        for own in (0, 1)
    ]
    assert (ratios[0], ratios[1] > 1) == (0, True)


def test_the_range_of_a_ratio_is_what_the_error_of_the_hands_mean_allows():
    # The prior counts as two pages, so the mean is known to 0.2 / sqrt(2). A colleague stays at 0.6.
    ends = [style_ratio(0.8, 1.1 + sign * 1.645 * 0.2 / 2**0.5, 0.6, 0.2, 0.5) for sign in (1, -1)]
    found = decide(style_trials(0.8), model=small_model()).settings["same"]
    assert [found.low, found.high] == approx(np.log10(ends))


def normal_llr(margin, mean, variance):
    return (stats.norm.logpdf(margin, mean, variance**0.5) - stats.norm.logpdf(margin, -mean, variance**0.5)) / np.log(
        10
    )


def test_a_margin_is_weighed_by_two_mirrored_normal_densities():
    leads, characters = np.array([-0.7, 0, 0.2, 1.5]), np.array([20, 100, 300, 2000])
    rivalry = Rivalry(per_page=0.09 / (2 * 0.8), per_character=12 / (2 * 0.8))
    assert rivalry.log10_lr(leads, characters) == approx(normal_llr(leads, 0.8, 0.09 + 12 / characters))


def test_rivalry_is_learnt_from_the_spread_between_pages_and_between_their_lines():
    pages = [HeldOutLeads(margin, margin + np.array([-0.2, 0.2]), np.array([50, 50])) for margin in (1, 2, 3)]
    # The mean is 2, so the prior variance is 1, and the total (2 + 2 * 1) / (2 + 2) = 1.
    # Each page's lines scatter by 100 * 0.2^2 = 4 on one degree of freedom, which is 0.04 of the total.
    expected = normal_llr(0.7, 2 - np.sqrt(1 / 3), 0.96 + 4 / 25)
    assert fit_rivalry(pages).log10_lr(0.7, 25) == approx(expected)


def test_rivalry_recovers_the_variances_of_simulated_pages():
    rng, characters = np.random.default_rng(0), np.array([20, 30, 40, 50, 60])
    lines = rng.normal(1, 0.3, (3000, 1)) + rng.normal(0, np.sqrt(8 / characters), (3000, 5))
    found = fit_rivalry([HeldOutLeads(np.average(each, weights=characters), each, characters) for each in lines])
    assert (found.per_page, found.per_character) == approx((0.09 / 2, 8 / 2), rel=0.1)


def test_margins_within_a_standard_error_of_nothing_get_no_say():
    pages = [HeldOutLeads(margin, np.array([margin]), np.array([100])) for margin in (-0.5, 0.1, 0.7)]
    assert fit_rivalry(pages).log10_lr(3, 1000) == approx(0, abs=1e-4)


# Measures of validation.


def test_cllr_is_the_balanced_log_loss_in_bits():
    rng = np.random.default_rng(0)
    same, different = rng.normal(1, 1, 30), rng.normal(-1.5, 1, 200)
    odds, truth = 10 ** np.r_[same, different], np.arange(230) < 30
    expected = log_loss(truth, odds / (1 + odds), sample_weight=np.where(truth, 1 / 30, 1 / 200)) / np.log(2)
    assert cllr(same, different) == approx(expected)


def test_saying_no_evidence_always_costs_one():
    assert cllr(np.zeros(3), np.zeros(5)) == approx(1)


@pytest.mark.parametrize("trials", [200, 5000])
def test_faultless_trials_bear_as_much_as_their_units_however_many_they_are(trials):
    # With one misleading unit added to each side, 1 / 20 + LR / 200 < 1 gives LR < 190, and 1 / 200 + LR / 20 < 1
    # gives LR < 19.9.
    bounds = empirical_bounds(np.full(trials, 8.0), np.full(trials, -8.0), 19, 199)
    assert bounds == approx((-np.log10(19.9), np.log10(190)), abs=0.01)


def test_misleading_trials_lower_the_bound_on_their_side():
    # 4 of 99 mislead, and one is added: 1 / 100 + LR * 5 / 100 < 1 gives LR < 19.8. Below, 5 / 100 + LR / 100 < 1.
    different = np.r_[np.full(95, -8.0), np.full(4, 8.0)]
    assert empirical_bounds(np.full(99, 8.0), different, 99, 99) == approx((-np.log10(95), np.log10(19.8)), abs=0.01)


def test_no_bound_lies_beyond_the_ratios_that_were_seen():
    assert empirical_bounds(np.full(999, 0.705), np.full(999, -1.205), 999, 999) == approx((-1.2, 0.7))


def test_ratios_that_do_not_tell_hands_apart_bear_nothing():
    ratios = np.linspace(-3, 3, 100)
    assert empirical_bounds(ratios, ratios, 100, 100) == (0, 0)


# The distance between forms.


def simulated_forms(rng, chances, counts, repeats=4000):
    """Each character departs along the first axis with its kind's chance, and else along the second."""
    first = rng.binomial(counts, chances, (repeats, len(counts)))
    return DepartureSums(np.stack([first, counts - first], -1).astype(float), np.tile(counts, (repeats, 1)))


@pytest.mark.parametrize(("chances", "expected"), [([0.5, 0.5], 0), ([0.8, 0.4], (2 * 0.18 + 0.02) / 3)])
def test_the_distance_is_unbiased_even_with_few_characters(chances, expected):
    # Mean forms (p, 1 - p) and (q, 1 - q) lie 2 (p - q)^2 apart, and the kinds weigh 3 * 6 / 9 = 2 and 2 * 2 / 4 = 1.
    rng = np.random.default_rng(0)
    found = distance(
        simulated_forms(rng, [0.5, 0.5], np.array([3, 2])), simulated_forms(rng, chances, np.array([6, 2]))
    )
    assert found.mean() == approx(expected, abs=3 * stats.sem(found))


def test_the_distance_leaves_out_a_kind_that_does_not_recur_on_both_sides():
    # The first kind is (1, 0) on one side and (0, 1) on the other, whatever the lengths: a squared distance of 2.
    one = DepartureSums.of(np.array([[1.0, 0], [3, 0], [1, 0]]), np.array([0, 0, 1]), 2)
    other = DepartureSums.of(np.array([[0.0, 2], [0, 5], [1, 0], [1, 0]]), np.array([0, 0, 1, 1]), 2)
    assert (distance(one, other), distance(other, one)) == approx((2, 2))


# The fit.


def test_the_fit_recovers_the_parameters_of_simulated_trials():
    rng, count = np.random.default_rng(0), 12000
    kind = rng.choice(["own", "own elsewhere", "stranger", "colleague"], count, p=[0.3, 0.2, 0.4, 0.1])
    table, cut_differently = np.zeros(count, TRIAL), rng.integers(0, 2, count)
    table["questioned"] = table["reference"] = conditions(1e9)  # so much writing that its regressors are 0
    table["questioned"]["joined"] = cut_differently
    table["same_hand"] = np.isin(kind, ["own", "own elsewhere"])
    table["same_document"] = np.isin(kind, ["own", "colleague"])
    table["set"], table["hand"], table["whole_pages"] = "books", np.arange(count) % 40, True
    gap = 0.8 * np.exp(-0.3 * cut_differently - 0.5 * (kind == "own elsewhere"))
    position = np.where(kind == "colleague", 0.7, table["same_hand"])
    spread = np.where(table["same_hand"], 0.2, 0.1 * np.exp(0.4 * cut_differently))
    table["style"] = cosine_at(logistic(0.05 + position * gap, spread).rvs(random_state=rng))
    table["style"][::50] = np.nan

    found = fit_stream("style", table)

    for coefficients, truth in (
        (found.stranger_mean, {"constant": 0.05}),
        (found.log_gap, {"constant": np.log(0.8), "cut_differently": -0.3, "other_manuscript": -0.5}),
        (found.log_same_hand_spread, {"constant": np.log(0.2)}),
        (found.log_stranger_spread, {"constant": np.log(0.1), "cut_differently": 0.4}),
    ):
        assert coefficients == approx(dict.fromkeys(coefficients, 0) | truth, abs=0.06)
    assert found.stranger_mean["constant"] == approx(0.05, abs=0.01)
    assert found.unfamiliar_colleague_position == approx(0.7, abs=0.03)


# The shipped model, under any conditions.

SIDES = st.builds(
    conditions,
    writing=st.floats(1, 20000),
    pages=st.integers(1, 30),
    letter_height=st.floats(4, 80),
    blur=st.floats(0.5, 3),
    softness=st.floats(0.5, 3),
    flatness=st.floats(0, 1),
    wear=st.floats(0, 0.5),
    joined=st.integers(0, 1),
    personal=st.floats(0, 1),
    foreign=st.floats(0, 1),
    novelty=st.floats(0, 0.8),
)
BRIEFLY = settings(max_examples=25, derandomize=True, deadline=None)
LETTER_STREAMS = st.sampled_from(["shapes", "misfit"])
RIVALS = st.none() | st.floats(-20, 20)
COSINES, DISTANCES = np.meshgrid(np.linspace(-1, 1, 41), np.r_[np.geomspace(3, 0.001, 18), 0, -0.1], indexing="ij")


def on_grid(one, other, stream, rival_llr=None):
    """The shipped model's decision where likeness rises down the rows in style, and along them in the letters."""
    sides = (np.broadcast_to(side, COSINES.shape) for side in (one, other))
    return decide(Trials({"style": COSINES, stream: DISTANCES}, *sides), rival_llr=rival_llr)


def ratios_of(decision):
    """With the setting unknown, the same, and another."""
    return np.array([decision.log10_lr, decision.settings["same"].log10_lr, decision.settings["other"].log10_lr])


@BRIEFLY
@given(SIDES, SIDES, LETTER_STREAMS, RIVALS)
def test_the_ratio_never_falls_as_similarity_rises(one, other, stream, rival_llr):
    ratios = ratios_of(on_grid(one, other, stream, rival_llr))
    assert np.diff(ratios, axis=1).min() >= -1e-9
    assert np.diff(ratios, axis=2).min() >= -1e-9


@BRIEFLY
@given(SIDES, SIDES)
def test_a_pair_has_the_same_ratio_and_score_either_way_round(one, other):
    forth, back = on_grid(one, other, "shapes"), on_grid(other, one, "shapes")
    np.testing.assert_allclose(ratios_of(forth), ratios_of(back), atol=1e-9, equal_nan=False)
    np.testing.assert_allclose(forth.ranking_score, back.ranking_score, atol=1e-9, equal_nan=False)


@BRIEFLY
@given(SIDES, SIDES, LETTER_STREAMS, RIVALS)
def test_the_ratio_lies_within_its_range_and_that_within_the_validated_bounds(one, other, stream, rival_llr):
    for setting, found in on_grid(one, other, stream, rival_llr).settings.items():
        bounds = [material[setting] for material in evidence_model().bounds.values()]
        assert np.all((found.low <= found.log10_lr) & (found.log10_lr <= found.high))
        assert any(each.lower - 1e-9 <= found.low.min() and found.high.max() <= each.upper + 1e-9 for each in bounds)


@BRIEFLY
@given(SIDES, SIDES, LETTER_STREAMS, RIVALS)
def test_an_unknown_setting_is_never_stronger_than_either_known_one(one, other, stream, rival_llr):
    unknown, *known = ratios_of(on_grid(one, other, stream, rival_llr))
    assert np.all(np.abs(unknown) <= np.abs(known))
    assert np.all(unknown * np.array(known) >= 0)


@BRIEFLY
@given(SIDES, SIDES, LETTER_STREAMS, RIVALS)
def test_missing_streams_give_no_support(one, other, stream, rival_llr):
    trials = Trials(dict.fromkeys(["style", stream], np.array(np.nan)), one, other)
    assert ratios_of(decide(trials)) == approx(0, abs=1e-9)
    # Ruling out every enrolled rival removes half of the alternative, and no more.
    assert ratios_of(decide(trials, rival_llr=rival_llr)).max() <= np.log10(2) + 1e-9
