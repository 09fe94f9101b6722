"""A real language model on loopback, end to end. It runs only when it is named.

Set LOCAL_MODEL_URL and LOCAL_MODEL. It prints what happened, since no score would be fair.
"""

import os
from unittest.mock import patch

from tests.benchmarks.bench import show, timed
from tests.support.rig import section
from tests.support.servers.site import Site


def run(bench):
    settings = {"BRAIN": "openai", "BRAIN_URL": os.environ["LOCAL_MODEL_URL"]}
    settings |= {"MODEL": os.environ["LOCAL_MODEL"], "TURN_SECONDS": "600", "TURN_STEPS": "3"}
    with (
        Site() as site,
        patch.dict(os.environ, {f"VAULTAGENT_{k}": v for k, v in settings.items()}),
    ):
        rig = bench.rig()
        rig.write("Garden.md", "The hose hangs in the blue shed.")
        for text, wanted in (
            ("Where is the hose?", ("shed", "[[Garden")),
            ("What is 1234 * 5678? Use the calculate tool.", ("7006652",)),
            ("Can you remind me tomorrow at 10 to call Ana?", ("✓ Set for",)),
        ):
            seconds, reply = timed(rig.say, text)
            found = [one for one in wanted if one in reply.replace(",", "")]
            show(text, f"{len(found)} of {len(wanted)}", f"{seconds:.0f} s: {reply!r}")
        seconds, _ = timed(rig.capture, site.serve("/a"))
        note = rig.only_note
        show(
            "a summary",
            note.get("agent_summarizer"),
            f"{seconds:.0f} s: {section(note, 'summary')!r}",
        )
        rig.write("Agent/Tasks/Hose.md", "Write a short note on where my hose is kept.")
        seconds, _ = timed(rig.once)
        task = rig.note("Agent/Tasks/Hose.md")
        show("a task", task.get("agent_status"), f"{seconds:.0f} s: {task.body!r}")
        print(rig.text_in("Agent/Notes"))
        rig.restart()
