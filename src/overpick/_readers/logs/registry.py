"""Recognises the logs of evaluation tools, and hands them to each tool's reader."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from overpick._readers.files.archive import Archive
from overpick._readers.files.source import Source
from overpick._readers.logs import inspect_ai, lm_eval, lm_eval_files, promptfoo, swe_bench
from overpick._readers.options import ReadOptions
from overpick._readers.phrases import listed
from overpick._readers.table import Table
from overpick._util.errors import InputError

_LM_EVAL = "lm-evaluation-harness"
# The options that each tool takes, beyond those that apply to all files.
_OPTIONS = {
    _LM_EVAL: ("tasks_as_candidates", "filter", "metric"),
    "Inspect": ("tasks_as_candidates", "scorer", "metric"),
    "promptfoo": ("metric",),
    "SWE-bench": ("instances",),
}


@dataclass(frozen=True)
class Log:
    """A file that a tool wrote."""

    tool: str
    source: Source
    content: Any = None
    has_examples: bool = True  # False for a file of totals


def log_in_archive(source: Source, archive: Archive) -> Log | None:
    is_log = inspect_ai.is_archive(archive)
    return Log("Inspect", source, inspect_ai.log_of_archive(archive)) if is_log else None


def log_in_lines(source: Source, first: Any) -> Log | None:
    """Recognise JSON Lines by the first object."""
    return Log(_LM_EVAL, source) if lm_eval_files.is_sample(first) else None


def log_in_document(source: Source, content: Any) -> Log | None:
    if lm_eval_files.is_sample(content[0] if isinstance(content, list) and content else content):
        return Log(_LM_EVAL, source)
    if lm_eval_files.is_summary(content):
        return Log(_LM_EVAL, source, has_examples=False)
    if inspect_ai.is_log(content):
        return Log("Inspect", source, inspect_ai.log_of(content, source))
    if promptfoo.is_log(content):
        return Log("promptfoo", source, promptfoo.log_of(content, source))
    if swe_bench.is_log(content):
        return Log("SWE-bench", source, swe_bench.log_of(content, source))
    return None


def log_in_text(source: Source) -> Log | None:
    """Recognise a file that is in no other container, before it is taken for a CSV."""
    return None


def read_logs(logs: Sequence[Log], options: ReadOptions) -> Table:
    """Read the logs as one table. Files of totals are among them."""
    used = [log for log in logs if log.has_examples]
    if not used:
        raise InputError(
            f"{logs[0].source.name} holds only averages. Run lm_eval with --log_samples, and pass "
            "its output folder or its samples_*.jsonl files."
        )
    tool, *others = dict.fromkeys(log.tool for log in used)
    if others:
        tools = listed([tool, *others])
        raise InputError(f"These are logs of several tools: {tools}. Pass those of one.")
    options.check_apply(f"{tool} logs", _OPTIONS[tool])
    contents = [log.content for log in used]
    match tool:
        case "Inspect":
            return inspect_ai.read_inspect(contents, options)
        case "promptfoo":
            return promptfoo.read_promptfoo(contents, options)
        case "SWE-bench":
            return swe_bench.read_swe_bench(contents, options)
    return lm_eval.read_lm_eval([log.source for log in used], options)
