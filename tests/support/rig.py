"""A real temporary vault, with the agent in this process or as the installed command."""

import secrets
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from unittest.mock import patch

from vaultagent.app.install import skeleton
from vaultagent.app.resident.lanes import Lanes
from vaultagent.app.resident.loop import Resident
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.clock import Clock
from vaultagent.library.notes import headings
from vaultagent.search.filters import Filters
from vaultagent.vault.files import Vault
from vaultagent.vault.markup import properties

COMMAND = str(Path(sys.executable).with_name("vaultagent"))


class MovableClock(Clock):
    """Stands still until it is moved."""

    def __init__(self):
        self._start = super().moment()
        self._seconds = 0

    def jump(self, seconds):
        """As when it is set, or the machine sleeps: the ticks do not move."""
        self._start += timedelta(seconds=seconds)

    def advance(self, seconds):
        self._seconds += seconds

    def now(self):
        return self.moment().astimezone().replace(tzinfo=None)

    def moment(self):
        return self._start + timedelta(seconds=self._seconds)

    def set(self, moment):
        """Time passes until a later moment. An earlier one can only be reached by a jump."""
        seconds = (moment - self.moment()).total_seconds()
        (self.advance if seconds >= 0 else self.jump)(seconds)

    def ticks(self):
        return self._seconds


def until(condition, seconds=60):
    """The deadline only stops a hang. No test measures speed."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return result


def section(note, name):
    return headings.text_of(note.body, name)


def snapshot(root):
    files = (file for file in root.rglob("*") if file.is_file())
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in files}


class Rig:
    def __init__(self, root):
        self.root = root
        self.clock = MovableClock()
        self.told = []

    @cached_property
    def agent(self):
        agent = Agent(self.root, self.clock)
        skeleton.install(agent)
        return agent

    @cached_property
    def resident(self):
        return Resident(self.agent, lambda message: self.told.append(message.render("en")))

    def restart(self):
        if resident := self.__dict__.pop("resident", None):
            with resident.holding_lock():
                pass
        if agent := self.__dict__.pop("agent", None):
            agent.index.close()

    def write(self, path, content):
        file = self.agent.vault.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def replace(self, path, old, new):
        text = self.agent.vault.read(path).text
        assert old in text
        self.write(path, text.replace(old, new, 1))

    def once(self):
        self.agent.settings.refresh()
        self.resident.once()

    def step(self, after=0):
        """Let `after` seconds pass, then run a round of the loop and the jobs that it starts."""
        self.clock.advance(after)
        # A quick job may have ended before the round does, so `busy` cannot tell that one ran.
        with patch.object(Lanes, "_work", autospec=True, side_effect=Lanes._work) as worked:
            self.resident.step()
            while self.resident.busy or worked.called:
                until(lambda: not self.resident.busy)
                worked.reset_mock()
                self.resident.step()

    def settle(self):
        self.step()
        self.step(after=3)

    def capture(self, content, name="Link.md"):
        self.write(f"Inbox/{name}", content)
        self.once()

    def say(self, text):
        key = secrets.token_hex(8)
        self.agent.unanswered.post(text, "terminal", key)
        answer = self.resident.answer({"ask": "say", "key": key, "alone": True})
        assert "error" not in answer, answer
        return answer["reply"]

    def setting(self, **values):
        text = self.agent.vault.read("Agent/Settings.md").text
        self.write("Agent/Settings.md", properties.splice(text, values))
        self.agent.settings.refresh()

    def text_in(self, folder):
        return "\n".join(note.text for note in self.notes(folder))

    def note(self, path):
        return Vault(self.root).read(path)

    def notes(self, folder):
        files = sorted((self.root / folder).glob("*.md"))
        return list(filter(None, (self.note(f"{folder}/{file.name}") for file in files)))

    @property
    def library(self):
        return self.notes("Library")

    @property
    def queue(self):
        return self.notes("Agent/Queue")

    @property
    def only_note(self):
        assert not self.queue, self.queue[0].text
        (note,) = self.library
        return note

    @property
    def only_failure(self):
        assert not self.library
        (note,) = self.queue
        assert note.get("agent_status") == "failed", note.text
        return note.get("agent_error")

    @property
    def home(self):
        return self.note("Agent/Home.md").text

    def find(self, query, limit=10, **filters):
        self.agent.settings.refresh()
        self.agent.index.catch_up(lambda _: None, -1)
        return self.agent.index.find(query, Filters(**filters), limit)

    def paths(self, query, **filters):
        return list(dict.fromkeys(hit.path for hit in self.find(query, **filters)))

    def command(self, *arguments, typed=None, seconds=300):
        line = [COMMAND, *map(str, arguments), "--vault", str(self.root)]
        return subprocess.run(
            line, input=typed, capture_output=True, text=True, timeout=seconds, check=False
        )

    @contextmanager
    def running(self, unread=False):
        with subprocess.Popen(
            [COMMAND, "run", "--vault", str(self.root)], stderr=subprocess.PIPE, text=True
        ) as process:
            try:
                assert any("Ctrl+C" in line for line in process.stderr), "it did not start"
                if unread:  # or a full pipe would stop it
                    threading.Thread(target=process.stderr.read, daemon=True).start()
                yield process
            finally:
                process.kill()
