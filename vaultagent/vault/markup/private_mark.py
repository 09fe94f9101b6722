"""Whether a note says that it is private, however that was typed. In doubt, it does."""

import re
from collections.abc import Mapping

from vaultagent.vault.markup.properties import text_of

_NAME = r"agente?[ _.-]{0,3}priv(?:a?te|at|ad[oa])"
_MENTION = re.compile(_NAME, re.IGNORECASE)
_VALUE = r"""["']?[ \t]*(?:[:=：]{1,2}|$)(?P<value>[^\n#,}\]]{0,80})"""
_IN_BLOCK = re.compile(rf"(?<![\w`]){_NAME}{_VALUE}", re.IGNORECASE | re.MULTILINE)
_OWN_LINE = re.compile(rf"""[ \t]*(?:- )?["']?{_NAME}{_VALUE}""", re.IGNORECASE)
_FENCE = re.compile(r" {0,3}(```|~~~)")
_NO = frozenset(("false", "falso", "no", "n", "off", "0"))


def is_marked(text: str, properties: Mapping[str, object], body: str) -> bool:
    """Only a plain "no" leaves the note public. The mark counts in a block that does not parse,
    and on a line of its own in the body, which is where it stands if the block is misplaced.
    """
    if "\0" in text:  # an encoding that was not recognised
        text, body = text.replace("\0", ""), ""
    if not _MENTION.search(text):
        return False
    values = [text_of(value) for key, value in properties.items() if _MENTION.fullmatch(key)]
    block = text[: len(text) - len(body)]
    typed = [found["value"] for found in _IN_BLOCK.finditer(block)]
    values += [value for value in typed if value.strip() or not values]
    if "agent_kind" not in properties:  # a source's body is a stranger's
        values += _values_in_body(body)
    return any(value.strip(" \t\"'.").lower() not in _NO for value in values)


def _values_in_body(body: str) -> list[str]:
    values, in_code = [], False
    for line in body.split("\n"):
        if _FENCE.match(line):
            in_code = not in_code
        elif not in_code and (found := _OWN_LINE.match(line)):
            values.append(found["value"])
    return values
