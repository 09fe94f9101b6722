"""Five kinds of work, each run whole and then killed and restarted, to compare the vaults."""

import json
import os
import re
import shutil
import signal
from collections import Counter
from dataclasses import dataclass
from unittest.mock import patch

from tests.support import files, videos
from tests.support.faults import write_points
from tests.support.servers.anthropic_api import AnthropicApi, answer, message, shaped, using
from tests.support.servers.site import PROSE
from vaultagent.vault.files import Vault

ONCE = ("run", "--once")
# These record attempts, calls and what was read, or show the others. They must only be whole.
_RECORDS = (
    "Agent/State.md",
    "Agent/Spend.md",
    "Agent/Portrait.svg",
    "Agent/Log/",
    "Agent/Memory/Sources/",
)
_VARYING = re.compile(
    r"\d{4}-\d\d-\d\d|\d\d:\d\d(:\d\d)?| %%\w+ \(.*?%%"
    r"|(agent_read:|agent_machine:|vaultagent:attention) \w+"
)


class Model(AnthropicApi):
    """Its reply follows from the request, so a call that is made again is plain to see."""

    def usual(self, call):
        shape = json.dumps(call.get("output_config", {}).get("format", ""))
        tools = {tool["name"] for tool in call.get("tools", ())}
        if '"route"' in shape:
            return shaped(route="full")
        if '"decision"' in shape:
            return shaped(decision="do", message="Briefly.", title="Soil", find_out=["A?", "B?"])
        if '"journal"' in shape:
            fact = {"note": 1, "text": "Lives in Paris.", "replaces_line": 0, "episodes": [1]}
            lesson = {"text": "Be brief.", "episodes": [1]}
            return shaped(journal="A day in Paris.", lessons=[lesson], facts=[fact])
        if shape != '""':
            return answer()
        if not tools or isinstance(call["messages"][-1]["content"], list):
            return message("The beds are clay.")
        if "agenda_add" not in tools:
            return using(("search", {"query": "beds"}))
        reminder = {"kind": "reminder", "text": "Lime the beds", "when": "in 3 days"}
        return using(("remember", {"text": "The beds are clay."}), ("agenda_add", reminder))


def link(rig, site):
    rig.write("Inbox/A.md", f"{site.serve('/a')} for Sunday")
    return ONCE


def video(rig, site):
    size = (480, 270)
    slides = [slide.drawn(size) for slide in videos.deck(4)[::2]]
    pictures = videos.shown(slides, [8, 8], rate=1)
    files.media(rig.root / "Inbox/Talk.mp4", pictures=pictures, rate=1)
    rig.write("Inbox/Talk.vtt", videos.vtt((4 * n, 4 * n + 3, PROSE[n]) for n in range(4)))
    return ONCE


def chat(rig, site):
    rig.write("Inbox/A.md", "The beds turned out to be clay, so they need liming in a few days.")
    return ONCE


def task(rig, site):
    rig.write("Agent/Tasks/Soil.md", "Write up my soil.\n")
    return ONCE


def sleep(rig, site):
    rig.agent.kit.episodes.keep("I live in Paris", "owner", "abcdef0123")
    return ("sleep",)


KINDS = {"link": link, "video": video, "message": chat, "task": task, "sleep": sleep}


@dataclass(frozen=True)
class Outcome:
    point: str  # empty if the work ended before it
    differing: list[str]
    torn: list[str]
    repeated_calls: int

    @property
    def repeated_in_flight(self):
        """A call is in flight until its cost has been entered."""
        return self.repeated_calls > 0 and self.point.endswith("Spend.md")

    @property
    def is_sound(self):
        return not (self.differing or self.torn or self.repeated_calls - self.repeated_in_flight)


class Trial:
    """`points` are those of a run that is left alone."""

    def __init__(self, kind, rig, site, model):
        self._root, self._model = rig.root, model
        self._home = rig.root.with_name("trial-home")
        self._start = rig.root.with_name("start")
        with patch.dict(os.environ, VAULTAGENT_BRAIN="offline"):
            rig.once()
            self._command = KINDS[kind](rig, site)
            rig.restart()
        shutil.copytree(self._root, self._start)
        self._reset()
        status, self.points = self._run()
        assert status == 0, self._root.with_name("terminal").read_text()
        self.calls, self._expected = len(model.calls), self._contents()

    def killed_at(self, point):
        """`point` counts from 1."""
        self._reset()
        status, points = self._run(point)
        reached = points[point - 1] if len(points) >= point else ""
        assert status == (-signal.SIGKILL if reached else 0), (status, reached)
        torn = self._torn()
        assert self._run()[0] == 0
        found = self._contents()
        differing = {path for (path, _), _ in found.items() ^ self._expected.items()}
        repeated = len(self._model.calls) - self.calls
        return Outcome(reached, sorted(differing), torn + self._torn(), repeated)

    def _run(self, point=0):
        settings = {"HOME": str(self._home), "READ_SCREEN": "false", "QUIET_HOURS": "none"}
        with patch.dict(os.environ, {f"VAULTAGENT_{k}": v for k, v in settings.items()}):
            return write_points.run(self._root, self._command, point)

    def _reset(self):
        shutil.rmtree(self._home, ignore_errors=True)
        shutil.rmtree(self._root)
        shutil.copytree(self._start, self._root)
        self._model.calls.clear()

    def _contents(self):
        """Of every file, hidden ones too, but for the times in them."""
        found = Counter()
        for file in filter(lambda one: one.is_file(), self._root.rglob("*")):
            path = file.relative_to(self._root).as_posix()
            if not path.startswith(_RECORDS):
                text = _VARYING.sub("", file.read_bytes().decode("latin-1"))
                found[_VARYING.sub("", path), text] += 1
        return found

    def _torn(self):
        vault, torn = Vault(self._root), []
        for path in vault.walk().files:
            note = vault.read(path)
            endings = {".jpg": b"\xff\xd9", ".canvas": b"}", ".svg": b">"}
            ending = endings.get(path[path.rindex(".") :], b"")
            if not note.raw or not note.raw.rstrip().endswith(ending) or note.problem:
                torn.append(path)
        return torn
