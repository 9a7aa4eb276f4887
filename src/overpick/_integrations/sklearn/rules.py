"""A metric as a scikit-learn scorer applies it."""

from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from overpick._data.access import negated
from overpick._data.metrics.registry import METRICS
from overpick._data.results import Results

Column = NDArray[Any]


@dataclass(frozen=True)
class ScoringRule:
    metric: str
    positive_label: Any = None

    @property
    def is_mean(self) -> bool:
        return METRICS[self.metric].is_mean

    def results(self, table: NDArray[Any], y_true: Column, **options: Any) -> Results:
        """Score a rows x candidates table of predictions. Losses come back negated."""
        results = Results.from_predictions(
            table, y_true, self.metric, positive_label=self.positive_label, **options
        )
        return results if results.greater_is_better else negated(results)
