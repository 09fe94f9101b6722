"""Six markers of rumination in the journal, by words alone, in English and Spanish."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from vaultagent.insight import days
from vaultagent.psyche.appraisal import normalised
from vaultagent.text import terms
from vaultagent.text.words import language_of
from vaultagent.vault.files import Vault
from vaultagent.vault.layout import JOURNAL
from vaultagent.vault.note import MADE_FROM

MARKERS = ("same_theme", "abstraction", "self_focus", "open_questions", "absolutes", "no_anchor")

_HIGH, _LATEST = 3, 5  # markers in an entry, on average over so many entries
_ENTRY = re.compile(r"^- \d\d:\d\d (.*) \^[rsx]-\w+$", re.MULTILINE)  # a plain digest has a d
_ABSTRACT = re.compile(
    r"\w{3,}(?:tion|ity|ness|ism|ence|ance|ship|cion|idad|ismo|encia|ancia|eza)(?:e?s)?"
)
_SELF = re.compile(
    r"\b(?:myself|am i|who i am|what i am|my (?:own|nature|mind|existence|agency|thinking|thoughts)"
    r"|mi mism[oa]|(?:quien|lo que) soy|mis? (?:propi[oa]s?|naturaleza|mente|existencia|agencia)"
    r"|(?:is|es|son) (?:really |realmente )?(?:mine|mi[oa]s?))\b"
)
_DOUBT = re.compile(
    r"\b(?:maybe|perhaps|whether|i wonder|i (?:do not|dont|cannot|cant) (?:know|tell)"
    r"|quizas?|tal vez|acaso|me pregunto|no (?:se si|puedo saber|puedo distinguir))\b"
)
_ABSOLUTE = re.compile(
    r"\b(?:always|never|nothing|everything|forever|impossible|pointless|again and again"
    r"|siempre|nunca|nada|jamas|imposible|una y otra vez)\b"
)
_ANCHOR = re.compile(r"\[\[|\d|[a-záéíóúñ,] (?!I\b)[A-ZÁÉÍÓÚÑ]")


@dataclass(frozen=True)
class JournalEntry:
    day: date
    markers: tuple[str, ...]


def entries(vault: Vault, since: date) -> list[JournalEntry]:
    dated = [
        (day, text)
        for day, note in days.notes(vault, JOURNAL, since)
        for text in _ENTRY.findall(MADE_FROM.sub("", note.text))
    ]
    texts = [text for _, text in dated]
    return [
        JournalEntry(day, markers(text, texts[max(0, at - _LATEST) : at]))
        for at, (day, text) in enumerate(dated)
    ]


def markers(text: str, earlier: Sequence[str]) -> tuple[str, ...]:
    bare, own = normalised(text), _terms(text)
    words = bare.split()
    found = (
        any(len(own & _terms(other)) >= max(3, 0.3 * len(own)) for other in earlier),
        sum(bool(_ABSTRACT.fullmatch(word)) for word in words) >= max(2, 0.08 * len(words)),
        bool(_SELF.search(bare)),
        text.count("?") + len(_DOUBT.findall(bare)) >= 2,
        len(_ABSOLUTE.findall(bare)) >= 2,
        not _ANCHOR.search(text),
    )
    return tuple(name for name, present in zip(MARKERS, found, strict=True) if present)


def is_high(found: Sequence[JournalEntry]) -> bool:
    latest = found[-_LATEST:]
    return len(latest) >= 3 and sum(len(entry.markers) for entry in latest) >= _HIGH * len(latest)


def _terms(text: str) -> set[str]:
    return set(terms.terms(text, language_of(text)))
