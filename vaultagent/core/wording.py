"""Sentences for the owner, kept in one file per language under words/."""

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


@cache
def sentences(language: Language) -> dict[str, str]:
    file = resources.files("vaultagent.core") / "words" / f"{language}.toml"
    tables = tomllib.loads(file.read_text(encoding="utf-8"))
    return {f"{table}.{key}": text for table, rows in tables.items() for key, text in rows.items()}
