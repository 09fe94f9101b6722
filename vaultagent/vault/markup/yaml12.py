"""A property block read as YAML 1.2, with the place of every top-level key.

PyYAML's parser supplies the events. Its own loader is not used, because it reads YAML 1.1
(`no` is false, `11:45` is 705), hides repeated keys and has no limits.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner
from vaultagent.core.wording import Message

_WORDS: dict[str, object] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_INTEGER = re.compile(r"[-+]?[0-9]{1,100}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_OTHER_BASE = re.compile(r"0o[0-7]{1,100}|0x[0-9a-fA-F]{1,100}")


class InvalidYaml(NeedsOwner):
    pass


@dataclass(frozen=True)
class KeySpan:
    """Where a top-level entry stands in the block, in characters."""

    start: int
    key_end: int
    end: int


@dataclass(frozen=True)
class PropertyBlock:
    value: Any = None
    spans: dict[str, KeySpan] = field(default_factory=dict)
    braces: bool = False  # JSON or flow style


def plain_value(text: str) -> object:
    """What an unquoted scalar means. Dates stay text, so an impossible one harms nothing."""
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _OTHER_BASE.fullmatch(text):
        return int(text, 0)
    return float(text) if _FLOAT.fullmatch(text) else text


def load(text: str) -> PropertyBlock:
    if len(text) > limits.PROPERTIES_BYTES:
        raise InvalidYaml(Message("yaml.too_large", limit=limits.PROPERTIES_BYTES // limits.MB))
    try:
        return _Reader(text).block()
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # the parser's own limit, met while looking ahead
            raise InvalidYaml(Message("yaml.too_deep", limit=limits.YAML_DEPTH)) from error
        mark = error.context_mark or error.problem_mark
        line = mark.line + 2 if mark else 1
        raise InvalidYaml(Message("yaml.syntax", line=line, reason=error.problem)) from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise InvalidYaml(Message("yaml.characters")) from error


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        self._events: Iterator[Any] = yaml.parse(text, Loader=loader)
        self._anchors: dict[str, tuple[object, int]] = {}
        self._spans: dict[str, KeySpan] = {}
        self._aliases = 0
        self._values = 0
        self._end = 0  # just past the last character that belongs to a value

    def block(self) -> PropertyBlock:
        next(self._events)
        if isinstance(next(self._events), yaml.StreamEndEvent):
            return PropertyBlock()
        root = next(self._events)
        value = self._value(root, 0)
        next(self._events)
        if not isinstance(extra := next(self._events), yaml.StreamEndEvent):
            raise _fault("yaml.second_document", extra)
        return PropertyBlock(value, self._spans, bool(getattr(root, "flow_style", False)))

    def _value(self, event: Any, depth: int) -> object:
        if depth > limits.YAML_DEPTH:
            raise InvalidYaml(Message("yaml.too_deep", limit=limits.YAML_DEPTH))
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        before = self._values
        self._count(1)
        value: object
        if isinstance(event, yaml.ScalarEvent):
            literal = event.style or event.tag in ("!", "tag:yaml.org,2002:str")
            value = event.value if literal else plain_value(event.value)
            self._reach(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, depth + 1) for item in self._inside(event)]
        else:
            value = self._mapping(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value

    def _mapping(self, opening: Any, depth: int) -> dict[str, object]:
        mapping: dict[str, object] = {}
        for key in self._inside(opening):
            if not isinstance(key, yaml.ScalarEvent):
                raise _fault("yaml.placeholder", key)
            if key.value in mapping:
                raise _fault("yaml.repeated", key, name=key.value)
            key_end = self._reach(key)
            mapping[key.value] = self._value(next(self._events), depth + 1)
            if depth == 0:
                self._spans[key.value] = KeySpan(_start(key), key_end, self._end)
        return mapping

    def _inside(self, opening: Any) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event
        if opening.flow_style:
            self._reach(event)

    def _alias(self, event: Any) -> object:
        self._aliases += 1
        if self._aliases > limits.YAML_ALIASES:
            raise InvalidYaml(Message("yaml.aliases", limit=limits.YAML_ALIASES))
        if event.anchor not in self._anchors:
            raise _fault("yaml.unknown_alias", event, name=event.anchor)
        value, size = self._anchors[event.anchor]
        self._count(size)
        self._reach(event)
        return value

    def _count(self, values: int) -> None:
        self._values += values
        if self._values > limits.YAML_VALUES:
            raise InvalidYaml(Message("yaml.too_many", limit=limits.YAML_VALUES))

    def _reach(self, event: Any) -> int:
        self._end = int(event.end_mark.index)
        while self._end and self._text[self._end - 1] in " \n":
            self._end -= 1
        return self._end


def _start(event: Any) -> int:
    return int(event.start_mark.index)


def _fault(key: str, event: Any, **values: object) -> InvalidYaml:
    return InvalidYaml(Message(key, line=event.start_mark.line + 2, **values))
