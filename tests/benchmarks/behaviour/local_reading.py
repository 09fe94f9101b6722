"""A real language model answers and writes from the lived-in vault. It runs only when it is named.

Set LOCAL_MODEL_URL and LOCAL_MODEL. It prints each reply, and how many of a few words that a right
one would have are in it. That is no score: read the replies.
"""

import os
from unittest.mock import patch

from tests.benchmarks.bench import show, timed
from tests.benchmarks.finding.lived import kept
from vaultagent.core.progress import ignore_progress

MESSAGES = (
    ("What other causes of the Black Death have been proposed? Number them.", ("anthrax", "Twigg")),
    ("expand point 2", ()),
    ("Compara la sequía del Amazonas de 2005 con la de 2010.", ("734", "160")),
)
TASK = "Agent/Tasks/Dissent.md"
ESSAY = (
    "Write two paragraphs on what religious dissent cost the dissenters, from [[Martin Luther]] "
    "and [[Huguenot]]. Quote each once.\n"
)


def run(bench):
    settings = {"BRAIN": "openai", "BRAIN_URL": os.environ["LOCAL_MODEL_URL"]}
    settings |= {"MODEL": os.environ["LOCAL_MODEL"], "TURN_SECONDS": "600", "TURN_STEPS": "3"}
    with (
        kept.current(bench) as rig,
        patch.dict(os.environ, {f"VAULTAGENT_{key}": value for key, value in settings.items()}),
    ):
        for text, wanted in MESSAGES:
            seconds, done = timed(lambda text=text: rig.command("say", text, seconds=None))
            found = sum(word in done.stdout for word in wanted)
            show(text, f"{found} of {len(wanted)}", f"{seconds:.0f} s\n{done.stdout}{done.stderr}")
        rig.write(TASK, ESSAY)
        seconds, _ = timed(rig.agent.tasks.work_on, TASK, ignore_progress)
        task = rig.note(TASK)
        show("an essay", task.get("agent_status"), f"{seconds:.0f} s\n{task.body}")
        if result := rig.agent.index.resolve(task.get("agent_result").strip("[]") or "-"):
            print(rig.note(result).body)
        rig.restart()
