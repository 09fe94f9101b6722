"""A note as something to cite: its blocks, the link to each, and the ids that it is given."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache

from vaultagent.core.cache import digest
from vaultagent.core.errors import Failure
from vaultagent.vault import names
from vaultagent.vault.markup import block_ids, markdown
from vaultagent.vault.markup.block_ids import Block
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer

_ID_LENGTH, _LONG_ID_LENGTH = 6, 12
_WORTH_AN_ID = 30  # characters; in a whole note, a shorter block is shown without one
_NOT_IN_ANCHOR = re.compile(r"[#|^\[\]:\\<]|%%")


class Source:
    """A block's id is the one that it has, or else a digest of its words.

    So an id can be shown to a model before it is in the note, and nothing has to remember it.
    """

    def __init__(self, note: Note, library: str) -> None:
        self.note = note
        self.path = note.path
        # A note that the owner wrote is theirs wherever it lies, and is never written to.
        self.takes_ids = bool(library and note.get("agent_kind")) and names.within(
            note.path, library
        )

    @cached_property
    def blocks(self) -> list[Block]:
        return _blocks(self.note) if self.path.lower().endswith(".md") else []

    def between(self, first_line: int, last_line: int) -> list[Block]:
        """The blocks that have some of these lines."""
        start = bisect_left(self.blocks, first_line, key=lambda block: block.last_line)
        end = bisect_left(self.blocks, last_line + 1, key=lambda block: block.first_line)
        return self.blocks[start:end]

    def anchor(self, block: Block) -> str:
        """What follows the # in a link to the block, once it has any id that it can be given."""
        return f"^{_id_for(block)}" if self._lacks_id(block) else present_anchor(block)

    def link(self, block: Block | None) -> str:
        return markdown.wikilink(self.path, self.anchor(block) if block else "")

    def with_ids_shown(self, first_line: int, last_line: int) -> str:
        """These lines, as they would be if each block had been cited."""
        lines = self.note.text.split("\n")[first_line - 1 : last_line]
        lacking = filter(self._lacks_id, self.between(first_line, last_line))
        ids = {one: _id_for(one) for one in lacking if len(one.text) >= _WORTH_AN_ID}
        return block_ids.with_ids("\n".join(lines), ids, first_line)

    def give_ids(self, cited: Iterable[Block], writer: Writer) -> dict[Block, str]:
        """Add the ids that these blocks lack, in one write. Gives an anchor that works for each."""
        anchors = {block: present_anchor(block) for block in cited}
        wanted = {block.text for block in anchors if self._lacks_id(block)}
        given: dict[str, str] = {}

        def with_ids(now: Note) -> str:
            nonlocal given
            text, given = _identified(now, wanted)
            return text

        with suppress(Failure, OSError):  # a note that cannot be written is linked by its heading
            if wanted:
                writer.add_block_ids(self.path, with_ids)
            anchors |= {
                one: f"^{given[one.text]}" for one in anchors if not one.id and one.text in given
            }
        return anchors

    def _lacks_id(self, block: Block) -> bool:
        return self.takes_ids and not block.id and block.place != "nowhere"


def present_anchor(block: Block) -> str:
    """The block's id if it has one, or else its heading, as Obsidian writes that in a link."""
    return f"^{block.id}" if block.id else heading_anchor(block.heading)


def heading_anchor(heading: str) -> str:
    return " ".join(_NOT_IN_ANCHOR.sub(" ", heading).split())


def _id_for(block: Block, length: int = _ID_LENGTH) -> str:
    return digest(*block.text.split())[:length]


def _identified(note: Note, texts: Collection[str]) -> tuple[str, dict[str, str]]:
    """The note's text with an id on the blocks that say this, and those ids by their text.

    Blocks are found by their words, since the owner may have moved or changed them meanwhile.
    One that holds a forgotten sentence was cited without it, and so is never found.
    """
    blocks = _blocks(note)
    taken = {block.id for block in blocks}
    given = {block.text: block.id for block in blocks if block.id and block.text in texts}
    new = {}
    for block in blocks:
        if block.text in texts and block.text not in given and block.place != "nowhere":
            length = _LONG_ID_LENGTH if _id_for(block) in taken else _ID_LENGTH
            new[block] = given[block.text] = _id_for(block, length)
            taken.add(new[block])
    return block_ids.with_ids(note.text, new), given


@lru_cache(maxsize=12)
def _blocks(note: Note) -> list[Block]:
    head = note.text[: len(note.text) - len(note.body)]
    return block_ids.blocks_of(note.body, head.count("\n") + 1)
