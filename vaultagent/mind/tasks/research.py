"""The two workers of a task, which have no personality, and the note of how far they have got."""

import re
from collections.abc import Iterable

from vaultagent.brain import loop
from vaultagent.brain.model import Asked, Model, Request
from vaultagent.library.captures.find_links import links_in
from vaultagent.mind.tools import notes
from vaultagent.mind.tools.registry import Toolbox, names_for
from vaultagent.mind.tools.tool import User
from vaultagent.mind.turn.citations import Cited
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.mind.unscreened import unscreened
from vaultagent.vault.layout import WORK
from vaultagent.vault.markup import markdown, properties, sections
from vaultagent.vault.markup.inert import inert_line, inert_value
from vaultagent.vault.note import Note


class TaskProgress:
    """A note in Agent/Work, with a section for each question. An empty one is still to be done."""

    def __init__(self, kit: Kit, key: str) -> None:
        self._kit = kit
        self._key = key
        self._path = f"{WORK}/{key}.md"

    @property
    def note(self) -> Note | None:
        return unscreened(self._kit.notes).read(self._path)

    def take_up(self) -> None:
        """What an earlier try found is a source of the result, unless it has become private."""
        if self._kit.notes.read(self._path) is None:
            self.end()

    def begin(self, title: str, brief: str, questions: Iterable[str], task: str) -> None:
        fields = {"title": inert_value(title), "agent_brief": inert_value(brief)}
        blocks = [self._kit.say("task.work", link=task)]
        blocks += [f"## {n}. {inert_line(one)}" for n, one in enumerate(questions, 1)]
        text = properties.compose(fields | {"agent_origin": "outside"}, "\n\n".join(blocks) + "\n")
        self._kit.writer.create(self._path, text, self._key)

    def findings(self) -> dict[str, str]:
        body = note.body if (note := self.note) else ""
        found = (sections.find(body, [one]) for one in re.findall(r"^## (\d+\. .*\S)", body, re.M))
        return {one.heading: one.text for one in found if one}

    def put(self, question: str, found: str) -> None:
        def added(note: Note) -> str:
            body = sections.put(note.body, [question], sections.section(question, found))
            return properties.with_body(note.text, body)

        self._kit.writer.edit(self._path, added, self._key)

    def end(self) -> None:
        if note := self.note:
            self._kit.writer.delete(note, self._key)


def clear_away(kit: Kit, ended: Iterable[str]) -> None:
    """Delete what a crash has left of the work with these keys."""
    left = kit.vault.names_in(WORK)
    for key in (key for key in ended if f"{key}.md" in left):
        TaskProgress(kit, key).end()


def gather(turn: Turn, model: Model, task: str, question: str) -> str:
    """Look into one question, with tools that only read. Returns findings as safe Markdown."""
    kit, toolbox = turn.kit, Toolbox(turn, names_for(User.RESEARCH))
    # A first search costs no call, and a small model may not think of making one.
    first = notes.search(turn, f"{question} {task}")
    asked = Asked(f"<task>\n{task}\n</task>\n\n<found>\n{first}\n</found>\n\n{question}")
    request = Request(kit.prompt("gather"), (asked,), toolbox.specs, effort="low")
    allowance = loop.Allowance.of(kit.vault.settings.turn_steps, kit.vault.settings.turn_seconds)
    text, _ = loop.converse(Fitted(model, kit), request, toolbox.run, allowance)
    return kit.cited(text).markdown or "—"


def write(turn: Turn, model: Model, task: str, brief: str, findings: dict[str, str]) -> str:
    """Write the result's body, which ends with its sources. The model gets no tools."""
    kit = turn.kit
    material = "\n\n".join(f"## {question}\n{found}" for question, found in findings.items())
    asked = Asked(f"<task>\n{task}\n</task>\n\n{brief}\n\n{turn.wrap_untrusted(material)}")
    seconds = kit.vault.settings.turn_seconds
    system = kit.prompt("write")
    request = Request(system, (asked,), effort="high", tokens=12_000, seconds=seconds)
    fitted = Fitted(model, kit)
    text = loop.worded(fitted, request)
    result: Cited = kit.cited("\n\n".join([text, *fitted.remarks()]), top_heading=2)
    paths = dict.fromkeys([*result.paths, *kit.cited(material).paths])
    sources = [*map(markdown.wikilink, paths)]
    sources += [markdown.link(inert_line(url), url) for url in links_in(material)]
    listed = markdown.listing(sources) or kit.say("task.no_sources")
    ending = sections.section(kit.say("task.sources"), listed)
    return f"{result.markdown}\n\n{ending}".strip()
