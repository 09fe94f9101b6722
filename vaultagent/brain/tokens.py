"""How many tokens a prompt has, judged without the model's own tokenizer."""

import json
import math
import re
from collections.abc import Iterator

from vaultagent.brain.model import Asked, Reply, Request

_CHARACTERS_A_TOKEN = 3.5
_MORE_FOR_A_DIGIT = 0.7  # many tokenizers give each digit a token
_MORE_FOR_A_BYTE = 0.5  # past a character's first, as in Greek or Chinese
_AROUND_A_MESSAGE = 8
_AROUND_A_TOOL = 25
_AROUND_THE_TOOLS = 100  # a chat template's own instructions
_UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u4e00-\u9fff]")  # Thai, Lao, kana and Han


def in_text(text: str) -> int:
    """A text's tokens, on the high side for prose in any script."""
    further_bytes = len(text.encode(errors="replace")) - len(text)
    digits = sum(map(text.count, "0123456789"))
    more = further_bytes * _MORE_FOR_A_BYTE + digits * _MORE_FOR_A_DIGIT
    return math.ceil(len(text) / _CHARACTERS_A_TOKEN + more)


def in_prompt(request: Request) -> int:
    count = sum(in_text(text) + _AROUND_A_MESSAGE for text in _texts(request))
    return count + in_tools(request)


def in_tools(request: Request) -> int:
    described = (f"{one.name} {one.description} {json.dumps(one.schema)}" for one in request.tools)
    count = sum(in_text(text) + _AROUND_A_TOOL for text in described)
    return count + _AROUND_THE_TOOLS if count else 0


def fewest_in(request: Request) -> int:
    """The least that a prompt can count, since no tokenizer makes fewer tokens than words."""
    return sum(len(text.split()) + len(_UNSPACED.findall(text)) // 5 for text in _texts(request))


def _texts(request: Request) -> Iterator[str]:
    yield request.system
    for step in request.steps:
        if isinstance(step, Asked | Reply):
            yield step.text
        else:
            yield from (result.text for result in step.results)
        if isinstance(step, Reply):
            yield from (f"{call.name} {call.arguments}" for call in step.calls)
