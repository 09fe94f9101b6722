"""A picture's real address, and the caption that goes under it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from vaultagent.sources.html.elements import dom

_LAZY = re.compile(
    r"(data-|lazy|original|_)[\w-]*(?<!-no)(src|original|lazy|echo|url|image|img)|file"
)
_NOT_THE_PICTURE = re.compile(r"fallback|placeholder|thumb|pin-|share|error|lqip|low|blur|link")
_ADDRESS = re.compile(r"(https?:)?/|[^\s{:]+\.(jpe?g|png|gif|webp|avif|svg)", re.IGNORECASE)
_STAND_IN = re.compile(
    r"(blank|empty|transparent|clear|grey|gray|loading|loader|spinner|lazy(-?load)?|1x1|1px|trans)"
    r"[-_\d]{0,8}\.(gif|png|svg|jpg)|.*placeholder",
    re.IGNORECASE,
)
_DECORATION = re.compile(r"avatar|icon|logo|emoji|spacer|pixel|badge|sprite", re.IGNORECASE)
_CANDIDATE = re.compile(r"([^\s,]\S*+)(?:(?<=,)|\s*+(\d{1,5}(?:\.\d+)?)?[^,]*+)")
_CAPTION = re.compile(r"caption|pie-?(de-?)?foto|leyenda|epigrafe", re.IGNORECASE)
_SHOWN = ("img", "amp-img", "iframe", "video", "audio")
_MOST_SOURCES = 8
_LONGEST_NOTICE = 200  # characters
_SMALLEST = 50  # pixels
_LONGEST_CAPTION = 1500  # characters


def addresses(picture: Any) -> list[str]:
    """Where the picture may be, best first. None for an icon or a tracking pixel."""
    lazy = [
        value.strip()
        for name, value in picture.items()
        if _LAZY.fullmatch(name) and not _NOT_THE_PICTURE.search(name)
        if _ADDRESS.match(value) or name == "data-src"
    ]
    sizes = (re.fullmatch(r"(\d{1,5})(px)?", picture.get(name, "")) for name in ("width", "height"))
    smallest = min((int(size[1]) for size in sizes if size), default=_SMALLEST)
    if smallest < _SMALLEST and not (lazy and smallest <= 1):
        return []
    found = [*lazy, *_largest(picture), picture.get("src", "").strip()]
    if (holder := next(picture.iterancestors("picture"), None)) is not None:
        sources = holder.iter("source")
        found += [
            address for source in islice(sources, _MOST_SOURCES) for address in _largest(source)
        ]
    real = [one for one in found if one and not one.startswith("data:")]
    real = [one for one in real if not _STAND_IN.match(_file_name(one))]
    named = f"{picture.get('class', '')} {_file_name(real[0])}" if real else ""
    return [] if _DECORATION.search(named) else real


def _file_name(address: str) -> str:
    return address.rpartition("/")[2]


def _largest(element: Any) -> Iterator[str]:
    for name in sorted(name for name in element.attrib if name.endswith("srcset")):
        if candidates := _CANDIDATE.findall(element.get(name)):
            yield max(candidates, key=lambda candidate: float(candidate[1] or 1))[0].rstrip(",")


def rewrite(tree: Any, classes: dom.Classes) -> None:
    for noscript in list(tree.iter("noscript")):
        _reveal(noscript)
    for caption in [*tree.iter("figcaption"), *classes.matching(_CAPTION)]:
        _mark_caption(caption)


def _reveal(noscript: Any) -> None:
    """Take the picture meant for browsers without scripts, unless the lazy one says as much."""
    if len(dom.text_of(noscript)) > _LONGEST_NOTICE:
        return  # the page's own text, as Discourse gives it
    picture = noscript.find(".//img")
    if picture is None or not addresses(picture) or "none" in picture.get("style", ""):
        return
    if not picture.get("alt") and not re.search(r"\.(jpe?g|png|webp|avif)", picture.get("src", "")):
        return  # a counter of visits
    beside = [one for one in (noscript.getprevious(), noscript.getnext()) if one is not None]
    lazy = [twin for one in beside if not dom.text_of(one) for twin in one.iter("img")]
    if not any(addresses(twin) for twin in lazy if not dom.is_inside(twin, "noscript")):
        dom.replace(noscript, picture)


def _mark_caption(caption: Any) -> None:
    """Make a figure of the smallest block that holds a caption and a picture, caption last."""
    if caption.tag in ("html", "body", "a") or next(caption.iter(*_SHOWN), None) is not None:
        return
    size = len(dom.text_of(caption))
    around = list(caption.iterancestors())
    if not 0 < size < _LONGEST_CAPTION or any(one.get(dom.CAPTION) is not None for one in around):
        return
    for holder in around[:3]:
        if len(holder) > 20 and holder.tag != "figure":
            break
        if next(holder.iter(*_SHOWN), None) is None:
            continue
        if holder.tag != "figure" and len(dom.text_of(holder)) > size + 200:
            break
        caption.set(dom.CAPTION, "")
        caption.tag = caption.tag if caption.tag in dom.BLOCK_TAGS else "div"
        if caption.tag == "figcaption" and dom.is_first(caption):
            dom.remove(caption)
            holder.append(caption)
        return
    previous = dom.just_before(caption)
    follows_picture = previous is not None and next(previous.iter(*_SHOWN), None) is not None
    if follows_picture and caption.tag in dom.BLOCK_TAGS and not dom.text_of(previous):
        caption.set(dom.CAPTION, "")
