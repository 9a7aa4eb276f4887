"""Gaussian RBF machines, which shatter every set of distinct points."""

import math
import sys
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from overpick._theory.vc.counting import Limits
from overpick._theory.vc.evidence import require_listable
from overpick._theory.vc.points import Labels, Points, as_points, first_copies, mask_of
from overpick._theory.vc.protocol import HypothesisClass


@dataclass(frozen=True, eq=False)
class KernelMachine:
    """Labels 1 where the sum of `weights` exp(-sharpness |x - centre|^2 / spacing^2) is above 0.

    The kernel's gamma is sharpness / spacing^2; floats could not hold it at every scale.

    Attributes
    ----------
    centres : ndarray
        The kernels' centres.
    weights : sequence
        The weight of each.
    spacing : float
        The unit of distance.
    sharpness : float
        How fast a kernel falls in that unit.

    Examples
    --------
    >>> from overpick import vc
    >>> vc.GaussianMachines().classifier_for([1, 2, 3], [1, 0, 1]).weights.shape
    (3,)
    """

    centres: Points
    weights: NDArray[np.float64]
    spacing: float
    sharpness: float

    @np.errstate(over="ignore", under="ignore")
    def __call__(self, points: ArrayLike) -> Labels:
        checked = as_points(points, self.centres.shape[1])
        total = np.zeros(len(checked))
        for centre, weight in zip(self.centres, self.weights, strict=True):
            squared = (((checked - centre) / self.spacing) ** 2).sum(axis=1)
            total += weight * np.exp(-self.sharpness * squared)
        return total > 0

    def __str__(self) -> str:
        width = self.spacing / math.sqrt(2 * self.sharpness)
        return f"Gaussians of width {width:.3g} and weights {self.weights.astype(int)} sum above 0"


@dataclass(frozen=True)
class GaussianMachines(HypothesisClass):
    """Signs of weighted sums of Gaussian (RBF) kernels, of any width.

    Any one width shatters distinct points too, but with weights that floats cannot hold. So the
    evidence uses a kernel narrow enough for each point's own weight to decide its label.

    Examples
    --------
    >>> GaussianMachines().dimension().lower
    inf
    """

    @np.errstate(over="ignore")
    def solve(self, points: Points, labels: Labels) -> KernelMachine | None:
        copies = first_copies(points)
        if (labels != labels[copies]).any():
            return None
        distinct = np.unique(copies)
        centres = points[distinct]
        gaps = (np.abs(centres[:i] - centres[i]).max(axis=1).min() for i in range(1, len(centres)))
        spacing = min(float(min(gaps, default=1)), sys.float_info.max)
        weights = np.where(labels[distinct], 1.0, -1.0)
        return KernelMachine(centres, weights, spacing, math.log(2 * len(centres)))

    def dimension(self) -> Limits:
        return Limits.exactly(math.inf, "every finite set of distinct points is shattered")

    def _growth(self, n_points: int) -> Limits:
        return Limits.exactly(super()._growth(n_points).upper, "every labeling")

    def _count(self, distinct: Points) -> int:
        return 1 << len(distinct)

    def _masks(self, points: Points) -> Collection[int]:
        copies = first_copies(points)
        distinct = np.unique(copies)
        require_listable(1 << len(distinct), len(points))
        masks = [0]
        for twins in (mask_of(copies == point) for point in distinct):
            masks += [mask | twins for mask in masks]
        return masks

    def _impossible(self, distinct: Points) -> Labels | None:
        return None
