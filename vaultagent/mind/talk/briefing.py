"""The evidence for a message, as a model is shown it."""

from dataclasses import replace

from vaultagent.core import limits
from vaultagent.mind.talk.evidence import Found
from vaultagent.mind.turn import named_notes
from vaultagent.mind.turn.named_notes import Loaded
from vaultagent.mind.turn.reading import excerpt
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.finder import Hit
from vaultagent.text.cut import at_a_word
from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.stretches import unescaped

_PASSAGE_CHARACTERS = 7_000  # a small model on two cores reads them in about a minute
_BESIDE_NAMED = 4  # passages of other notes
_NAMED_SHARE = 0.65  # of a small window, if other notes have something to say
_POINT_CHARACTERS = 400
_AROUND_A_PASSAGE = 120  # characters, for its link and its tags


class Briefing:
    """`text` has all of it, and `within` less, for a model with a small window."""

    def __init__(self, turn: Turn, message: str, found: Found, wants_facts: bool) -> None:
        """If the message `wants_facts` and nothing is near, the model is told so."""
        self._turn, self._message = turn, message
        self._named = found.named
        self._loaded = Loaded()
        self._found, self._wants_facts = found, wants_facts and not found.of_the_agent
        named = {note.path for note in self._named.notes}
        others = [_compact(hit) for hit in found.passages or found.closest if hit.path not in named]
        self._others = others[:_BESIDE_NAMED] if named else others
        whole = limits.SHOWN_CHARACTERS * min(3, len(self._named.notes))
        self.text = self._composed(whole, _PASSAGE_CHARACTERS)

    @property
    def remarks(self) -> tuple[str, ...]:
        """For the owner: which of the notes that they named were cut, or are not there."""
        return self._loaded.remarks

    def within(self, room: int) -> str:
        share = _NAMED_SHARE if self._others else 1
        for_named = min(len(self._loaded.text), int(room * share))
        return self._composed(for_named, min(_PASSAGE_CHARACTERS, room - for_named))

    def _composed(self, for_named: int, for_passages: int) -> str:
        turn, found = self._turn, self._found
        if self._named:
            self._loaded = named_notes.shown(turn, self._named, self._message, for_named)
        passages = self._others
        # The best memory comes after the two best passages, and is not the first to go.
        wanted = [*passages[:2], *found.memories[:1], *passages[2:5], *found.memories[1:]]
        kept = _fitting([*wanted, *passages[5:]], for_passages, at_least_one=not self._named.notes)
        memories = [hit for hit in found.memories if hit in kept]
        turn.kit.recall.used(memories)
        parts = [
            self._listed("remembered", memories),
            self._listed(
                "closest" if found.closest else "passages", [hit for hit in passages if hit in kept]
            ),
            self._loaded.text,
            found.listing.shown(turn) if found.listing else "",
        ]
        shown = "\n\n".join(filter(None, parts))
        return "\n\n".join(
            filter(None, [shown and f"<recalled>\n{shown}\n</recalled>", self._advice()])
        )

    def _listed(self, heading: str, hits: list[Hit]) -> str:
        shown = "\n\n".join(map(self._turn.shown, hits))
        return shown and f"{self._turn.kit.prompt(heading)}\n\n{shown}"

    def _advice(self) -> str:
        turn, found = self._turn, self._found
        advice = []
        if turn.about in self._loaded.paths:
            advice.append(turn.kit.prompt("about", link=markdown.wikilink(turn.about)))
        if found.passages or self._named.notes:
            advice.append(turn.kit.prompt("use_passages") if self._wants_facts else "")
        elif self._wants_facts and not (found.follows or found.listing):
            advice.append(turn.kit.prompt("nothing_near"))
        if found.point:
            point = turn.wrap_untrusted(at_a_word(unescaped(found.point), _POINT_CHARACTERS))
            advice.append(f"{turn.kit.prompt('point_meant')}\n{point}")
        return "\n\n".join(filter(None, advice))


def _compact(hit: Hit) -> Hit:
    """A source's own links can take more tokens than its words."""
    return replace(hit, text=excerpt.only_labels(hit.text)) if hit.outside else hit


def _fitting(hits: list[Hit], room: int, at_least_one: bool) -> list[Hit]:
    kept: list[Hit] = []
    for hit in hits:
        size = len(hit.text) + _AROUND_A_PASSAGE
        if size <= room or (at_least_one and not kept):
            kept.append(hit)
            room -= size
    return kept
