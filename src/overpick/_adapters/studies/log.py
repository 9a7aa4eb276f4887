"""What a study's trials recorded, read back as one table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from optuna.study import Study
from optuna.trial import FrozenTrial, TrialState

from overpick._adapters.studies.layout import Layout, Rows
from overpick._adapters.studies.packing import unpack
from overpick._adapters.studies.storage import DAMAGED, kept_by
from overpick._results.checks import InputError
from overpick._results.table import Results


@dataclass(frozen=True, eq=False)
class Log:
    """The finished trials that recorded results."""

    layout: Layout
    trials: list[FrozenTrial]
    table: NDArray[Any]  # examples x trials

    @classmethod
    def of(cls, study: Study, trials: Sequence[FrozenTrial]) -> Self | None:
        """None until a trial has finished. Failed ones are left out; pruned ones were tries."""
        states = (TrialState.COMPLETE, TrialState.PRUNED)
        trials = [trial for trial in trials if trial.state in states and kept_by(trial)]
        if not trials:
            return None
        columns = [unpack(kept_by(trial).get("outcomes")) for trial in trials]
        layout = Layout.loaded(kept_by(study))
        if len({column.shape for column in columns}) > 1 or len(columns[0]) != len(layout.sealed):
            raise InputError(DAMAGED)
        return cls(layout, trials, np.stack(columns, axis=1))

    @property
    def names(self) -> list[str]:
        return [f"trial {trial.number}" for trial in self.trials]

    @property
    def has_completed(self) -> bool:
        return any(trial.state == TrialState.COMPLETE for trial in self.trials)

    def feasible(self, also: Collection[str | None] = ()) -> Self:
        """Without the trials that violate a constraint, except those named."""
        kept = [
            position
            for position, (name, trial) in enumerate(zip(self.names, self.trials, strict=True))
            if name in also or all(value <= 0 for value in constraints_of(trial))
        ]
        return replace(self, trials=[self.trials[j] for j in kept], table=self.table[:, kept])

    def results(self, rows: Rows | slice) -> Results:
        return self.layout.results(self.table, rows, self.names)

    def name_of(self, trial: Any, role: str) -> str:
        """The name of a trial that is given by name, by number or as itself."""
        trial = trial.number if isinstance(trial, FrozenTrial) else trial
        name = f"trial {trial}" if isinstance(trial, Integral) else trial
        if not isinstance(name, str) or name not in self.names:
            raise InputError(
                f"Cannot take {name!r} as the {role}: it has no results, or did not finish. Give "
                f"the name or number of a trial that has, such as {self.names[0]!r}."
            )
        return name


def constraints_of(trial: FrozenTrial) -> list[float]:
    """The trial is feasible if none of these is above zero."""
    if hasattr(trial, "constraints"):
        return list(trial.constraints.values())
    return list(trial.system_attrs.get("constraints") or ())  # where Optuna 4 keeps them
