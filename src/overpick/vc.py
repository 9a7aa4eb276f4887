"""VC theory: hypothesis classes, shattering, growth functions and measured VC dimension.

The bounds that these feed are in `overpick.bounds`.
"""

from overpick._theory.structural import StructuralRisk, structural_risk
from overpick._theory.vc.axis_aligned import Box, Boxes, Intervals, Stump, Stumps, Thresholds
from overpick._theory.vc.counting import Limits, cover, margin_dimension, sauer, stump_dimension
from overpick._theory.vc.evidence import Disagreement, Labelings, Shattering
from overpick._theory.vc.linear import HalfSpace, HalfSpaces, MarginHalfSpaces
from overpick._theory.vc.measured import MeasuredDimension, dimension, measure
from overpick._theory.vc.protocol import HypothesisClass
from overpick._theory.vc.radial import GaussianMachines, KernelMachine
from overpick._theory.vc.search import ShatteredSet, search
from overpick._theory.vc.svm import SvmMargin, svm_margin
from overpick._theory.vc.votes import StumpVotes, Vote

__all__ = [
    "Box",
    "Boxes",
    "Disagreement",
    "GaussianMachines",
    "HalfSpace",
    "HalfSpaces",
    "HypothesisClass",
    "Intervals",
    "KernelMachine",
    "Labelings",
    "Limits",
    "MarginHalfSpaces",
    "MeasuredDimension",
    "ShatteredSet",
    "Shattering",
    "StructuralRisk",
    "Stump",
    "StumpVotes",
    "Stumps",
    "SvmMargin",
    "Thresholds",
    "Vote",
    "cover",
    "dimension",
    "margin_dimension",
    "measure",
    "sauer",
    "search",
    "structural_risk",
    "stump_dimension",
    "svm_margin",
]
