"""Sentences for the owner, kept in words/<language>/<area>.toml."""

import tomllib
from functools import cache
from importlib import resources
from typing import Literal

Language = Literal["en", "es"]
LANGUAGES: tuple[Language, ...] = ("en", "es")


class Message:
    """A sentence not yet put into a language, so that any layer or child process can raise it."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def render(self, language: Language) -> str:
        values = {
            name: value.render(language) if isinstance(value, Message) else value
            for name, value in self.values.items()
        }
        return sentences(language)[self.key].format(**values)

    def __repr__(self) -> str:
        return f"Message({self.key!r}, {self.values!r})"


def say(key: str, language: Language, /, **values: object) -> str:
    return Message(key, **values).render(language)


def phrasings(*starts: str) -> list[str]:
    """The sentences of every language whose keys start in one of these ways."""
    rows = (row for language in LANGUAGES for row in sentences(language).items())
    return [text for key, text in rows if key.startswith(starts)]


@cache
def sentences(language: Language) -> dict[str, str]:
    found: dict[str, str] = {}
    for area in (resources.files("vaultagent.core") / "words" / language).iterdir():
        if area.name.endswith(".toml"):
            for table, rows in tomllib.loads(area.read_text(encoding="utf-8")).items():
                found |= {f"{table}.{key}": text for key, text in rows.items()}
    return found
