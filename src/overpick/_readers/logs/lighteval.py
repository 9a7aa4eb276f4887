"""lighteval: `details/<model>/<time>/details_<task>_<time>.parquet`, from `--save-details`."""

import re

from overpick._readers.logs.runs import Run, Sample, Tool, at, document_at, text_digest

_FILE_NAME = re.compile(
    r"details_(?P<key>(?P<task>.+?)(\|(?P<shots>\d+))?)_(?P<time>\d{4}-[\dT.-]+)"
)
_METRIC = re.compile(r"metrics?\.(.+)")  # before 0.11 it was the plural, and rows had no ids


def _parse(run: Run, _: None) -> list[Run] | None:
    if not (named := _FILE_NAME.fullmatch(run.source.path.stem)):
        return None
    from overpick._readers.files.parquet import read_parquet

    sheet = read_parquet(run.source)
    for number in range(sheet.n_rows):
        row = {column.name: column.cell(number) for column in sheet.columns}
        digest = text_digest(row.get("doc.query") or row.get("example"))
        scores = {metric[1]: row[metric[0]] for metric in filter(None, map(_METRIC.match, row))}
        run.rows.add(Sample(row.get("doc.id") or digest or str(number), digest), scores)
    run.task, run.time, run.batch = named["task"], named["time"], (run.folder, named["time"])
    run.task_settings, run.weighting = {"shots": named["shots"]}, "macro"
    if root := next((up for up in run.folder.parent.parents if up.name == "details"), None):
        run.name = run.folder.parent.relative_to(root).as_posix()
        results = document_at(root.parent / "results" / run.name / f"results_{run.time}.json")
        run.totals = dict(at(results, "results", named["key"]) or {})
    return [run] if run.rows.cells else None


TOOL = Tool("lighteval", {"parquet": _parse}, counts_repeats=True)
