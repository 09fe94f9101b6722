"""Make the lived-in vault: save a library, write the owner's notes, and talk for four weeks.

The weeks end on the day of the build. Nothing else differs from one build to the next, but for
the ids that the agent draws.
"""

import json
import os
import random
import re
import shutil
import tomllib
from datetime import datetime, time, timedelta
from pathlib import Path

from tests.benchmarks.finding import scripted
from tests.benchmarks.finding.lived import xquad
from tests.benchmarks.reading import labelled_pages
from tests.support.rig import Rig
from tests.support.servers.openai_api import completion
from vaultagent.core.progress import ignore_progress

DAYS = 28
DAYS_WITH_NO_MODEL = 7
WEB_STRIDE, NEWS_STRIDE = 6, 2
_SAVING_DAYS = 3
_LEADS = {"en": "According to", "es": "Según"}


def build(data, root):
    shutil.copytree(data / "vault-kepano", root, copy_function=shutil.copyfile)
    for folder in (root, *filter(Path.is_dir, root.rglob("*"))):
        folder.chmod(0o755)
    life = Life(data, root)
    life.save_library()
    life.write_notes()
    life.talk()


def library_paths(data, rig):
    """The Library note of each of XQuAD's articles."""
    by_source = {note.get("source"): note.path for note in rig.library}
    return [by_source[article.url] for article in xquad.articles(data)]


def _texts(name):
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))


class Life:
    def __init__(self, data, root):
        self._data = data
        self._rig = Rig(root)
        self._first_day = self._rig.clock.now().date() - timedelta(days=DAYS)
        self._asking = None  # the question that the owner is asking now
        self._said = []  # today
        self._paths = []  # of XQuAD's articles

    def save_library(self):
        self._go_to(-_SAVING_DAYS, 9)
        pages = labelled_pages.web(self._data)[::WEB_STRIDE]
        pages += labelled_pages.articles(self._data)[::NEWS_STRIDE]
        files = {f"{page.name[:12]}.html": page.html for page in pages}
        files |= {pdf.name: pdf.read_bytes() for pdf in self._data.glob("documents/*.pdf")}
        for article in xquad.articles(self._data):
            files[f"{article.title}.md"] = article.as_clipping(self._rig.clock.now().date())
        names = sorted(files)
        for day in range(_SAVING_DAYS):
            self._go_to(day - _SAVING_DAYS, 10)
            for name in names[day::_SAVING_DAYS]:
                self._write(f"Inbox/{name}", files[name])
            self._rig.once()

    def write_notes(self):
        for number, (path, text) in enumerate(_texts("owner_notes.toml").items()):
            day = self._first_day - timedelta(days=3 * number + 1)
            file = self._rig.write(f"{path}.md".replace("{day}", str(day)), text)
            written = datetime.combine(day, time(20)).timestamp()
            os.utime(file, (written, written))
        self._finish_index()

    def talk(self):
        """A week with no model, and then three with one that searches and quotes its source."""
        asked = [one for one in xquad.questions(self._data) if one.asked]
        messages = [*asked, *_texts("owner_messages.toml")["messages"]]
        random.Random(18).shuffle(messages)
        self._paths = library_paths(self._data, self._rig)
        for day in range(DAYS_WITH_NO_MODEL):
            self._live(day, messages[day::DAYS])
        with scripted.serving(self._answer):
            self._rig.restart()
            for day in range(DAYS_WITH_NO_MODEL, DAYS):
                self._live(day, messages[day::DAYS])
            self._finish_index()
            self._rig.restart()

    def _live(self, day, messages):
        self._said = []
        for number, message in enumerate(messages):
            self._go_to(day, 9 + number)
            self._asking = None if isinstance(message, str) else message
            self._said.append(getattr(message, message.asked) if self._asking else message)
            self._rig.say(self._said[-1])
        self._asking = None
        self._go_to(day, 23)
        self._rig.once()

    def _answer(self, call):
        if schema := scripted.schema_of(call):
            return completion(json.dumps(scripted.fitting(schema, " ".join(self._said[:2]))))
        if not (question := self._asking):
            return completion("👍")
        if call["messages"][-1]["role"] == "user" and "tools" in call:
            return completion(calls=[("search", json.dumps({"query": question.en}))])
        sentences = re.split(r"(?<=[.!?]) (?=[A-Z])", question.paragraph)
        quoted = next((one for one in sentences if question.answer in one), question.paragraph)
        link = self._paths[question.article].removesuffix(".md")
        return completion(f'{question.answer}. {_LEADS[question.asked]} [[{link}]]: "{quoted}"')

    def _go_to(self, day, hour):
        moment = datetime.combine(self._first_day + timedelta(days=day), time(hour))
        self._rig.clock.set(moment.astimezone())

    def _write(self, path, content):
        now = self._rig.clock.moment().timestamp()
        os.utime(self._rig.write(path, content), (now, now))

    def _finish_index(self):
        self._rig.agent.index.sweep(ignore_progress)
        self._rig.agent.index.fill(ignore_progress)
