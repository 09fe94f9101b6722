"""Questions at the terminal. With nobody to ask, each has its default for an answer."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeVar

import typer

from vaultagent.app import terminal
from vaultagent.core.errors import Failure, NeedsOwner
from vaultagent.core.wording import Language, Message, say

Choice = TypeVar("Choice")

_YES, _NO = ("y", "yes", "s", "si", "sí"), ("n", "no")


@dataclass
class Dialogue:
    asking: bool
    language: Language

    def tell(self, key: str, /, **values: object) -> None:
        terminal.err(say(f"setup.{key}", self.language, **values))

    def object_to(self, failure: Failure) -> None:
        """Print why an answer will not do, or raise it if there is nobody to ask again."""
        if not self.asking:
            raise failure
        terminal.err(failure.message.render(self.language))

    def text(self, key: str, default: str = "", secret: bool = False, **values: object) -> str:
        if not self.asking:
            return default
        question = terminal.tamed(say(f"setup.{key}", self.language, **values))
        hide, show = secret and sys.stdin.isatty(), bool(default) and not secret
        try:
            answer = typer.prompt(question, default, hide_input=hide, show_default=show, err=True)
        except typer.Abort:
            raise NeedsOwner(Message("setup.stopped")) from None
        return str(answer).strip()

    def agrees(self, key: str, default: bool = False, **values: object) -> bool:
        suggested = say("setup.yes", self.language) if default else "no"
        while (answer := self.text(key, suggested, False, **values).lower()) not in _YES + _NO:
            self.tell("yes_or_no")
        return answer in _YES

    def choose(self, key: str, labels: Mapping[Choice, str], default: Choice) -> Choice:
        """Ask for one of the choices, by its number or by its name."""
        choices = list(labels)
        if self.asking:
            terminal.err("".join(f"\n  {at}. {labels[one]}" for at, one in enumerate(choices, 1)))
        known = {str(one): one for one in choices} | {str(at): c for at, c in enumerate(choices, 1)}
        while (answer := self.text(key, str(choices.index(default) + 1)).lower()) not in known:
            self.tell("a_number", most=len(choices))
        return known[answer]
