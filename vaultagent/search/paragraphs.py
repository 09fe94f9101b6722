"""Read the paragraphs to which ranked passages belong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from vaultagent.search import passages
from vaultagent.search.private_notes import Screen
from vaultagent.search.ranking import Candidate
from vaultagent.search.store import Store

_MOST_PIECES = 4  # a longer paragraph gives the part around its best passage
_BEFORE_CHARACTERS = 120


class _Piece(NamedTuple):
    id: int
    line_start: int
    line_end: int
    text: str


@dataclass
class Paragraph:
    """A hit in the making. `passage` is its best piece, and `words` are that piece's."""

    passage: Candidate
    score: float
    path: str
    title: str
    kind: str
    heading: str
    line_start: int
    line_end: int
    text: str
    words: str
    to_rerank: str
    near: bool = False


def read(
    store: Store, ranked: Iterable[tuple[float, Candidate]], allows: Screen | None
) -> Iterator[Paragraph]:
    """One for each paragraph, in the order given, less the copies and what `allows` refuses."""
    units, texts = set(), set()
    for score, one in ranked:
        if (one.note, one.unit) in units:
            continue
        sql = """SELECT path, title, kind, heading, meaning
            FROM passages p JOIN notes n ON n.id = p.note JOIN texts USING (id) WHERE p.id = ?"""
        rows, pieces = store.rows(sql, one.id), _pieces_around(store, one)
        if not rows or not pieces:  # the note has just changed
            continue
        path, title, kind, heading, meaning = rows[0]
        if allows and not allows(path, pieces[0].line_start, pieces[-1].line_end):
            pieces = [piece for piece in pieces if piece.id == one.id]
            if not allows(path, pieces[0].line_start, pieces[0].line_end):
                continue
        own = next(piece.text for piece in pieces if piece.id == one.id)
        words = meaning.rpartition("\n")[2] or passages.searchable(own)
        if one.copy and words in texts:
            continue
        units.add((one.note, one.unit))
        texts.add(words)
        context = _turn_before(store, one) if one.speaker else title
        to_rerank = f"{context}\n{words if one.speaker else meaning or words}"
        lines = pieces[0].line_start, pieces[-1].line_end
        text = _joined(pieces)
        yield Paragraph(one, score, path, title, kind, heading, *lines, text, words, to_rerank)


def _pieces_around(store: Store, one: Candidate) -> list[_Piece]:
    rows = store.rows(
        """SELECT id, line_start, line_end, text FROM passages JOIN texts USING (id)
        WHERE id > ?1 - ?2 AND id < ?1 + ?2 AND +note = ?3 AND unit = ?4
        ORDER BY abs(id - ?1), id LIMIT ?2""",
        *(one.id, _MOST_PIECES, one.note, one.unit),
    )
    return sorted(_Piece(*row) for row in rows)


def _joined(pieces: list[_Piece]) -> str:
    text = pieces[0].text
    for before, piece in pairwise(pieces):
        is_unspaced = "\u3000" <= text[-1] <= "\u9fff" or text[-1] in "！？"
        gap = "\n" * (piece.line_start - before.line_end)
        is_properties = (piece.line_start, piece.line_end) == (before.line_start, before.line_end)
        if is_properties and before.line_end > before.line_start:
            gap = "\n"
        text += (gap or ("" if is_unspaced else " ")) + piece.text
    return text


def _turn_before(store: Store, turn: Candidate) -> str:
    sql = "SELECT text FROM passages JOIN texts USING (id) WHERE id = ? AND note = ?"
    rows = store.rows(sql, turn.id - 1, turn.note)
    text = passages.without_markup(rows[0][0]) if rows else ""
    return text[-_BEFORE_CHARACTERS:].partition(" ")[2]
