"""Send repetitive text down each path that text takes, and see how the cost grows with it."""

import html
import os
import tempfile
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks.bench import show
from tests.support.rig import Rig
from tests.support.servers.anthropic_api import KEY, AnthropicApi, message
from tests.support.servers.site import PROSE, Site, article
from vaultagent.channels import formatting
from vaultagent.sources.media import captions

LENGTH = 90_000  # characters, which is just under the limit of a message
NOTICEABLE = 2  # seconds
PIECES = (
    *("[", "[[", "![[a|", "[[a]] ", "[a](", "]", "(", "<", "<a ", "<!--", "{", "&", "\\"),
    *("*", "*a ", "_a ", "`", "`a``", "~~a ", "==a ", "%%", "$", "#a ", "^", "|", "@"),
    *(" ", "\n", "\t", ".", "a", "1", "1:", "a-", "a.", "A. ", "«", "'a ", "中", "e\u0301"),
    *("> ", "- ", "- a\n", "# a\n", "```\n", "a|b\n-|-\n", "[a]: b\n", "a\n\n", "at 5 "),
    *("[[a№]] ", "#a№ ", "## a№\n", "Word№ grows. ", "a[^№]\n\n[^№]: b\n\n"),  # № counts up
)


class Paths:
    """Each public method takes a text through one path, in a vault of its own."""

    def __init__(self, rig, site):
        self._rig, self._site = rig, site

    def inbox_note(self, text):
        self._rig.capture(text)

    def message(self, text):
        self._rig.say(text)

    def memory(self, text):
        self._rig.say(f"Remember that soil {text}")
        self._rig.say("What about soil?")

    def task(self, text):
        self._rig.write("Agent/Tasks/Soil.md", text)
        self._rig.once()

    def agenda_note(self, text):
        self._rig.write("Agent/Agenda/Soil.md", f"In 5 minutes {text}")
        self._rig.once()
        self._rig.clock.advance(600)
        self._rig.once()

    def indexed_note(self, text):
        self._rig.write("Soil.md", text)
        self._rig.say("What about soil?")

    def page(self, text):
        self._rig.capture(self._site.serve("/", article(extra=f"<p>{html.escape(text)}</p>")))

    def captions(self, text):
        captions.parse(f"WEBVTT\n\n00:01.000 --> 00:05.000\n{text}\n".encode())

    def model_reply(self, text):
        with AnthropicApi() as api:
            api.always = message(text)
            brain = {"BRAIN": "anthropic", "BRAIN_URL": api.base, "API_KEY": KEY}
            with patch.dict(os.environ, {f"VAULTAGENT_{k}": v for k, v in brain.items()}):
                self._rig.restart()
                reply = self._rig.say("What about soil?")
        list(formatting.split(formatting.from_markdown(reply)))


PATHS = [name for name in vars(Paths) if not name.startswith("_")]


def run(bench):
    with Site() as site:
        for path in PATHS:
            prose = seconds(bench.scratch, site, path, " ".join(PROSE), LENGTH)
            costs = {piece: seconds(bench.scratch, site, path, piece, LENGTH) for piece in PIECES}
            worst = max(costs, key=costs.get)
            show(f"{path}, at worst ({worst!r})", f"{costs[worst]:.1f} s", f"prose {prose:.1f} s")
            for piece in (piece for piece, cost in costs.items() if cost > NOTICEABLE):
                growth = costs[piece] / seconds(bench.scratch, site, path, piece, LENGTH // 4)
                show(f"  {piece!r}, against a quarter as much", f"{growth:.1f} x", "linear is 4")


def seconds(scratch, site, path, piece, length):
    """Processor time, with that of the child processes."""
    pieces = (piece.replace("№", str(number)) for number in range(length // len(piece)))
    text = f"Soil {''.join(pieces)[:length]} end"
    rig = Rig(Path(tempfile.mkdtemp(dir=scratch)))
    rig.once()
    before = sum(os.times()[:4])
    getattr(Paths(rig, site), path)(text)
    rig.restart()
    return sum(os.times()[:4]) - before
