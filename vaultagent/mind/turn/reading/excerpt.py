"""One note for a prompt: whole if it fits, and otherwise the blocks that matter most."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

from vaultagent.mind.turn.reading import parts
from vaultagent.mind.turn.reading.parts import ReadBlock
from vaultagent.mind.turn.turn import Turn
from vaultagent.search.finder import Hit
from vaultagent.search.passages import without_markup
from vaultagent.text import stems
from vaultagent.text.cut import at_a_word, shortened, up_to_each_stop
from vaultagent.text.words import folded_words, language_of
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import Note

_AROUND_A_BLOCK = 12  # characters, for its id
_AROUND_A_GAP = 6
_AROUND_A_PIECE = 40  # beside the note's path
_WEB_LINK = re.compile(r"(?<!!)\[([^\[\]\n]*)\]\(https?://(?:[^()\s]|\([^()\s]*\))*+\)")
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


def size_of(note: Note, blocks: Sequence[ReadBlock]) -> int:
    """The characters that these blocks take in a prompt, on the high side."""
    return sum(len(without_addresses(note, one.text)) + _AROUND_A_BLOCK for one in blocks)


def heading_of(turn: Turn, note: Note) -> str:
    """A note's link, title, author and date. One of the owner's may say much in its properties."""
    title = note.get("title")
    facts = [title if title != note.stem else "", note.get("author"), _date_of(note)]
    if not note.get("agent_kind"):
        own = (key for key in note.properties if not key.startswith(("agent_", *_NO_FACTS)))
        facts.append("; ".join(f"{key} {note.get(key)}" for key in own if note.get(key)))
    told = " · ".join(shortened(one, _FACT_CHARACTERS) for one in facts if one)
    turn.drew_on(note.path, told or note.stem)
    return f"{markdown.wikilink(note.path)} {told}".rstrip()


def guarded(turn: Turn, note: Note, text: str) -> str:
    """Words that come from a note, marked as a stranger's if they may be."""
    return turn.wrap_untrusted(text) if note.holds_outside_text else text


def shown(
    turn: Turn,
    note: Note,
    blocks: Sequence[ReadBlock],
    above: str,
    gap: str = "",
    compact: bool = False,
) -> str:
    """These blocks under the words `above`, so that each can be cited. `gap` marks what is cut.

    A `compact` source loses the addresses of its links.
    """
    lines = note.text.split("\n")
    runs: list[list[ReadBlock]] = []
    for block in blocks:
        last = runs[-1][-1] if runs else None
        is_next = last and not "".join(lines[last.last : block.first - 1]).strip()
        if last and is_next and not (last.piece or block.piece):
            runs[-1].append(block)
        else:
            runs.append([block])
    between = f"\n\n{gap}\n\n" if gap else "\n\n"
    text = between.join(_shown_run(turn, note, run) for run in runs)
    text = without_addresses(note, text) if compact else text
    return guarded(turn, note, f"{above}\n\n{text}".rstrip())


def _shown_run(turn: Turn, note: Note, run: Sequence[ReadBlock]) -> str:
    """Without the tags and the link that would be repeated around each run."""
    if run[0].piece:
        text = turn.shown(as_hit(note, run[0]))
    else:
        text = turn.shown_note(note, run[0].first, run[-1].last)
    if note.holds_outside_text:
        text = text.removeprefix("<outside>\n").removesuffix("\n</outside>")
    return text.removeprefix(f"{markdown.wikilink(note.path)}\n")


def without_addresses(note: Note, text: str) -> str:
    """In a source, the addresses of links can take a quarter of the room, and say nothing."""
    return only_labels(text) if note.get("agent_kind") else text


def only_labels(text: str) -> str:
    """The text with the words of each web link in that link's place."""
    return _WEB_LINK.sub(r"\1", text)


def without_echoes(blocks: Sequence[ReadBlock]) -> list[ReadBlock]:
    """For a source that is shown whole: no summary or key point that only repeats its text."""
    derived = [one for one in blocks if one.is_under("summary", "key_points")]
    if not derived:
        return list(blocks)
    text = " ".join(without_markup(one.text) for one in blocks if one not in derived)
    text = " ".join(folded_words(text))

    def is_echo(block: ReadBlock) -> bool:
        sentences = up_to_each_stop(without_markup(block.text))
        return all(" ".join(folded_words(one)) in text for one in sentences)

    new = [one for one in derived if not one.level and not is_echo(one)]
    headed = {one.headings for one in new}
    echoes = {
        one for one in derived if one not in new and not (one.level and one.headings in headed)
    }
    return [one for one in blocks if one not in echoes]


def as_hit(note: Note, block: ReadBlock) -> Hit:
    """A block as a passage that search could have found."""
    place = (note.path, block.first, block.last, " > ".join(block.headings))
    kind, outside = note.get("agent_kind"), note.holds_outside_text
    return Hit(*place, block.text, 0, note.stem, kind, _date_of(note), outside)


def _date_of(note: Note) -> str:
    return next(filter(None, map(note.get, _DATES)), "")[:10]


def outline_line(blocks: Sequence[ReadBlock], room: int) -> str:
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
    blocks: Sequence[ReadBlock],
    linked: Sequence[ReadBlock],
    hits: Sequence[Hit],
    about: str,
    room: int,
) -> list[ReadBlock]:
    """The blocks that fit, in the note's order. `linked` are those that a link points at."""
    chosen: set[ReadBlock] = set()

    def take(wanted: Sequence[ReadBlock], most: float) -> None:
        nonlocal room
        for block in wanted:
            around = len(note.path) + _AROUND_A_PIECE if block.piece else _AROUND_A_GAP
            size = size_of(note, [block]) + around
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


def _hit(blocks: Sequence[ReadBlock], hits: Sequence[Hit]) -> Iterator[ReadBlock]:
    for hit in hits:
        there = [one for one in blocks if one.first <= hit.line_end and one.last >= hit.line_start]
        yield from (one for one in there if not one.piece)
        if pieces := [one for one in there if one.piece]:
            words = set(hit.text.split())
            yield max(pieces, key=lambda one: len(words.intersection(one.text.split())))


def _sharing_words(blocks: Sequence[ReadBlock], about: str, name: str) -> list[ReadBlock]:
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


def _spread(blocks: Sequence[ReadBlock]) -> list[ReadBlock]:
    """The first paragraph of each section, then the second of each, and so on."""
    prose = (one for one in blocks if len(one.text) > _PROSE < len(without_markup(one.text)))
    sections = (enumerate(group) for _, group in groupby(prose, key=lambda one: one.headings))
    ranked = [pair for section in sections for pair in section]
    return [block for _, block in sorted(ranked, key=lambda pair: pair[0])]
