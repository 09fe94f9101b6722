"""A note as something to cite: its blocks, the link to each, and the ids that it is given."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property, lru_cache

from vaultagent.core.errors import Failure
from vaultagent.core.wording import phrasings
from vaultagent.mind.citing.exact_words import Wording
from vaultagent.mind.citing.particulars import Particulars
from vaultagent.mind.citing.support import Subjects, terms_in
from vaultagent.text.cut import at_a_word
from vaultagent.vault import names
from vaultagent.vault.layout import AGENT
from vaultagent.vault.markup import block_ids, links, markdown
from vaultagent.vault.markup.block_ids import NoteBlock, id_for
from vaultagent.vault.note import Note
from vaultagent.vault.writer import Writer

_TITLE_CHARACTERS = 70
_WORTH_AN_ID = 30  # characters; in a whole note, a shorter block is shown without one
_HEADING = re.compile(r"^#{1,6} +(.+)", re.MULTILINE)
_NOT_IN_LABEL = re.compile(r"[\[\]|\\<`$\u200b]|%%")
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
        self.is_agents = names.within(note.path, AGENT)

    @cached_property
    def title(self) -> str:
        """As a link's label can hold it."""
        title = " ".join(_NOT_IN_LABEL.sub(" ", self.note.get("title")).split())
        return at_a_word(title or self.note.stem, _TITLE_CHARACTERS)

    @cached_property
    def particulars(self) -> Particulars:
        return Particulars(f"{self.path}\n{self.note.text}")

    @cached_property
    def blocks(self) -> list[NoteBlock]:
        return _blocks(self.note) if self.path.lower().endswith(".md") else []

    def between(self, first_line: int, last_line: int) -> list[NoteBlock]:
        """The blocks that have some of these lines."""
        start = bisect_left(self.blocks, first_line, key=lambda block: block.last_line)
        end = bisect_left(self.blocks, last_line + 1, key=lambda block: block.first_line)
        return self.blocks[start:end]

    def at(self, anchor: str) -> tuple[NoteBlock, ...]:
        """The blocks that a link's anchor names: by an id, or under a heading."""
        return tuple(self._by_anchor.get(_key(anchor), ())) if anchor else ()

    def has_heading(self, anchor: str) -> bool:
        return not anchor.startswith("^") and _key(anchor) in self._headings

    def is_called(self, words: str) -> bool:
        """Whether these words are from the note's title or from one of its headings."""
        return self._names.find(words) is not None

    def is_original(self, block: NoteBlock) -> bool:
        """False for what the agent has put above a source's own text, such as its summary."""
        return block.first_line >= self._first_own_line

    def is_models_summary(self, block: NoteBlock) -> bool:
        """The offline summary is made of the source's own sentences."""
        is_summary = block.heading in phrasings("heading.summary", "heading.key_points")
        is_offline = self.note.get("agent_summarizer") == "offline"
        return is_summary and not is_offline and not self.is_original(block)

    def quoting(self, words: str) -> tuple[NoteBlock, ...]:
        """The blocks that hold these words. The source's own text comes before its summary."""
        span = self._wording.find(words)
        return () if span is None else tuple(self._by_worth[span.start : span.stop])

    def sharing_most(self, terms: set[str]) -> list[NoteBlock]:
        """The blocks of the source's own text that have the most of these terms."""
        return [self._by_worth[at] for at, _ in self._subjects.best(terms)]

    def has_in_summary(self, terms: set[str]) -> bool:
        """Whether the title, the properties or the summary have more than one of these terms."""
        return len(terms & self._summary_terms) > 1

    def anchor(self, block: NoteBlock) -> str:
        """What follows the # in a link to the block, once it has any id that it can be given."""
        return f"^{id_for(block)}" if self._lacks_id(block) else present_anchor(block)

    def link(self, block: NoteBlock | None) -> str:
        return markdown.wikilink(self.path, self.anchor(block) if block else "")

    def with_ids_shown(self, first_line: int, last_line: int) -> str:
        """These lines, as they would be if each block had been cited."""
        lines = self.note.text.split("\n")[first_line - 1 : last_line]
        lacking = filter(self._lacks_id, self.between(first_line, last_line))
        ids = {one: id_for(one) for one in lacking if len(one.text) >= _WORTH_AN_ID}
        return block_ids.with_ids("\n".join(lines), ids, first_line)

    def give_ids(self, cited: Iterable[NoteBlock], writer: Writer) -> dict[NoteBlock, str]:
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

    def _lacks_id(self, block: NoteBlock) -> bool:
        """A summary takes none, since a later one may take its place."""
        has_room = not block.id and block.place != "nowhere"
        return self.takes_ids and has_room and self.is_original(block)

    @cached_property
    def _first_own_line(self) -> int:
        return _text_line(self.note)

    @cached_property
    def _summary_terms(self) -> set[str]:
        above = (block.text for block in self.blocks if not self.is_original(block))
        stated = map(self.note.get, self.note.properties)
        return terms_in(" ".join([self.note.stem, *stated, *self._headings, *above]))

    @cached_property
    def _by_worth(self) -> list[NoteBlock]:
        return sorted(self.blocks, key=lambda block: not self.is_original(block))

    @cached_property
    def _by_anchor(self) -> dict[str, list[NoteBlock]]:
        grouped: dict[str, list[NoteBlock]] = {}
        for block in self.blocks:
            ids = (block.id, id_for(block) if self.takes_ids else "")
            for anchor in {heading_anchor(block.heading), *(f"^{one}" for one in ids if one)}:
                grouped.setdefault(_key(anchor), []).append(block)
        return grouped

    @cached_property
    def _headings(self) -> set[str]:
        typed = _HEADING.findall(links.without_code(self.note.body))
        return {
            heading_anchor(one).casefold()
            for one in {*typed, *(block.heading for block in self.blocks)}
        } - {""}

    @cached_property
    def _names(self) -> Wording:
        return Wording([self.note.get("title"), self.note.stem, *self._headings])

    @cached_property
    def _wording(self) -> Wording:
        return Wording([block.text for block in self._by_worth])

    @cached_property
    def _subjects(self) -> Subjects:
        return Subjects([block.text for block in self._by_worth if self.is_original(block)])


def present_anchor(block: NoteBlock) -> str:
    """The block's id if it has one, or else its heading, as Obsidian writes that in a link."""
    return f"^{block.id}" if block.id else heading_anchor(block.heading)


@lru_cache(maxsize=64)
def heading_anchor(heading: str) -> str:
    return " ".join(_NOT_IN_ANCHOR.sub(" ", heading).split())


def _key(anchor: str) -> str:
    """Of headings within headings, the last is enough."""
    return (
        anchor if anchor.startswith("^") else heading_anchor(anchor.rpartition("#")[2]).casefold()
    )


def _identified(note: Note, texts: Collection[str]) -> tuple[str, dict[str, str]]:
    """The note's text with an id on the blocks that say this, and those ids by their text.

    Blocks are found by their words, since the owner may have moved or changed them meanwhile.
    One that holds a forgotten sentence was cited without it, and so is never found.
    """
    taken, start = {block.id for block in _blocks(note)}, _text_line(note)
    blocks = [block for block in _blocks(note) if block.first_line >= start]
    given = {block.text: block.id for block in blocks if block.id and block.text in texts}
    new = {}
    for block in blocks:
        if block.text in texts and block.text not in given and block.place != "nowhere":
            new[block] = given[block.text] = id_for(block, taken)
            taken.add(new[block])
    return block_ids.with_ids(note.text, new), given


def _text_line(note: Note) -> int:
    """The line at which a source's own text starts. 0 in any other note."""
    own = phrasings("heading.content", "heading.transcript")
    found = re.search(rf"(?m)^## (?:{'|'.join(own)})$", note.text)
    return note.text.count("\n", 0, found.start()) if found and note.get("agent_kind") else 0


@lru_cache(maxsize=12)
def _blocks(note: Note) -> list[NoteBlock]:
    head = note.text[: len(note.text) - len(note.body)]
    return block_ids.blocks_of(note.body, head.count("\n") + 1)
