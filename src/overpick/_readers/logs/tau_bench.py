"""tau-bench's list of trials, and tau2's simulations. Trials of a task are repeats."""

from overpick._readers.logs.runs import Json, Run, Sample, Tool, at, each_has, has, text_digest


def _parse(run: Run, content: Json) -> list[Run] | None:
    if each_has(content, "task_id", "trial", "reward", "traj"):
        for trial in content:
            # Each domain numbers its tasks from 0, and only their instructions tell them apart.
            digest = text_digest(at(trial, "info", "task", "instruction"))
            sample = Sample(str(trial["task_id"]), digest, (digest,) if digest else ())
            run.rows.add(sample, {"reward": trial["reward"]})
        return [run]
    # Where each simulation has a file of its own, an index has their rewards.
    trials = at(content, "simulations") or at(content, "simulation_index")
    if not (has(content, "tasks", "info") and each_has(trials, "task_id")):
        return None
    agent, run.time = at(content, "info", "agent_info") or {}, str(content.get("timestamp") or "")
    run.name = str(agent.get("llm") or "")
    run.task = str(at(content, "info", "environment_info", "domain_name") or "")
    run.settings = {"agent": agent.get("implementation"), **(agent.get("llm_args") or {})}
    digests = {str(task["id"]): text_digest(task.get("user_scenario")) for task in content["tasks"]}
    for trial in trials:
        id_, reward = str(trial["task_id"]), trial.get("reward", at(trial, "reward_info", "reward"))
        never_ran = trial.get("termination_reason") == "infrastructure_error"
        run.rows.add(Sample(id_, digests.get(id_, "")), {} if never_ran else {"reward": reward})
    return [run]


TOOL = Tool("tau-bench", {"document": _parse})
