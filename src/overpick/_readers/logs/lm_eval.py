"""lm-evaluation-harness: the output of `--log_samples`."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from overpick._readers import vocabulary
from overpick._readers.files import documents
from overpick._readers.files.source import Source, short_names
from overpick._readers.logs.lm_eval_files import SampleFile, sample_files
from overpick._readers.logs.runs import Collector, Run, Sample, choice_phrase
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import chosen, listed, quoted
from overpick._readers.table import Table
from overpick._util.errors import InputError

_USUAL_METRICS = ("acc", "exact_match", "acc_norm", "prompt_level_strict_acc", "pass@1")


def read_lm_eval(sources: Sequence[Source], options: ReadOptions) -> Table:
    """Make a candidate of each run, which is a folder and a time stamp."""
    collector = Collector(options)
    files = list(sample_files(sources))
    collector.choose_tasks((file.task for file in files), sources[0].name)
    files = [file for file in files if file.task in collector.tasks]
    known: dict[str, Sample] = {}
    for file in files:
        file.load(known, collector.prefix(file.task), set(collector.asked.values()) - {"task"})
    known.clear()
    metric, filter_ = _choices(files, collector)
    for its_files, fallback in _runs(files, options):
        run = _run(its_files[0], fallback, is_one_task=len(collector.tasks) == 1)
        run = collector.start(run, [file.task for file in its_files])
        for file in its_files:
            with documents.laid_out_as("an lm-evaluation-harness run", file.source.name):
                _add(file, run, collector, metric, filter_)
    higher = files[0].stated("higher_is_better", files[0].task, metric)
    return collector.table(is_loss=metric in vocabulary.LIKE_LOSS if higher is None else not higher)


def _runs(files: list[SampleFile], options: ReadOptions) -> Iterable[tuple[list[SampleFile], str]]:
    """Group the files by run, in order of folder and time, each with a name to fall back on."""
    runs: dict[tuple[str, ...], tuple[list[SampleFile], str]] = {}
    for file, name in zip(files, short_names([file.source.path for file in files]), strict=True):
        folder = file.source.path.absolute().parent
        is_alone = not file.time or options.tasks_as_candidates
        given = file.source.named.name if file.source.named else ""
        key = (str(folder), file.time, file.source.name * is_alone, given)
        fallback = folder.name.replace("__", "/") if file.time else name
        runs.setdefault(key, ([], fallback))[0].append(file)
    return (runs[key] for key in sorted(runs, key=lambda key: key[:2] if key[1] else ()))


def _choices(files: list[SampleFile], collector: Collector) -> tuple[str, str]:
    """Choose the metric, and the first filter under which any answer at all is right."""
    options, place = collector.options, files[0].source.name
    offered = {name for file in files for name in file.filters}
    for file in files:
        if lost := file.lost_filters & offered:
            raise _cut_off(file, f"no rows for the filter {listed(lost)}")
    filters = _common(files, [list(file.filters) for file in files], "filter")
    if options.filter is not None:
        usable = [chosen(options.filter, filters, "--filter", place)]
    else:
        usable = filters
    offers = [list(file.filters[usable[0]].scores) for file in files]
    metrics = _common(files, offers, "metric with a score for each example")
    metric = _metric(files[0], metrics, options)
    scoring = (f for f in usable if any(any(file.filters[f].of(metric)) for file in files))
    filter_ = next(scoring, usable[0])
    phrases = [collector.task_phrase, choice_phrase("metric", metric, metrics)]
    phrases += [choice_phrase("filter", filter_, filters)] * (filters != ["none"])
    collector.notes.append(f"lm-evaluation-harness logs: {', '.join(phrases)}.")
    return metric, filter_


def _common(files: Sequence[SampleFile], offers: Sequence[list[str]], what: str) -> list[str]:
    common = offers[0]
    for file, offer in zip(files, offers, strict=True):
        common = [name for name in common if name in offer]
        if not common:
            whose = f" in common with {files[0].source.name}" if offer else ""
            raise InputError(
                f"{file.source.name} has no {what}{whose}. Leave it out, or choose a --task."
            )
    return common


def _metric(file: SampleFile, metrics: list[str], options: ReadOptions) -> str:
    if options.metric in file.lists:
        raise InputError(
            f"{file.source.name}: {options.metric} is computed over all examples, and has no score "
            f"for each. Choose from {listed(metrics)} with --metric."
        )
    if options.metric is not None:
        return chosen(options.metric, metrics, "--metric", file.source.name)
    return next((metric for metric in _USUAL_METRICS if metric in metrics), metrics[0])


def _run(file: SampleFile, fallback: str, *, is_one_task: bool) -> Run:
    settings = {
        "shots": file.stated("n-shot", file.task) if is_one_task else None,
        **_settings(file.stated("config", "model_args")),
        **_settings(file.stated("config", "gen_kwargs")),
        "chat_template": bool(file.stated("chat_template_sha")),
        "system_instruction": str(file.stated("system_instruction_sha"))[:8],
        "seed": file.stated("config", "random_seed"),
    }
    return Run(str(file.stated("model_name") or fallback), file.source, file.time, settings)


def _settings(given: Any) -> dict[str, Any]:
    if isinstance(given, str):
        return dict(part.partition("=")[::2] for part in given.split(","))
    return given if isinstance(given, dict) else {}


def _add(file: SampleFile, run: Run, collector: Collector, metric: str, filter_: str) -> None:
    """Add a file's scores to its run, and check them against the harness's own total."""
    rows = file.filters[filter_]
    scores = rows.of(metric)
    for sample, score in zip(rows.samples, scores, strict=True):
        collector.add(run, sample, score)
    mean = sum(scores) / len(scores)
    reported = file.stated("results", file.task, f"{metric},{filter_}")
    agrees = isinstance(reported, int | float) and math.isclose(mean, reported, abs_tol=1e-6)
    lack = f"{len(scores):,} of the run's {file.n_docs:,} docs" * (len(scores) < file.n_docs)
    if lack and not agrees:
        raise _cut_off(file, lack)
    if lack or file.lost_filters:
        lack = lack or f"no rows for the filter {listed(file.lost_filters)}"
        collector.notes.append(f"The log of {quoted(run.name)} may be cut off: it has {lack}.")
    if isinstance(reported, int | float) and not agrees:
        collector.notes.append(
            f"The harness reports {reported:.4g} for {quoted(run.name)} on {quoted(file.task)}, "
            f"but the samples average {mean:.4g}, which is used here."
        )


def _cut_off(file: SampleFile, lack: str) -> InputError:
    return InputError(
        f"{file.source.name} is cut off: it has {lack}. Copy or run it again, or leave it out."
    )
