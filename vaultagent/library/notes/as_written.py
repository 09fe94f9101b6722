"""Fingerprints of what the agent wrote in an article's note, to tell it from the owner's edits.

The fingerprints are a cache. Without them, whatever may be the owner's is taken to be the owner's.
"""

import re
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from vaultagent.core.cache import digest, load_json, save_json
from vaultagent.core.source_kinds import source_kind
from vaultagent.library.notes import footnote_labels, headings
from vaultagent.sources.formats.clipping import word_count
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import Note

REVISION = "agent_revision"  # counts the texts that a note has had, from the second on
SUMMARY_SECTIONS = ("summary", "key_points")


@dataclass(frozen=True)
class Written:
    blocks: dict[str, str]  # for each block of the content: its fingerprint, and that of its words
    summary: list[str]  # the fingerprints of the summary's lines and of the description
    words: int


class AsWritten:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def remember(self, source_id: str, note: Note) -> None:
        """Fingerprint a note that holds nothing of the owner's in its summary or its content."""
        if source_kind(note.get("agent_kind")).layout != "text":
            return
        content = headings.text_of(note.body, "content")
        blocks = {digest(block): digest(*words_of(block)) for block in blocks_of(content)}
        summary = [*_summary_prints(note), digest(note.get("description"))]
        self._save(source_id, note, Written(blocks, summary, word_count(content)))

    def remember_summary(self, source_id: str, note: Note) -> None:
        """Add the fingerprints of a summary that the agent has just written anew."""
        if written := self.recall(source_id, note):
            summary = [*written.summary, *_summary_prints(note)]
            self._save(source_id, note, replace(written, summary=summary))

    def recall(self, source_id: str, note: Note) -> Written | None:
        with suppress(TypeError):
            return Written(**load_json(self._file(source_id, note)))
        return None

    def _save(self, source_id: str, note: Note, written: Written) -> None:
        with suppress(OSError):
            save_json(self._file(source_id, note), asdict(written))

    def _file(self, source_id: str, note: Note) -> Path:
        return self._folder / f"{digest(source_id, note.get(REVISION))}.json"


def _summary_prints(note: Note) -> list[str]:
    return [digest(line) for name in SUMMARY_SECTIONS for line in summary_lines(note.body, name)]


def summary_lines(body: str, name: str) -> list[str]:
    return [line.rstrip() for line in headings.text_of(body, name).split("\n")]


def blocks_of(text: str) -> list[str]:
    """Paragraphs, headings, lists and the like. Every line of the text is in one of them."""
    lines = footnote_labels.as_first_written(text).split("\n")
    starts = {0, *(one.map[0] for one in markdown.blocks(text) if one.map and not one.level)}
    cuts = sorted(starts)
    spans = zip(cuts, [*cuts[1:], len(lines)], strict=True)
    blocks = ("\n".join(lines[start:end]).rstrip().lstrip("\n") for start, end in spans)
    return [block for block in blocks if block]


def words_of(block: str) -> list[str]:
    """What a block says, whatever its markup and wherever its links lead."""
    text = re.sub(r"\]\([^()\s]*\)", "", block).casefold()
    return re.findall(r"[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+", text) or [block]
