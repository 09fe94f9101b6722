"""What a job has read so far, and the lines that list it as the source of what the job writes.

derived.py reads those lines. The writer adds them before the write that they are about.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache

from vaultagent.core.wording import phrasings
from vaultagent.vault import layout, names
from vaultagent.vault.markup import markdown
from vaultagent.vault.privacy import derived

_TELLING_WORD = re.compile(r"\w{5,}|\d{3,}")
_MARKS = re.compile(r"%%[^%\n]*%%|\^[\w-]+|\d\d:\d\d|\d{4}-\d\d-\d\d|\*\([^()\n]*\)\*|\(\w+\):")


@dataclass
class _Job:
    key: str
    words: dict[str, set[str] | None] = field(default_factory=dict)  # by source; None if unknown
    second_hand: dict[str, set[str]] = field(default_factory=dict)
    listed: set[tuple[str, str]] = field(default_factory=set)


_JOB: ContextVar[_Job | None] = ContextVar("sources_read", default=None)


@contextmanager
def begun(key: str) -> Iterator[None]:
    token = _JOB.set(_Job(key))
    try:
        yield
    finally:
        _JOB.reset(token)


def saw(path: str, text: str = "") -> None:
    """A model, or a reply, has been shown this text of a note, or with no text any of it."""
    if (job := _JOB.get()) is None:
        return
    if names.is_within(path, layout.RECORDS):
        saw_records(text)
    else:
        known = job.words.get(source := _as_listed(path), set())
        job.words[source] = known | _words(text) if text and known is not None else None


def saw_records(text: str) -> None:
    """Blocks of the agent's own, each of which may have sources in turn."""
    if (job := _JOB.get()) is None:
        return
    for _, block_id, block in derived.blocks_in(text):
        if not block_id.startswith(derived.OWNERS_MARKS):
            links = (f"[[{name}]]" for name in derived.linked_in(block))
            words = _words(block)
            for source in filter(None, [block_id, *links]):
                job.second_hand.setdefault(source, set()).update(words)


def made_from(block_id: str, text: str) -> None:
    """What the job writes is a copy of this block of the agent's, and as private as it is."""
    if job := _JOB.get():
        job.words |= dict.fromkeys([block_id, *(f"[[{name}]]" for name in derived.linked_in(text))])


def saw_material(text: str) -> None:
    """Excerpts of several notes, each named by its link, and lines of the agent's records."""
    saw_records(text)
    if job := _JOB.get():
        words = _words(text)
        for name in derived.linked_in(text):
            job.second_hand.setdefault(f"[[{name}]]", set()).update(words)


def lines_for(path: str, old: str, new: str) -> list[str]:
    """For the blocks that a write adds to a note of the agent's, or for the note if it is new."""
    job = _JOB.get()
    if job is None or not (job.words or job.second_hand) or not names.within(path, layout.AGENT):
        return []
    if names.is_within(path, layout.COMPOSED):
        made = [] if old == new else [(_as_listed(path), new, True)]
    else:
        there = {block_id for _, block_id, _ in derived.blocks_in(old)}
        made = [
            (block_id, block, job.key.startswith(block_id[2:]))
            for _, block_id, block in derived.blocks_in(new)
            if block_id and block_id not in there and not block_id.startswith(derived.OWNERS_MARKS)
        ]
    lines = []
    for name, text, is_result in made:
        key = name if name[0] in "[`" else derived.block_name(name)
        sources = [one for one in _sources(job, text, is_result) if (key, one) not in job.listed]
        job.listed.update((key, one) for one in sources)
        if sources:
            lines.append(_line(name, sources))
    return lines


def lines_for_added(path: str, text: str, asked: str) -> list[str]:
    """For a note that is the owner's, but for the words that a model added to what they `asked`."""
    job, added = _JOB.get(), _words(text) - _words(asked)
    sources = _sources(job, " ".join(added), is_result=False) if job and added else []
    return [_line(_as_listed(path), sources)] if sources else []


def lines_for_outcome(path: str) -> list[str]:
    """For a task, under which the agent writes what may draw on all that was read."""
    job = _JOB.get()
    sources = [one for one in job.words if one != _as_listed(path)] if job else []
    return [_line(_as_listed(path), sources)] if sources else []


def copied(copy: str, original: str) -> str:
    """The line for a file of the vault that is copied into the inbox."""
    return _line(_as_listed(copy), [_as_listed(original)])


def _line(name: str, sources: Iterable[str]) -> str:
    return f"- {name} ← {' '.join(sources)}"


def _sources(job: _Job, text: str, is_result: bool) -> list[str]:
    """A job's result may draw on all that was read, in other words or another language.

    Anything else must share a word with its source, or one private note would in time take
    the whole of the agent's memory with it.
    """
    used = _words(text)
    telling = used - _stock_words()
    direct = (one for one, words in job.words.items() if is_result or words is None or words & used)
    indirect = (one for one, words in job.second_hand.items() if words & telling)
    return list(dict.fromkeys([*direct, *indirect]))


def _words(text: str) -> set[str]:
    return set(_TELLING_WORD.findall(_MARKS.sub(" ", text).casefold()))


@cache
def _stock_words() -> set[str]:
    """The words that the engine itself puts around a reply or a memory."""
    stock = phrasings("talk.", "episode.", "did.")
    return _words(" ".join([*stock, layout.EPISODES, layout.NOTES]))


def _as_listed(path: str) -> str:
    return markdown.wikilink(path) if markdown.can_link(path) else f"`{path}`"
