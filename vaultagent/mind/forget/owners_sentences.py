"""Words to be forgotten that stand in the owner's files, which `forget` never changes."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress

from vaultagent.core.errors import Failure
from vaultagent.core.wording import say
from vaultagent.mind.character import identity
from vaultagent.psyche.appraisal import normalised
from vaultagent.vault.disk import cloud
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import FORGOTTEN
from vaultagent.vault.markup import markdown
from vaultagent.vault.note import Note
from vaultagent.vault.privacy import forgotten
from vaultagent.vault.writer import Writer

_TEXT_SUFFIXES = (".md", ".markdown", ".txt", ".canvas", ".html", ".htm", ".vtt", ".srt", ".csv")


def holding(
    vault: Vault, phrases: Sequence[str], left_of: Callable[[Note], str]
) -> dict[str, set[str]]:
    """By file, the marks of the sentences with any phrase. `left_of` gives the text to look in."""
    listing, found = vault.walk(), {}
    for path in sorted([*listing.files, *listing.conflicts]):
        sentences = _with_phrase([forgotten.name_of(path)], phrases)
        if is_text := path.lower().endswith(_TEXT_SUFFIXES):
            cloud.require(vault.root / path, path)  # or it would be passed over in silence
        with suppress(Failure, OSError):
            if is_text and (note := vault.read(path)):
                lines = (one for one in left_of(note).split("\n") if not identity.is_shipped(one))
                sentences += _with_phrase(forgotten.sentences_of("\n".join(lines)), phrases)
        if sentences:
            found[path] = set(map(forgotten.mark_of, sentences))
    return found


def stop_recalling(vault: Vault, writer: Writer, marks: Collection[str]) -> None:
    if new := sorted(set(marks) - vault.privacy.forgotten_marks()):
        rows = markdown.fence("\n".join(new), "text")
        lead = say("forget.list", vault.settings.language)
        first = f"{lead}\n\n{rows}\n"
        writer.create_or_edit(FORGOTTEN, first, lambda note: f"{note.text}\n{rows}\n", "forget")


def _with_phrase(sentences: Sequence[str], phrases: Sequence[str]) -> list[str]:
    """A phrase may run on over the end of a line, and then each of its sentences counts."""
    whole = f" {normalised(' '.join(sentences))} "
    if not (present := [phrase.split() for phrase in phrases if f" {phrase} " in whole]):
        return []
    placed = [(word, at) for at, one in enumerate(sentences) for word in normalised(one).split()]
    words, chosen = [word for word, _ in placed], set()
    for phrase in present:
        for start, word in enumerate(words):
            if word == phrase[0] and words[start : start + len(phrase)] == phrase:
                chosen |= {at for _, at in placed[start : start + len(phrase)]}
    return [sentences[at] for at in sorted(chosen)]
