"""How to read result files: the keywords of `read`, which are also the command line's flags."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal, get_args

from overpick._util.checks import one_of
from overpick._util.errors import InputError, option

# "dates" are a time that was found and not declared, so they alone have no option.
Role = Literal["group", "strata", "weights", "label", "runs", "time", "dates", "task"]
TABLE_OPTIONS = (
    *("label", "ignore", "candidates_in", "sheet", "candidate_column", "example_column", "runs"),
    *("filter", "scorer", "metric"),
)
_SPECIFIC = (*TABLE_OPTIONS, "tasks_as_candidates", "instances")  # the rest apply to all files


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """What a file cannot say for itself.

    Parameters
    ----------
    errors
        1 means wrong and 0 means right.
    lower_is_better
        The cells are losses, costs or other scores of which less is better.
    higher_is_better
        The cells are scores of which more is better, whatever their name or range suggests.
    missing
        Count empty cells as wrong, or drop the examples that have one.
    label
        Column of true labels. The other columns then hold predictions.
    metric
        With --label: accuracy (the default), balanced_accuracy, f1, f1_macro, mcc, roc_auc,
        log_loss, squared_error, absolute_error, r2 and others. Without it: which of the
        metrics or score columns in the files to use.
    tolerance
        With --label: a prediction is right if it lies this close to the label.
    positive_label
        With --label: the class that f1, precision, recall and probabilities refer to.
    group
        Column that names clusters of related examples, which are resampled whole.
        Default: a column called group or cluster.
    strata
        Column that names fixed shares of the examples, such as classes.
    weights
        Column of example weights.
    runs
        Column that names the training run of each row. Default: a column called seed.
    time
        Column of dates or steps, where neighbouring examples depend on each other.
        Default: a column of dates, if the dependence shows.
    no_time
        The examples' order and dates mean nothing.
    ignore
        Column to leave out; * matches any text. Repeat the flag for more.
    candidates_in
        Whether each column or each row of a wide table is a candidate.
    candidate_column
        In a long table, the column that names the candidate. Repeat the flag to combine several.
    example_column
        The column that names the example. Repeat the flag to combine several.
    task
        Which tasks to use; * matches any text. Several tasks become strata.
    macro
        Column of tasks, each of which then counts equally. For logs: task.
    pooled
        Every example counts equally, whatever its task.
    tasks_as_candidates
        The logs' tasks are different prompts for the same examples: compare them.
    filter
        Which lm-evaluation-harness filter to use.
    scorer
        Which Inspect scorer to use.
    instances
        The size of a SWE-bench set, or a file that lists its ids, one on each line.
    trust_ids
        Join logs by example id even where the examples' contents differ.
    sheet
        Which sheet of a workbook to use.
    encoding
        Text encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    delimiter
        The character between fields, or "tab". Default: found from the file.
    decimal
        The decimal mark, "." or ",", where numbers such as 1,234 leave it open.
    """

    errors: bool = False
    lower_is_better: bool = False
    higher_is_better: bool = False
    missing: Literal["wrong", "drop"] | None = None
    label: str | None = None
    metric: str | None = None
    tolerance: float | None = None
    positive_label: str | None = None
    group: str | None = None
    strata: str | None = None
    weights: str | None = None
    runs: str | None = None
    time: str | None = None
    no_time: bool = False
    ignore: tuple[str, ...] = ()
    candidates_in: Literal["columns", "rows"] | None = None
    candidate_column: tuple[str, ...] = ()
    example_column: tuple[str, ...] = ()
    task: tuple[str, ...] = ()
    macro: str | None = None
    pooled: bool = False
    tasks_as_candidates: bool = False
    filter: str | None = None
    scorer: str | None = None
    instances: str | None = None
    trust_ids: bool = False
    sheet: str | None = None
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    n_jobs: int | None = None  # on the command line, each command's own --jobs

    def __post_init__(self) -> None:
        # Python callers may give one name for a list of them, and numbers or paths for text.
        for name in ("ignore", "candidate_column", "example_column", "task"):
            given = getattr(self, name)
            several = given if isinstance(given, list | tuple) else [given] * (given is not None)
            object.__setattr__(self, name, tuple(map(str, several)))
        for name in _TEXTS:
            if getattr(self, name) is not None:
                object.__setattr__(self, name, str(getattr(self, name)))
        for name, choices in _CHOICES.items():
            if getattr(self, name) is not None:
                one_of(name, getattr(self, name), choices)
        if self.errors + self.lower_is_better + self.higher_is_better > 1:
            raise InputError("Give only one of --errors, --lower-is-better and --higher-is-better.")
        if self.time is not None and self.no_time:
            raise InputError("Give only one of --time and --no-time.")
        if self.macro is not None and self.pooled:
            raise InputError(f"Give only one of {option('macro')} and {option('pooled')}.")
        if self.label is not None and self.states_direction:
            raise InputError(
                "With --label the metric says which direction is better: leave out --errors, "
                "--lower-is-better and --higher-is-better."
            )
        if self.label is None and (self.tolerance, self.positive_label) != (None, None):
            raise InputError("--tolerance and --positive-label need --label COLUMN.")

    def check_apply(self, files: str, applicable: Collection[str]) -> None:
        """Refuse an option that would do nothing for these files: its user expects otherwise."""
        for name in _SPECIFIC:
            if getattr(self, name) and name not in applicable:
                raise InputError(f"{option(name)} does not apply to {files}. Leave it out.")

    @property
    def states_direction(self) -> bool:
        return self.errors or self.lower_is_better or self.higher_is_better

    @property
    def roles(self) -> dict[Role, str]:
        """The columns that options name, by the part that each plays."""
        asked = {role: getattr(self, role, None) for role in get_args(Role)}
        asked["task"] = self.macro
        return {role: name for role, name in asked.items() if name is not None}

    @property
    def named_columns(self) -> list[str]:
        """The columns whose cells are names, to be kept as they are spelled."""
        named = (self.group, self.strata, self.runs, *self.candidate_column, *self.example_column)
        return [name for name in named if name is not None]


_TEXTS = (
    *("label", "metric", "positive_label", "group", "strata", "weights", "filter", "scorer"),
    *("instances", "sheet", "encoding", "delimiter", "runs", "time", "macro"),
)
_CHOICES = {
    "missing": ("wrong", "drop"),
    "candidates_in": ("columns", "rows"),
    "decimal": (".", ","),
}
