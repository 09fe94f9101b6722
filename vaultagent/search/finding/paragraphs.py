"""Read the paragraphs to which ranked passages belong."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from vaultagent.search import passages
from vaultagent.search.finding.ranking import Candidate
from vaultagent.search.private_notes import Screen
from vaultagent.search.store import Store

_MOST_PIECES = 4  # a longer paragraph gives the part around its best passage
_BEFORE_CHARACTERS = 120


class _Piece(NamedTuple):
    id: int
    line_start: int
    line_end: int
    text: str
    meaning: str
    heading: str
    stems: str

    @property
    def words(self) -> str:
        return self.meaning.rpartition("\n")[2] or self.text


@dataclass
class FoundParagraph:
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
    stems: str  # of the whole paragraph, with those of its title and headings
    to_rerank: str
    odds: float | None = None  # the reranker's, if there is one
    near: bool = False


def read(
    store: Store, ranked: Iterable[tuple[float, Candidate]], allows: Screen | None
) -> Iterator[FoundParagraph]:
    """One for each paragraph, in the order given, less the copies and what `allows` refuses."""
    units: set[tuple[int, int]] = set()
    seen: set[str] = set()
    for score, one in ranked:
        if (one.note, one.unit) in units:
            continue
        note = store.rows("SELECT path, title, kind FROM notes WHERE id = ?", one.note)
        pieces = _pieces_around(store, one)
        if not note or not pieces:  # it has just changed
            continue
        (path, title, kind), own = note[0], next(piece for piece in pieces if piece.id == one.id)
        if allows and not allows(path, pieces[0].line_start, pieces[-1].line_end):
            pieces = [own] if allows(path, own.line_start, own.line_end) else []
        if not pieces or (one.copy and own.words in seen):
            continue
        units.add((one.note, one.unit))
        seen.update(piece.words for piece in pieces)
        before = _turn_before(store, one) if one.speaker else title
        yield FoundParagraph(
            *(one, score, path, title, kind, own.heading),
            *(pieces[0].line_start, pieces[-1].line_end, _joined(pieces), own.words),
            stems=" ".join(piece.stems for piece in pieces),
            to_rerank=f"{before}\n{own.words if one.speaker else own.meaning or own.words}",
        )


def _pieces_around(store: Store, one: Candidate) -> list[_Piece]:
    rows = store.rows(
        """SELECT p.id, line_start, line_end, text, meaning, heading, body || ' ' || context
        FROM passages p JOIN texts USING (id) CROSS JOIN words ON words.rowid = p.id
        WHERE p.id > ?1 - ?2 AND p.id < ?1 + ?2 AND +note = ?3 AND unit = ?4
        ORDER BY abs(p.id - ?1), p.id LIMIT ?2""",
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
