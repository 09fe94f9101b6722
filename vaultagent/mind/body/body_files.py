"""Agent/Body.md as it is read, and the two files that show the agent without the plugin."""

from dataclasses import dataclass

from vaultagent.core import anatomy
from vaultagent.core.anatomy import Body
from vaultagent.core.cache import digest
from vaultagent.core.wording import Message
from vaultagent.insight import portrait
from vaultagent.mind.body.diet import Diet
from vaultagent.mind.character.inner_state import InnerState
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.psyche import affect
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import BODY, DIET, PORTRAIT
from vaultagent.vault.markup import blocks, markdown
from vaultagent.vault.markup.inert import inert_line
from vaultagent.vault.note import Note

_BAR = 20
_SEAL = "<!-- vaultagent "


def body_in(vault: Vault) -> Body:
    return anatomy.body_of((vault.read(BODY) or Note(BODY, b"")).get)


def described(body: Body) -> dict[str, object]:
    colors = {part: anatomy.hexadecimal(color) for part, color in body.colors.items()}
    return {"shape": body.shape, "stage": body.stage, **body.numbers, **colors}


@dataclass
class BodyFiles(Bookkeeper):
    _inner_state: InnerState
    _diet: Diet
    _drawn_from: object = None
    _listed_from: object = None

    def problems(self) -> dict[str, Message]:
        note = self._vault.read(BODY)
        if note is None:
            return {}
        if note.problem:
            return {BODY: Message("note.bad_properties", reason=note.problem)}
        parts = anatomy.body_of(note.get).wrong
        wrong = [f"body_{part} ({anatomy.allowed(part)})" for part in parts]
        return {BODY: Message("body.wrong", names="; ".join(wrong))} if wrong else {}

    def draw(self) -> None:
        """Draw the portrait, by the mood's word so that it seldom changes. The owner's stays."""
        vault, writer, now = self._vault, self._writer, self._inner_state.now()
        word = affect.word_for(now.inner.mood)
        seen = (word, now.dormant, vault.stamp(BODY))
        if self._drawn_from == (*seen, vault.stamp(PORTRAIT)):
            return
        mood = affect.MOODS["calm" if now.dormant else word]
        picture = _sealed(portrait.draw(body_in(vault), mood, now.dormant))

        def redrawn(old: Note) -> str:
            return picture if old.text == _sealed(old.text.partition(_SEAL)[0]) else old.text

        writer.create_or_edit(PORTRAIT, picture, redrawn, "home")
        self._drawn_from = (*seen, vault.stamp(PORTRAIT))

    def list_diet(self) -> None:
        seen = (self._diet.sources(), self._vault.stamp(DIET), self._vault.settings)
        if seen == self._listed_from:
            return
        counts = self._diet.counts()
        head = [self._say("body.topic"), self._say("body.sources"), ""]
        most = max([_BAR, *counts.values()])
        rows = [
            [inert_line(topic), str(count), "█" * max(1, round(_BAR * count / most))]
            for topic, count in counts.items()
        ]
        text = f"\n{markdown.table([head, *rows])}\n\n" if rows else ""
        self._writer.edit(DIET, lambda note: blocks.put(note.text, "diet", text), "home")
        self._listed_from = seen


def _sealed(picture: str) -> str:
    return f"{picture}{_SEAL}{digest(picture)} -->\n"
