"""The worker that gathers for a task, which has no personality, and the note of its progress."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from vaultagent.brain import loop
from vaultagent.brain.model import Asked, Model, Request
from vaultagent.mind.tasks.evidence import TaskEvidence, cited_without_block, sized
from vaultagent.mind.tasks.judge import Plan
from vaultagent.mind.tasks.subject import subject_of
from vaultagent.mind.tools.owners_words import OwnersWords
from vaultagent.mind.tools.registry import Toolbox, names_for
from vaultagent.mind.tools.tool import User
from vaultagent.mind.turn.checking import checked
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.named_notes import Loaded, Named
from vaultagent.mind.turn.turn import Turn
from vaultagent.mind.unscreened import unscreened
from vaultagent.search.filters import Filters
from vaultagent.vault.layout import WORK
from vaultagent.vault.markup import properties, sections
from vaultagent.vault.markup.inert import inert_line, inert_value
from vaultagent.vault.note import Note

NOTHING = "—"  # was gathered

_PLANNED_OUTSIDE = "agent_planned_outside"
_GATHERING_ROOM = 24_000  # characters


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

    def begin(self, title: str, plan: Plan, task: str, outside: bool) -> None:
        """`outside` says whether the plan was made with outside text in view."""
        fields: properties.Changes = {
            "title": inert_value(title),
            "agent_brief": inert_value(plan.judged.message),
            "agent_origin": "outside",
            _PLANNED_OUTSIDE: outside or None,
        }
        found = "" if plan.gathers else f"\n\n{NOTHING}"
        blocks = [self._kit.say("task.work", link=task)]
        blocks += [f"## {n}. {inert_line(one)}{found}" for n, one in enumerate(plan.questions, 1)]
        text = properties.compose(fields, "\n\n".join(blocks) + "\n")
        self._kit.writer.create(self._path, text, self._key)

    @property
    def planned_outside(self) -> bool:
        return bool((note := self.note) and note.ticked(_PLANNED_OUTSIDE))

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


def gather(
    turn: Turn, model: Model, task: str, question: str, evidence: TaskEvidence | None = None
) -> str:
    """Look into one question, with tools that only read. Returns findings as safe Markdown."""
    owner = OwnersWords(evidence.about if evidence else "" if turn.outside else question)
    kit, toolbox = turn.kit, Toolbox(turn, names_for(User.RESEARCH), owner)
    settings, query = kit.vault.settings, _unnumbered(question)
    # A first search costs no call, and a small model may not think of making one.
    known = evidence or TaskEvidence(task, Named())
    known = replace(known.with_first(known.search(kit, query)), about=query)

    def ask(model: Model, loaded: Loaded) -> str:
        found = loaded.text or kit.prompt("judge_nothing")
        asked = Asked(f"{found}\n\n<task>\n{task}\n</task>\n\n{question}")
        system = f"{kit.prompt('gather')}\n\n{kit.prompt('how_to_cite')}"
        request = Request(system, (asked,), toolbox.specs, effort="low")
        allowance = loop.Allowance.of(settings.turn_steps, settings.turn_seconds)
        return loop.converse(Fitted(model, kit), request, toolbox.run, allowance)[0]

    return checked(turn, sized(turn, model, known, ask, _GATHERING_ROOM)).markdown or NOTHING


def with_findings(kit: Kit, evidence: TaskEvidence, findings: Mapping[str, str]) -> TaskEvidence:
    """With the passages behind the findings, and those nearest to each question.

    They are found again from the questions, so the note of progress need not keep them.
    """
    named, rankings = {note.path for note in evidence.named.notes}, []
    for question, found in findings.items():
        rankings.append(evidence.search(kit, _unnumbered(question)))
        if paths := [one for one in cited_without_block(kit, found) if one not in named]:
            filters, limit = Filters(tuple(paths)), len(paths) + 1
            rankings.append(kit.index.find(subject_of(found), filters, limit, embed_first=False))
    return evidence.with_first(*rankings).with_cited(kit, "\n".join(findings.values()))


def _unnumbered(question: str) -> str:
    return re.sub(r"^\d+\. ", "", question)
