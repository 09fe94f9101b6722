"""A beat's calls to the model. Each starts afresh, and has a typed answer."""

import re
from typing import TypeVar

from pydantic import BaseModel

from vaultagent.brain.model import Asked, Model, Request
from vaultagent.brain.prompts import abridged
from vaultagent.brain.shapes import ask_for
from vaultagent.core import limits
from vaultagent.mind.beat.log import add_line
from vaultagent.mind.character import identity
from vaultagent.mind.citing.seen import Seen
from vaultagent.mind.talk import context
from vaultagent.mind.turn.fitting import Fitted
from vaultagent.mind.turn.kit import Kit
from vaultagent.mind.turn.turn import Turn
from vaultagent.text.cut import shortened
from vaultagent.vault.layout import HEARTBEAT, WORKING
from vaultagent.vault.markup import properties
from vaultagent.vault.markup.authors import of_model_line
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import sources_read

_OWN_MEMORY_CHARACTERS = 500

Shape = TypeVar("Shape", bound=BaseModel)


class Thought(BaseModel):
    """The answer to a call that acts."""

    memory: str = ""


class BeatModel:
    def __init__(self, kit: Kit, model: Model, key: str) -> None:
        self.model = model
        self.turn = Turn(kit, key)
        self._kit = kit

    def ask(
        self,
        task: str,
        material: str,
        shape: type[Shape],
        outside: bool = False,
        whole: bool = False,
    ) -> Shape:
        """`outside` is whether the material holds a stranger's words, not yet wrapped as such.

        With `whole`, such material that the model has no room for raises NoRoom, and is not cut.
        """
        kit = self._kit
        sources_read.saw_material(material)
        keeping = kit.prompt("beat_memory") if issubclass(shape, Thought) else ""
        if outside:
            material = self.turn.wrap_untrusted(material)
        else:
            self.turn.seen.other_texts.append(material)
        parts = [context.situation(kit), self._memory(), material, task, keeping]
        standing = as_shown(kit, words_of(kit, HEARTBEAT))
        rules = kit.prompt("beat_rules", standing=standing or "—")
        system, asked = kit.identity.prompt(rules), Asked("\n\n".join(filter(None, parts)))
        seconds = kit.vault.settings.turn_seconds
        request = Request(system, (asked,), effort="low", tokens=3_000, seconds=seconds)
        fitted = Fitted(self.model, kit, rules, "<outside>" if whole else "")
        answer = ask_for(fitted, request, shape)
        if remarks := fitted.remarks():
            add_line(kit, " ".join(remarks))
        if isinstance(answer, Thought) and answer.memory.strip():
            self._remember(answer.memory)
        return answer

    def line(self, text: str, most: int = 700) -> str:
        return one_line(self._kit, text, most, self.turn.seen)

    def _memory(self) -> str:
        kit = self._kit
        text, note = as_shown(kit, words_of(kit, WORKING)), kit.notes.peek(WORKING)
        if not text or note is None:
            return ""
        shown = self.turn.wrap_untrusted(text) if note.is_outside else text
        return f"<working_memory>\n{shown}\n</working_memory>"

    def _remember(self, text: str) -> None:
        """The agent's own paragraph is replaced. What the owner wrote or edited there stays."""
        new = identity.sealed(inert_line(shortened(text, _OWN_MEMORY_CHARACTERS)))

        def rewritten(note: Note) -> str:
            kept = [line for line in note.body.split("\n") if not identity.is_sealed(line)]
            owners = "\n".join(kept).strip()
            body = "\n\n".join(filter(None, [new, owners])) + "\n"
            outside = self.turn.outside or (note.is_outside and " ^a-" in owners)
            changes = {"agent_origin": "outside" if outside else "agent"}
            if note.problem:
                return note.text
            return properties.splice(properties.with_body(note.text, body), changes)

        first = properties.compose({"agent_origin": "outside"}, f"{new}\n")
        self._kit.writer.create(WORKING, first, self.turn.key)
        self._kit.writer.edit(WORKING, rewritten, self.turn.key)


def words_of(kit: Kit, path: str) -> str:
    """What a model may be shown of a note."""
    if (note := kit.notes.peek(path)) is None:
        return ""
    return re.sub(r"%%.*?%%| \^a-\w+", "", note.body, flags=re.DOTALL).strip()


def as_shown(kit: Kit, text: str) -> str:
    """The owner's words for a beat: whole, up to the limit past which they are told."""
    return abridged(text, limits.SHOWN_CHARACTERS, kit.language)


def one_line(kit: Kit, text: str, most: int, seen: Seen | None = None) -> str:
    """A model's words as one line of a note."""
    one = " ".join(text.split())
    one = one if len(one) <= most else f"{one[:most].rsplit(' ', 1)[0]}…"
    return kit.cited(of_model_line(one), seen=seen).markdown
