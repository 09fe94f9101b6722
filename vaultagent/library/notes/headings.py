"""The sections of a Library note. A note keeps the language in which it was written."""

from vaultagent.core.wording import LANGUAGES, Language, say
from vaultagent.vault.markup import sections

ORDER = (
    "summary",
    "key_points",
    "your_note",
    "related",
    "chapters",
    "screen",
    "content",
    "transcript",
)


def text_of(body: str, name: str) -> str:
    found = sections.find(body, _spellings(name))
    return found.text if found else ""


def language_of(body: str, otherwise: Language) -> Language:
    found = sections.find(body, _spellings(*ORDER))
    for language in LANGUAGES:
        if found and found.heading in (say(f"heading.{name}", language) for name in ORDER):
            return language
    return otherwise


def section(name: str, text: str, language: Language) -> str:
    return sections.section(say(f"heading.{name}", language), text)


def put(body: str, name: str, text: str, language: Language) -> str:
    """Replace, add or (with no text) remove a section, keeping the order."""
    new = section(name, text, language_of(body, language))
    return sections.put(body, _spellings(name), new, _spellings(*ORDER[ORDER.index(name) + 1 :]))


def _spellings(*names: str) -> set[str]:
    return {say(f"heading.{name}", language) for name in names for language in LANGUAGES}
