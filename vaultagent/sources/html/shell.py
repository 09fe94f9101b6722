"""The frame of a web app, whose content only its script would bring. For child processes only."""

import re
from typing import Any

_OWN_TEXT = (
    "//body//text()[not(ancestor::script or ancestor::style or ancestor::noscript or ancestor::svg"
    " or ancestor::template or ancestor::header or ancestor::nav or ancestor::footer or ancestor::a"
    " or ancestor::button or ancestor::aside or ancestor::*[contains(@class, 'cookie')"
    " or contains(@id, 'cookie') or @class='footer' or @id='footer' or @role='dialog'])]"
)
_MOUNTS = (
    "//*[@id='root' or @id='app' or @id='__next' or @id='__nuxt' or @id='___gatsby'"
    " or @id='react-root' or @id='svelte' or @id='app-root' or @ng-app or self::app-root]"
)
_WAITING = re.compile(
    r"\b(loading|please wait|(one|just a) (moment|sec\w*)|hang (on|tight)|initiali[sz]ing|fetching"
    r"|starting up|getting (\w+ ){1,2}ready|taking (too )?long|(may|can|might) take a"
    r"|cargando|esper[ae]\w*|un momento|iniciando|preparando|puede tardar)\b",
    re.IGNORECASE,
)
_WAITING_LINE_WORDS = 14
_STRAY_WORDS = 12  # such as a slogan or a copyright line


def is_shell(tree: Any) -> bool:
    """Whether, apart from its menus, the page only asks to wait or has an empty place to fill."""
    if not tree.xpath("//script[not(contains(@type, 'json'))]"):
        return False
    texts = (text for text in tree.xpath(_OWN_TEXT) if text.strip())
    lines = [line for text in texts for line in re.split(r"(?<=[.!?…])\s+", text.strip())]
    waiting = {one for one in lines if _WAITING.search(one) and _size(one) <= _WAITING_LINE_WORDS}
    if sum(_size(line) for line in lines if line not in waiting) > _STRAY_WORDS:
        return False
    places = tree.xpath(f"({_MOUNTS} | //main)[position() < 5]")
    return bool(waiting) or any(not place.text_content().strip() for place in places)


def _size(line: str) -> int:
    return max(len(line.split()), len(line) // 8)  # some scripts use no spaces
