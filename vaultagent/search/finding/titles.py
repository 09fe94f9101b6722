"""The notes that a query or a passage names, by title, alias or link."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate

from vaultagent.search.filters import Condition
from vaultagent.search.store import LISTED, Store
from vaultagent.search.title_keys import MOST_WORDS
from vaultagent.text.words import folded_words, function_words
from vaultagent.vault.markup import links
from vaultagent.vault.privacy.derived import note_name

_WORD = re.compile(r"""(?P<opens>(?:^|[.!?¿¡:\n])[\s"“«*_]*+)?(?P<word>[^\W_]+(?:['’][^\W_]+)*)""")
_MOST_NAMESAKES = 3


def named_in_query(store: Store, query: str, condition: Condition) -> list[int]:
    """People type titles in any case, so a name of several words needs no capital."""
    return _named(store, list(_spans(query, typed=True)), condition)


def named_in_passage(store: Store, text: str, path: str, condition: Condition) -> list[int]:
    """The notes that it links to, and then those whose titles it has."""
    targets = links.targets_in(text, path.rpartition("/")[0])
    keys = [" ".join(folded_words(note_name(target))) for target in targets]
    linked = _named(store, [(at, at + 1, key) for at, key in enumerate(keys)], condition)
    return list(dict.fromkeys(linked + _named(store, list(_spans(text, typed=False)), condition)))


def _spans(text: str, typed: bool) -> Iterator[tuple[int, int, str]]:
    """Each run of words that could be a title: where it starts and ends, and its key."""
    words: list[str] = []
    capital, opening = set(), set()
    for found in _WORD.finditer(text):
        if not found["word"][0].islower():
            capital.add(len(words))
        if found["opens"] is not None:
            opening.add(len(words))
        words += folded_words(found["word"])
    empty = function_words("en") | function_words("es")
    telling = [0, *accumulate(word not in empty and not word.isdigit() for word in words)]
    for start in range(len(words)) if typed else sorted(capital):
        is_proper, key = start in capital and start not in opening, ""
        is_joined = capital & {start - 1, start + 1} - opening  # "Louis" is not "Louis Malle"
        for end in range(start + 1, min(len(words), start + MOST_WORDS) + 1):
            key = f"{key} {words[end - 1]}" if key else words[start]
            if end - start == len(words):
                yield start, end, key
            elif end - start > 1:
                if is_proper or telling[end] - telling[start] > 1:
                    yield start, end, key
            elif is_proper and telling[end] > telling[start] and not is_joined:
                yield start, end, key


def _named(store: Store, spans: list[tuple[int, int, str]], condition: Condition) -> list[int]:
    """A longer name hides the shorter ones inside it, and a whole title hides a shortened one."""
    rows = store.rows(
        f"""SELECT t.key, t.whole, t.note FROM titles t JOIN notes n ON n.id = t.note
        WHERE t.key IN {LISTED} AND NOT n.record
        AND EXISTS (SELECT 1 FROM passages p WHERE p.note = n.id AND {condition.sql})""",
        json.dumps([key for _, _, key in spans]),
        *condition.values,
    )
    notes: dict[str, dict[bool, list[int]]] = {}
    for key, whole, note in rows:
        notes.setdefault(key, {}).setdefault(bool(whole), []).append(note)
    found: list[int] = []
    reached = 0
    for _, end, key in sorted(spans, key=lambda span: (span[0], -span[1])):
        if key in notes and end > reached:
            reached, namesakes = end, notes[key].get(True, []) + notes[key].get(False, [])
            found += (
                namesakes if len(namesakes) <= _MOST_NAMESAKES else notes[key].get(True, [])[:1]
            )
    return list(dict.fromkeys(found))
