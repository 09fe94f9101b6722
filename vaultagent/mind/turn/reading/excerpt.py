"""One note for a prompt: whole if it fits, and otherwise the blocks that matter most."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from vaultagent.mind.turn.reading import parts
from vaultagent.mind.turn.reading.parts import NoteBlock
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.finder import Hit
from vaultagent.search.passages import without_markup
from vaultagent.text import stems
from vaultagent.text.cut import at_a_word, shortened
from vaultagent.text.words import folded_words, language_of
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import Note

_AROUND_A_BLOCK = 12  # characters, for its id
_AROUND_A_RUN = 28  # beside the note's path, for blocks that are shown together
_OUTLINE_SHARE, _SUMMARY_SHARE = 0.12, 0.2
_FACT_CHARACTERS = 300
_DATES = ("published", "date", "fecha", "created")
_NO_FACTS = ("title", "author", "tags", "aliases", "cssclasses", "cover", "publish", *_DATES)
_PROSE = 120  # characters, under which a block is seldom worth showing alone
_APPARATUS = re.compile(
    r"(?i)(?:\d+\.? )?(?:references|bibliography|notes|footnotes|see also|further reading|sources"
    r"|external links|referencias|bibliograf[ií]a|notas|v[ée]ase tambi[ée]n|enlaces externos"
    r"|fuentes)"
)


def size_of(blocks: Sequence[NoteBlock]) -> int:
    """The characters that these blocks take in a prompt, on the high side."""
    return sum(len(one.text) + _AROUND_A_BLOCK for one in blocks)


def heading_of(turn: Turn, note: Note) -> str:
    """A note's link, title, author and date. One of the owner's may say much in its properties."""
    title = note.get("title")
    facts = [title if title != note.stem else "", note.get("author")]
    facts.append(next(filter(None, map(note.get, _DATES)), "")[:10])
    if not note.get("agent_kind"):
        own = (key for key in note.properties if not key.startswith(("agent_", *_NO_FACTS)))
        facts.append("; ".join(f"{key} {note.get(key)}" for key in own if note.get(key)))
    told = " · ".join(shortened(one, _FACT_CHARACTERS) for one in facts if one)
    turn.drew_on(note.path, told or note.stem)
    return f"{markdown.wikilink(note.path)} {told}".rstrip()


def guarded(turn: Turn, note: Note, text: str) -> str:
    """Words that come from a note, marked as a stranger's if they may be."""
    return turn.wrap_untrusted(text) if note.holds_outside_text else text


def shown(turn: Turn, note: Note, blocks: Sequence[NoteBlock]) -> str:
    """These blocks, so that each can be cited. Neighbours are shown together."""
    lines = note.text.split("\n")
    runs: list[list[NoteBlock]] = []
    for block in blocks:
        last = runs[-1][-1] if runs else None
        is_next = last and not "".join(lines[last.last : block.first - 1]).strip()
        if last and is_next and not (last.piece or block.piece):
            runs[-1].append(block)
        else:
            runs.append([block])
    return "\n\n".join(_shown_run(turn, note, run) for run in runs)


def _shown_run(turn: Turn, note: Note, run: Sequence[NoteBlock]) -> str:
    first = run[0]
    if not first.piece:
        return turn.shown_note(note, first.first, run[-1].last)
    heading, outside = " > ".join(first.headings), note.holds_outside_text
    return turn.shown(
        Hit(note.path, first.first, first.last, heading, first.text, 0, note.stem, "", "", outside)
    )


def outline_line(blocks: Sequence[NoteBlock], room: int) -> str:
    """A note's headings in one line. The deepest are left out first."""
    headings = [one for one, _ in parts.outline(blocks)]
    for deepest in range(6, 0, -1):
        kept = [one.headings[-1] for one in headings if len(one.headings) <= deepest]
        line = " · ".join(kept)
        if len(line) <= room * _OUTLINE_SHARE or deepest == 2:
            break
    return at_a_word(line, int(room * _OUTLINE_SHARE))


def best(
    note: Note,
    blocks: Sequence[NoteBlock],
    linked: Sequence[NoteBlock],
    hits: Sequence[Hit],
    about: str,
    room: int,
) -> list[NoteBlock]:
    """The blocks that fit, in the note's order. `linked` are those that a link points at."""
    chosen: set[NoteBlock] = set()

    def take(wanted: Sequence[NoteBlock], most: float) -> None:
        nonlocal room
        for block in wanted:
            size = size_of([block]) + len(note.path) + _AROUND_A_RUN
            if block not in chosen and not block.level and size <= min(room, most):
                chosen.add(block)
                room, most = room - size, most - size

    summary = [one for one in blocks if one.is_under("summary")]
    own = [one for one in blocks if one.is_under("your_note")]
    text = [one for one in blocks if not one.level and not one.is_under("summary", "key_points")]
    text = [one for one in text if not any(map(_APPARATUS.fullmatch, one.headings))]
    share = room * _SUMMARY_SHARE
    take(linked, room)
    take(own, share)
    take(summary, share)
    take([*_hit(text, [one for one in hits if one.near])], room)
    take([one for one in text if "==" in one.text], share)
    take(_sharing_words(text, about, note.stem), room / 2)
    take([*_hit(text, hits)], room)
    take(_spread(text), room)
    take(text, room)
    return [one for one in blocks if one in chosen]


def _hit(blocks: Sequence[NoteBlock], hits: Sequence[Hit]) -> Iterator[NoteBlock]:
    for hit in hits:
        there = [one for one in blocks if one.first <= hit.line_end and one.last >= hit.line_start]
        ends = (hit.text[:60], hit.text[-60:])
        for one in there:
            if not one.piece or one.text in hit.text or any(end in one.text for end in ends):
                yield one


def _sharing_words(blocks: Sequence[NoteBlock], about: str, name: str) -> list[NoteBlock]:
    """The blocks with the request's rarer words, the best first. The note's name tells nothing."""
    language = language_of(" ".join(one.text for one in blocks[:20]))

    def stems_in(text: str) -> set[str]:
        return set(stems.stems(folded_words(text), language))

    wanted = stems_in(about) - stems_in(name) - stems.empty_stems()
    shared = {one: wanted & stems_in(" ".join([*one.headings[1:], one.text])) for one in blocks}
    counts = Counter(stem for found in shared.values() for stem in found)
    worth = {
        one: sum(math.log(1 + len(blocks) / counts[stem]) for stem in found)
        for one, found in shared.items()
        if found
    }
    return sorted(worth, key=lambda one: -worth[one])


def _spread(blocks: Sequence[NoteBlock]) -> list[NoteBlock]:
    """The first paragraph of each section, then the second of each, and so on."""
    prose = (one for one in blocks if len(one.text) > _PROSE < len(without_markup(one.text)))
    sections = (enumerate(group) for _, group in groupby(prose, key=lambda one: one.headings))
    ranked = [pair for section in sections for pair in section]
    return [block for _, block in sorted(ranked, key=lambda pair: pair[0])]
