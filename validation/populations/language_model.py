"""A stand-in for a language model, whose true accuracy under any prompt is known.

A prompt is made of tips, which the stand-in also writes when asked for a better prompt, and of
demonstrations. Each has a true effect on the margin of every question, and a quirk on each one,
so prompts that share tips err alike. A question whose answer is in the prompt is always right.
"""

import json
import re
import zlib
from functools import cache
from typing import NamedTuple

import dspy
import numpy as np
from dspy.lm15 import Message, Response, TextPart, Usage
from scipy.special import ndtr

N_QUESTIONS = 1000
QUIRK = 0.4  # of a tip or a demonstration, beside a difficulty of 1
_QUESTION = re.compile(r"Question (\d+)\?")
_PART = re.compile(r"Tip \d+\.|Question \d+\?")


class _Draws(NamedTuple):
    effect: float
    noise: np.ndarray  # for each question


class StandIn:
    """`effect` is the spread of the true effects. With `pastes`, new prompts quote questions."""

    def __init__(self, seed=0, effect=0.1, pastes=False):
        self.seed, self.effect, self.pastes = seed, effect, pastes
        self.rng = np.random.default_rng(seed)
        self.draws = cache(self._draws)
        self.n_answers = 0

    def _draws(self, part):
        rng = np.random.default_rng([self.seed, zlib.crc32(part.encode())])
        return _Draws(self.effect * rng.normal(), rng.normal(size=N_QUESTIONS))

    def _level(self, parts):
        return sum(self.draws(part).effect for part in parts)

    def true_accuracy(self, prompt):
        """On questions that the prompt does not quote."""
        return float(ndtr(self._level(sorted(set(_PART.findall(prompt))))))

    def answer(self, prompt, question):
        self.n_answers += 1
        parts, number = sorted(set(_PART.findall(prompt))), int(_QUESTION.search(question)[1])
        quirks = QUIRK * sum(self.draws(part).noise[number] for part in parts)
        noise = (self.draws("").noise[number] + quirks) / np.sqrt(1 + QUIRK**2 * len(parts))
        is_quoted = f"Question {number}?" in parts
        return "right" if is_quoted or self._level(parts) + noise > 0 else "wrong"

    def rewrite(self, request):
        """The prompt in the request with one more tip."""
        parts = [one for one in _PART.findall(request) if self.pastes or one.startswith("Tip")]
        return " ".join([*dict.fromkeys(parts), f"Tip {self.rng.integers(10**9)}."])

    # As GEPA calls models.

    def task_lm(self, messages):
        system, user = messages
        return self.answer(system["content"], user["content"])

    def reflection_lm(self, request):
        return f"```\n{self.rewrite(request)}\n```"

    # As DSPy does.

    def dspy_lm(self):
        return dspy.BaseLM("stand-in", cache=False, engine=_Engine(self))

    def true_accuracy_of(self, program):
        (predictor,) = program.predictors()
        demos = [demo["question"] for demo in predictor.demos]
        return self.true_accuracy(" ".join([predictor.signature.instructions, *demos]))


class _Engine:
    def __init__(self, model):
        self.model = model

    def complete(self, request):
        *earlier, last = ("".join(part.text for part in one.parts) for one in request.messages)
        wanted = request.system.partition("Your output fields are:")[2].partition("\nAll ")[0]
        fields = re.findall(r"^\d+\. `(\w+)`", wanted, re.M)
        if fields == ["answer"]:
            reply = self.model.answer(" ".join([request.system, *earlier]), last)
        else:
            reply = self.model.rewrite(last)
        if "JSON object" in last:
            text = json.dumps(dict.fromkeys(fields, reply))
        else:
            text = "".join(f"[[ ## {name} ## ]]\n{reply}\n" for name in fields)
        message, usage = Message.assistant([TextPart(text)]), Usage(0, 0, 0)
        return Response(None, "stand-in", message, "stop", usage)


def questions(start, stop):
    """In GEPA's default format."""
    return [
        {"input": f"Question {number}?", "answer": "right", "additional_context": {}}
        for number in range(start, stop)
    ]


def dspy_questions(start, stop):
    return [
        dspy.Example(question=one["input"], answer="right").with_inputs("question")
        for one in questions(start, stop)
    ]


def is_right(example, prediction, trace=None, pred_name=None, pred_trace=None):
    return example.answer == prediction.answer
