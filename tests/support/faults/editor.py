"""The owner's editor, in another process, saving a note while the agent keeps changing it."""

import random
import re
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from vaultagent.core.errors import TryLater

PATH = "Agent/Tasks/Shared.md"
WAYS = ("in place", "by rename")
_PAUSE_SECONDS = (0.005, 0.025)


def against_the_agent(rig, way, edits):
    """How many of the editor's lines were lost, and how many edits the agent made meanwhile."""
    file, made = rig.write(PATH, "---\nmine: 1\n---\n"), 0
    with subprocess.Popen([sys.executable, __file__, file, way, str(edits)]) as editor:
        while editor.poll() is None:
            with suppress(TryLater):
                made += rig.agent.writer.set_properties(PATH, {"agent_attempts": made}, "job")
    assert editor.returncode == 0
    kept = set(re.findall(r"^Line (\d+)$", file.read_text(), re.MULTILINE))
    return edits - len(kept), made


def _edit(file, way, edits):
    """It reads the note afresh each time, so a line that is lost once stays lost."""
    chance = random.Random(0)
    for number in range(edits):
        time.sleep(chance.uniform(*_PAUSE_SECONDS))
        text = f"{file.read_text()}Line {number}\n"
        if way == "in place":
            file.write_text(text)
        else:
            file.with_name(".editor").write_text(text)
            file.with_name(".editor").replace(file)


if __name__ == "__main__":
    _edit(Path(sys.argv[1]), sys.argv[2], int(sys.argv[3]))
