"""One call to a language model, whoever serves it."""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, Protocol

Schema = dict[str, Any]
Effort = Literal["low", "medium", "high"]

_THINKING_TOKENS: dict[Effort, int] = {"low": 2_000, "medium": 8_000, "high": 16_000}
_ROOMIER = 3
_MOST_ANSWER_TOKENS = 16_000
_CHARACTERS_PER_TOKEN = 3


@dataclass(frozen=True)
class Usage:
    """Tokens, as the provider reports them. `read` includes those from and into the cache."""

    read: int = 0
    written: int = 0
    from_cache: int = 0
    into_cache: int = 0
    searches: int = 0


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: Schema
    # Kept when a small window has no room for every tool. No part of what is sent, or of its key.
    essential: bool = field(default=False, repr=False)


@dataclass(frozen=True)
class Call:
    id: str
    name: str
    arguments: object  # whatever the model sent, not yet checked


@dataclass(frozen=True)
class Asked:
    text: str


@dataclass(frozen=True)
class Reply:
    text: str
    calls: tuple[Call, ...] = ()
    usage: Usage = Usage()
    blocks: tuple[Any, ...] = ()  # the provider's own form, for when it must be sent back as it was


@dataclass(frozen=True)
class Result:
    call: Call
    text: str
    failed: bool = False


@dataclass(frozen=True)
class Results:
    """A result for each call of the reply before this step."""

    results: tuple[Result, ...]


Step = Asked | Reply | Results


@dataclass(frozen=True)
class Request:
    """`system` and `tools` are the same from one call to the next, so they can be cached."""

    system: str
    steps: tuple[Step, ...]
    tools: tuple[ToolSpec, ...] = ()
    may_call: bool = True
    schema: Schema | None = None  # the reply's text is then JSON of this shape
    web_search: bool = False  # by the provider
    effort: Effort = "medium"  # how hard a model that thinks should think
    tokens: int = 6_000  # for the answer alone
    seconds: float = 180  # the longest silence; an answer that is still coming may take longer
    second_try: bool = False

    @property
    def tokens_with_thinking(self) -> int:
        """The limit for a model whose thinking counts as output."""
        return self.tokens + _THINKING_TOKENS[self.effort] * (_ROOMIER if self.second_try else 1)

    def roomier(self) -> "Request":
        tokens = min(_MOST_ANSWER_TOKENS, _ROOMIER * self.tokens)
        return replace(self, tokens=tokens, second_try=True)


def estimated(request: Request, written_characters: int = 0) -> Usage:
    """The likely usage of a call for which none has been reported."""
    read = len(repr(request)) // _CHARACTERS_PER_TOKEN
    return Usage(read, written_characters // _CHARACTERS_PER_TOKEN)


class Model(Protocol):
    @property
    def name(self) -> str: ...

    def complete(self, request: Request) -> Reply:
        """Raises BrainDown or Unusable. A reply that was cut short never gives a call.

        A model that ends in good order with nothing to say gives a reply with no text.
        """
        ...


@dataclass(frozen=True)
class Models:
    main: Model
    background: Model
