"""Tables and logs, written as their tools write them."""

import csv
import json
import struct
import sys
import zipfile
import zlib

import openpyxl
import pyarrow as pa
from pyarrow import parquet

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


def write(path, rows):
    records = [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]
    match path.suffix:
        case ".csv" | ".tsv":
            with path.open("w", newline="", encoding="utf-8") as stream:
                csv.writer(stream, "excel" if path.suffix == ".csv" else "excel-tab").writerows(
                    rows
                )
        case ".jsonl":
            path.write_text("".join(json.dumps(record) + "\n" for record in records))
        case ".json":
            path.write_text(json.dumps({"columns": rows[0], "data": rows[1:]}))
        case ".parquet":
            parquet.write_table(pa.Table.from_pylist(records), path, row_group_size=3)
        case ".xlsx":
            workbook = openpyxl.Workbook()
            for row in rows:
                workbook.active.append(row)
            workbook.save(path)
    return path


def inspect_log(model, values, *, status="success", question="Why", **config):
    samples = [
        {"id": id_, "epoch": epoch, "input": f"{question} {id_}?", "target": question}
        | {"scores": {"match": {"value": value}, "rubric": {"value": {"tone": 0.25}}}}
        for id_, epochs in values.items()
        for epoch, value in enumerate(epochs, 1)
    ]
    spec = {"task": "quiz", "model": model, "created": "2026-01-01", "config": config}
    return {"version": 2, "status": status, "eval": spec, "samples": samples}


def write_zstd(path, members):
    """A ZIP file whose members are zstd in two frames, which `zipfile` cannot write."""
    body, directory = b"", b""
    for name, content in members.items():
        packed = zstd.compress(content[:9]) + zstd.compress(content[9:])
        sizes = (zlib.crc32(content), len(packed), len(content), len(name), 0)
        fields = struct.pack("<5H3I2H", 63, 0, 93, 0, 33, *sizes)
        directory += b"PK\1\2?\0" + fields + struct.pack("<3H2I", 0, 0, 0, 0, len(body))
        directory += name.encode()
        body += b"PK\3\4" + fields + name.encode() + packed
    end = struct.pack("<4H2IH", 0, 0, len(members), len(members), len(directory), len(body), 0)
    path.write_bytes(body + directory + b"PK\5\6" + end)


def write_inspect(path, log, packing, header="header.json"):
    members = {f"samples/{s['id']}_epoch_{s['epoch']}.json": s for s in log["samples"]}
    members[header] = {key: value for key, value in log.items() if key != "samples"}
    members = {name: json.dumps(content).encode() for name, content in members.items()}
    if packing == "zstd":
        write_zstd(path, members)
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)
    return path


def promptfoo(outcomes):
    rows = [
        {"promptIdx": column, "testIdx": test, "success": passed, "score": 0.5 + passed / 2}
        | {"provider": {"id": "gpt", "label": ""}, "prompt": {"label": label}, "vars": {"q": q}}
        for column, (label, tests) in enumerate(outcomes.items())
        for test, (q, passed) in enumerate(tests)
    ]
    return json.dumps({"results": {"version": 3, "results": rows[::-1]}})


def dump(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def terminal_bench(folder, results, ids=None):
    trials = [
        {"trial_name": f"t{i}.1-of-1", "task_id": f"t{i}", "is_resolved": bool(x) or None}
        for i, x in zip(ids or range(len(results)), results, strict=True)
    ]
    totals = {"accuracy": sum(results) / len(results), "resolved_ids": []}
    return dump(folder / "results.json", {"results": trials, **totals})


def harbor(folder, results, **unrewarded):
    """A job. None is a trial that crashed, which has the fields `unrewarded`."""
    for i, x in enumerate(results):
        agent = {"name": "cli", "model_info": {"name": "m"}}
        trial = {
            "task_name": f"t{i}",
            "trial_name": f"t{i}__x",
            "source": "tb",
            "agent_info": agent,
        }
        trial |= unrewarded if x is None else {"verifier_result": {"rewards": {"reward": x}}}
        dump(folder / f"t{i}__x" / "result.json", trial)
    counted = [x or 0 for x in results if x is not None or not unrewarded]
    stats = {"evals": {"cli__m__tb": {"metrics": [{"mean": sum(counted) / len(counted)}]}}}
    job = {"n_total_trials": len(results), "started_at": "2026-01-01", "stats": stats}
    return dump(folder / "result.json", job)


def helm(folder, results, model="m", subject="law"):
    def stat(name, mean, split="test", **more):
        return {"name": {"name": name, "split": split, **more}, "count": 1, "mean": mean}

    def record(i, *stats, **more):
        return {"instance_id": f"id{i}", "train_trial_index": 0, "stats": stats, **more}

    typos = {"perturbation": {"name": "typos"}}
    records = [record(i, stat("exact_match", x)) for i, x in enumerate(results)]
    records += [record(0, stat("exact_match", 0, **typos), **typos)]
    records += [record(99, stat("exact_match", 1, "valid"))]
    folder /= f"mmlu:subject={subject},method=joint,model={model}"
    totals = [stat("exact_match", sum(results) / len(results)), stat("exact_match", 1, "valid")]
    dump(folder / "stats.json", [*totals, stat("exact_match", 0, **typos)])
    return dump(folder / "per_instance_stats.json", records)


def lighteval(folder, results, task="quiz|0", *, is_old=False):
    time = "2026-01-01T00-00-00.000001"
    rows = [
        {"example": f"{task[:4]} {i}?", "metrics": {"em": x}}
        if is_old
        else {"doc": {"id": str(i), "query": f"{task[:4]} {i}?", "choices": ["a"]}}
        | {"metric": {"em": x}}
        for i, x in enumerate(results)
    ]
    totals = {"results": {task: {"em": sum(results) / len(results)}}}
    dump(folder / "results/org/m" / f"results_{time}.json", totals)
    path = folder / "details/org/m" / time / f"details_{task}_{time}.parquet"
    path.parent.mkdir(parents=True, exist_ok=True)
    parquet.write_table(pa.Table.from_pylist(rows), path)
    return path


def tau_bench(folder, results, domain="airline"):
    trials = [
        {"task_id": i, "trial": 0, "reward": x, "traj": []}
        | {"info": {"task": {"instruction": f"{domain} {i}"}}}
        for i, x in enumerate(results)
    ]
    return dump(folder / "results.json", trials)


def tau2(folder, results):
    """None is a simulation that never ran."""
    simulations = [
        {"task_id": str(i), "trial": 0, "reward_info": {"reward": x or 0}}
        | {"termination_reason": "infrastructure_error" if x is None else "user_stop"}
        for i, x in enumerate(results)
    ]
    info = {"agent_info": {"llm": "m"}, "environment_info": {"domain_name": "retail"}}
    tasks = [{"id": str(i), "user_scenario": {"instructions": i}} for i in range(len(results))]
    return dump(folder / "results.json", {"info": info, "tasks": tasks, "simulations": simulations})


def evalplus(folder, results):
    solutions = {
        f"Kata/{i}": [{"base_status": "pass", "plus_status": "pass" if x else "fail"}]
        for i, x in enumerate(results)
    }
    return dump(folder / "m_eval_results.json", {"hash": "0", "eval": solutions})


def bfcl(folder, results, category="simple"):
    totals = {"correct_count": sum(results), "total_count": len(results)}
    lines = [{"accuracy": sum(results) / len(results), **totals}]
    lines += [{"id": f"{category}_{i}", "valid": False} for i, x in enumerate(results) if not x]
    path = dump(folder / "m" / "non_live" / f"BFCL_v4_{category}_score.json", None)
    path.write_text("\n".join(map(json.dumps, lines)))
    return path


def trec_eval(folder, results):
    """As under -c, where a query without results (None) counts as 0."""
    lines = [("map", i, f"{x:.4f}") for i, x in enumerate(results) if x is not None]
    lines += [("num_ret", 0, 9), ("runid", "all", "mine"), ("num_q", "all", len(results))]
    lines += [("map", "all", f"{sum(filter(None, results)) / len(results):.4f}")]
    path = dump(folder / "run.eval", None)
    path.write_text("".join(f"{name:22}\t{query}\t{value}\n" for name, query, value in lines))
    return path


def mlflow_rows(results, run):
    assessments = [
        {"assessment_name": "answer", "expectation": {"value": "yes"}},
        {"assessment_name": "judge", "feedback": {"value": "no"}},
    ]
    return [
        {"trace_id": f"tr-{run}-{i}", "answer/value": "yes", "judge/value": "yes" if x else "no"}
        | {"request": {"messages": [{"content": f"q{i}"}]}, "assessments": assessments}
        for i, x in enumerate(results)
    ]


def mlflow(folder, results):
    return dump(folder / "results.json", mlflow_rows(results, folder.name))


def pydantic_evals(folder, results):
    """Each result is a verdict, a list of them, or None for a crash."""
    cases, failures = [], []
    for i, x in enumerate(results):
        case = {"name": f"Case {i + 1}", "inputs": f"q{i}", "source_case_name": None}
        if x is None:
            failures.append(case | {"error_stacktrace": "..."})
        else:
            verdicts = enumerate(x if isinstance(x, list) else [x])
            assertions = {f"check{j}": {"value": bool(one)} for j, one in verdicts}
            cases.append(case | {"assertions": assertions, "scores": {}})
    return dump(folder / "report.json", {"name": "task", "cases": cases, "failures": failures})
