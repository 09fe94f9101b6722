"""Whether the evidence for a question or a task is in the first prompt, beside the release.

The model never calls a tool and passes nothing on, so a prompt holds only what code put there.
"""

import json
import os
import re
import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks.bench import show_beside
from tests.benchmarks.finding import scripted
from tests.benchmarks.finding.lived import kept, xquad
from tests.support.rig import until
from tests.support.servers.openai_api import completion

FROM_XQUAD = 16
_SETTINGS = {"QUIET_SECONDS": "1", "DAILY_MODEL_CALLS": "5000", "DAILY_BUDGET_USD": "1000"}
_OPENING_WORDS = 6  # by which a call is known to be about a message
_REPLY = "That is all in your notes, and I have gone through it point by point."


@dataclass(frozen=True)
class Case:
    kind: str
    text: str
    evidence: list[str]
    after: str = ""

    def found_in(self, call):
        """For each piece of evidence, whether the call holds it."""
        prompt = plain(scripted.text_of(call)) if call else ""
        return [plain(phrase) in prompt for phrase in self.evidence]

    def is_subject_of(self, call):
        return " ".join(plain(self.text).split()[:_OPENING_WORDS]) in plain(scripted.text_of(call))


class Model:
    def __init__(self):
        self.subject = ""

    def answer(self, call):
        if schema := scripted.schema_of(call):
            return completion(json.dumps(scripted.fitting(schema, self.subject)))
        return completion(_REPLY)


def plain(text):
    """Its words alone, since a prompt may escape or drop markup."""
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def cases(bench):
    """The questions and the tasks."""
    file = Path(__file__).with_name("first_prompt_cases.toml")
    written = tomllib.loads(file.read_text(encoding="utf-8"))
    every = xquad.questions(bench.data)
    picked = every[:: len(every) // FROM_XQUAD][:FROM_XQUAD]
    questions = [
        Case("XQuAD", one.es if number % 2 else one.en, [one.around_answer])
        for number, one in enumerate(picked)
    ]
    questions += [Case(**one) for one in written["questions"]]
    return questions, [Case(**one) for one in written["tasks"]]


def check_evidence(rig, every):
    """A phrase that is in no note would count against the prompts, and be no fault of theirs."""
    notes = [plain(file.read_text(encoding="utf-8")) for file in rig.root.rglob("*.md")]
    phrases = {plain(phrase) for case in every for phrase in case.evidence}
    missing = [phrase for phrase in phrases if not any(phrase in note for note in notes)]
    assert not missing, f"not in the vault: {missing}"


def first_of_question(rig, api, case):
    for text in filter(None, (case.after, case.text)):
        api.calls.clear()
        done = rig.command("say", text)
        assert not done.returncode, done.stderr
    calls = (call for call in api.calls if call["model"] == scripted.MAIN)
    return next(filter(case.is_subject_of, calls), None)


def first_and_writers_of_task(rig, api, case, number):
    """The writer's call is the last that asks the main model for prose."""
    api.calls.clear()
    path = f"Agent/Tasks/Request {number}.md"
    (rig.root / path).parent.mkdir(exist_ok=True)
    (rig.root / path).write_text(f"{case.text}\n", encoding="utf-8")
    until(lambda: rig.note(path).get("agent_status") not in ("", "open", "working"), 300)
    calls = list(filter(case.is_subject_of, api.calls))
    prose = [one for one in calls if one["model"] == scripted.MAIN and not scripted.schema_of(one)]
    return (calls[0] if calls else None), (prose[-1] if prose else None)


def scores(rig, questions, tasks):
    """Lists of scores by label, and the cases whose first prompt lacked some evidence."""
    model, found, missed = Model(), defaultdict(list), []

    def add(case, call, *labels):
        if call is None:
            print(f"  no such prompt was sent ({labels[-1]}): {case.text}")
        is_whole = all(case.found_in(call))
        for label in labels:
            found[label].append(is_whole)
        return is_whole

    settings = {f"VAULTAGENT_{key}": value for key, value in _SETTINGS.items()}
    with (
        scripted.serving(model.answer) as api,
        patch.dict(os.environ, settings),
        rig.running(unread=True),
    ):
        rig.command("search", "anything")  # waits for the index and its models
        for case in questions:
            model.subject = case.text
            call = first_of_question(rig, api, case)
            if not add(case, call, "questions and tasks", "questions", f"questions: {case.kind}"):
                missed.append(case)
        for number, case in enumerate(tasks):
            model.subject = case.text
            first, writers = first_and_writers_of_task(rig, api, case, number)
            if not add(case, first, "questions and tasks", "tasks"):
                missed.append(case)
            label = "tasks, the writer's prompt"
            add(case, writers, label, f"{label}: {case.kind}")
            found[f"{label}, by passage"] += case.found_in(writers)
    return found, missed


def run(bench):
    questions, tasks = cases(bench)
    asked = questions[:: bench.stride], tasks[:: bench.stride]
    with kept.current(bench) as rig:
        check_evidence(rig, [*questions, *tasks])
        ours, missed = scores(rig, *asked)
    theirs = {}
    if bench.release:
        with kept.released(bench) as rig:
            theirs, _ = scores(rig, *asked)
    print("  all the evidence is in the first prompt")
    for label in sorted(ours):
        show_beside(f"  {label}", ours[label], theirs.get(label))
    for case in missed:
        print(f"  missed: {case.text}")
