"""The Berkeley Function Calling Leaderboard: a line of totals, and then only the failures."""

import re

from overpick._readers.files import documents
from overpick._readers.logs.runs import Json, Run, Sample, Tool, has
from overpick._util.errors import InputError

_PATH = re.compile(
    r".*?/(?P<model>[^/]+)(/(non_live|live|multi_turn|format_sensitivity|agentic(/memory/\w+)?))?"
    r"/BFCL_v\d+_(?P<task>\w+)_score\.json"
)


def _parse(run: Run, header: Json) -> list[Run] | None:
    if not has(header, "accuracy", "correct_count", "total_count"):
        return None
    _, *failures = (row for _, row in documents.rows(run.source))
    if path := _PATH.fullmatch(run.source.path.absolute().as_posix()):
        run.name, run.task = path["model"], path["task"]
    elif not (failures or run.source.path.stem.endswith("_score")) or any(
        row.get("valid") is not False for row in failures
    ):
        return None
    run.size, run.unlisted, run.totals = int(header["total_count"]), 1, header
    if len(failures) != run.size - header["correct_count"]:
        raise InputError(f"{run.place} counts other failures than it lists. Copy it again.")
    for id_ in (str(row["id"]) for row in failures):
        run.rows.add(Sample(id_), {"accuracy": 0})
    run.rows.offer("accuracy")
    return [run]


TOOL = Tool("BFCL", {"lines": _parse, "document": _parse})
