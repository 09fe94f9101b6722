"""Search for a text that is longer than one query can weigh."""

from collections.abc import Callable

from vaultagent.core.in_turns import in_turns
from vaultagent.search.finder import Hit
from vaultagent.text.cut import in_parts, up_to_each_stop

_QUERY_CHARACTERS = 300  # a search weighs only so many words
_MOST_QUERIES = 6


def found_for(text: str, find: Callable[[str], list[Hit]]) -> list[Hit]:
    """A long text is searched for in parts. The best hit of each part comes before any second."""
    hits: dict[tuple[str, int, str], Hit] = {}
    for hit in in_turns(*map(find, _queries(text))):
        hits.setdefault((hit.path, hit.line_start, hit.text), hit)
    return list(hits.values())


def _queries(text: str) -> list[str]:
    """A text's last questions first, then its end and its start, and then what lies between."""
    if len(text) <= _QUERY_CHARACTERS:
        return [text]
    parts = in_parts(text, _QUERY_CHARACTERS)
    questions = [one.strip()[-_QUERY_CHARACTERS:] for one in up_to_each_stop(text) if "?" in one]
    between = parts[1 : -1 : max(1, len(parts) // _MOST_QUERIES)]
    wanted = [*reversed(questions[-3:]), parts[-1], parts[0], *between]
    return list(dict.fromkeys(wanted))[:_MOST_QUERIES]
