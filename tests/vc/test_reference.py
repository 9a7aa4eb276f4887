"""The exact values of the reference file."""

import math
from fractions import Fraction

import numpy as np
import pytest

from overpick import Results, bounds, vc


def close(value):
    return pytest.approx(value, abs=1e-10)


def test_finite_bounds(reference):
    for case in reference["closed_form"]["iid_finite"]:
        arguments, delta = (case["errors"], case["n"], case["size"]), case["delta"]
        assert bounds.finite_class(*arguments, delta=delta) == close(case["hoeffding"])
        assert bounds.occam(*arguments, delta=delta) == close(case["binomial"])
        assert bounds.occam(*arguments, delta=delta, form="kl") == close(case["kl"])


def test_growth_bounds(reference):
    forms = {
        "vapnik": "vapnik",
        "notes": "notes_growth_form",
        "notes_closed": "notes_vc_form",
        "abu_mostafa": "abu_mostafa",
    }
    for case in reference["closed_form"]["iid_vc"]:
        arguments, delta = (case["errors"], case["n"], case["vc"]), case["delta"]
        for form, key in forms.items():
            assert bounds.vc_bound(*arguments, delta=delta, form=form) == close(case[key])
        assert bounds.relative_deviation(*arguments, delta=delta) == close(case["relative"])
        assert bounds.tail_inversion(*arguments, delta=delta) == float(
            Fraction(case["hti_ghost_4n"])
        )
        equal_ghost = bounds.tail_inversion(*arguments, delta=delta, n_ghost=case["n"])
        assert equal_ghost == float(Fraction(case["hti_ghost_n"]))


def test_pac_bayes(reference):
    for case in reference["closed_form"]["pac_bayes_kl"]:
        errors = case["gibbs_train_error"] * case["n"]
        found = bounds.pac_bayes(errors, case["n"], case["kl"], delta=case["delta"])
        assert found == close(case["bound"])


def test_growth_functions(reference):
    for case in reference["closed_form"]["growth"]:
        n, d = case["n"], case["d"]
        assert vc.sauer(n, d) == case["sauer"]
        assert vc.HalfSpaces(d).growth(n).upper == case["halfspaces_affine"]
        assert vc.HalfSpaces(d, offset=False).growth(n).upper == case["halfspaces_through_origin"]
        assert vc.Stumps(d).growth(n).upper == case["stumps_upper"]


def test_dimensions_in_closed_form(reference):
    for case in reference["closed_form"]["stump_vc_dimension"]:
        assert vc.stump_dimension(case["d"]) == case["vc"]
    for case in reference["closed_form"]["margin_vc_bound"]:
        ratio = Fraction(case["r2_over_gamma2"])
        radius, margin = math.sqrt(ratio.numerator), math.sqrt(ratio.denominator)
        assert vc.margin_dimension(radius, margin, case["d"]) == case["bound"]


def test_measured_dimensions(reference):
    for case in reference["cases"]:
        errors = np.array([list(map(int, row)) for row in case["errors"]]).T
        assert vc.dimension(Results.from_errors(errors)) == case["vc_dimension"], case["name"]
