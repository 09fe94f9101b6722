"""What in a text would run, load or spill once it stands in a note, and the least that stops it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from vaultagent.vault.markup import markdown
from vaultagent.vault.markup.inert import CODE_LANGUAGES, TEMPLATER
from vaultagent.vault.markup.stretches import Stretch, Stretches
from vaultagent.vault.markup.tex import HAZARDOUS_COMMAND, ZERO_WIDTH

_LONGEST_CONSTRUCT = 20_000
_BROKEN = rf"\g<0>{ZERO_WIDTH}"
_SPACED = r"\g<0> "

_FENCE = re.compile(
    r"^(?:[ \t>*+\d.)-]++|\[[^\]\n]++\]:?)*+(?:`{3,}+(?=[^`\n]*$)|~{3,}+)(?P<info>.*)",
    re.MULTILINE,
)
_QUERY_AHEAD = re.compile(r"[^\S\n]*+(?:\n[\s>]*+)?(?=\$?=)")
_HARMLESS_TAG = re.compile(
    r"</?(?:br ?/?|sub|sup|kbd|mark|u|b|i|s|em|strong)>|<https?://[^\s<>]+>|<[\w.+-]+@[\w.-]+>"
)
_AGENTS_COMMENT = re.compile(r"%% ?(?:/?vaultagent:|from |exact |\w+ \()")


@dataclass(frozen=True)
class Hazard:
    """`cure` goes in the place of what is from `start` to `end`. `whole` is the construct."""

    start: int
    end: int
    cure: str
    whole: str


@dataclass(frozen=True)
class _Rule:
    """What a match becomes in prose, in math, and in code that may not be read as code."""

    pattern: re.Pattern[str]
    prose: str
    math: str
    code: str
    closer: str


_RULES = (
    _Rule(  # a picture or an embed, but for a file of the vault that is no query
        re.compile(
            r"(?i)(?<!!)!++(?=\[)(?!\[\[(?![^\[\]\n]*\.base\b)[^\[\]\n]{1,500}\]\](?![(\[!])"
            r"|\[[^\[\]\n`\\$]{0,200}\]\(\w[\w%./-]{0,300}\.(?:png|jpe?g|gif|webp|avif)\))"
        ),
        "",
        _SPACED,
        _BROKEN,
        ")",
    ),
    _Rule(  # a link that opens something other than a web page or a note
        re.compile(r"(?i)\](?=\()(?!\((?:https?://|mailto:|(?!//)[^\s:&\\<()]*+\)))"),
        r"]\\",
        "]{}",
        _BROKEN,
        ")",
    ),
    _Rule(  # the same as a reference, which a footnote is not
        re.compile(
            r"(?i)(\[(?!\^)[^\[\]]{1,1000}+\])(?=:[\s>]*+(?!<?https?://|mailto:)\S{0,40}[:&]\S)"
        ),
        r"\1\\",
        r"\1{}",
        _BROKEN,
        "\n",
    ),
    _Rule(re.compile(r"(?i)(?<=\w)(?<!http)(?<!https):(?=//)"), r"\\:", ":", ":", " "),
    _Rule(  # an id by which the agent knows who wrote a line
        re.compile(r"(?m)(?<!\S)\^(?=[a-z]-\w+[ \t]*$)"), r"\\^", _BROKEN, _BROKEN, "\n"
    ),
)


def hazards_in(text: str) -> list[Hazard]:
    """The hazards of a text, in order. None overlaps another."""
    parts = Stretches(text)
    finders = (_templates, _fences, _queries, _by_rule, _html, _tex, _spills)
    found = [one for find in finders for one in find(parts)]
    # At one place, what is only inserted comes first, and then the widest replacement.
    found.sort(key=lambda one: (one.start, one.end > one.start, -one.end))
    apart: list[Hazard] = []
    for one in found:
        if not apart or (one.start >= apart[-1].end and one != apart[-1]):
            apart.append(one)
    return apart


def cured(text: str, hazards: list[Hazard]) -> str:
    pieces, at = [], 0
    for one in hazards:
        pieces += [text[at : one.start], one.cure]
        at = one.end
    return "".join([*pieces, text[at:]])


def _templates(parts: Stretches) -> Iterator[Hazard]:
    """Templater reads rendered text, code included, so only a real character stops it."""
    for found in TEMPLATER.finditer(parts.text):
        yield Hazard(found.end(), found.end(), " ", _construct(found, "%>"))


def _fences(parts: Stretches) -> Iterator[Hazard]:
    """Plugins claim fences by name. With no name at all, one could close another."""
    for found in _FENCE.finditer(parts.text):
        words, stretch = found["info"].split(), parts.at(found.start())
        name = words[0] if words and words[0].lower() in CODE_LANGUAGES else "text"
        if words and words != [name] and _may_open(found, stretch):
            whole = parts.text[found.start() : stretch.end][:_LONGEST_CONSTRUCT]
            yield Hazard(*found.span("info"), name, whole)


def _queries(parts: Stretches) -> Iterator[Hazard]:
    """Dataview runs any code that starts with = or $=."""
    text = parts.text
    openers = [*_FENCE.finditer(text), *re.finditer("`+", text)]
    starts = [one.end() for one in openers if _may_open(one, parts.at(one.start()))]
    in_footnotes = markdown.blocks(text) if "[^" in text else []
    for token in [*parts.tokens, *in_footnotes]:
        if token.type == "code_block" and token.content.lstrip().startswith(("=", "$=")):
            starts.append(text.index(token.content.split()[0], parts.extent(token)[0]))
    for start in starts:
        if found := _QUERY_AHEAD.match(text, start):
            end = min(parts.at(found.end()).end, found.end() + _LONGEST_CONSTRUCT)
            yield Hazard(found.end(), found.end(), ZERO_WIDTH, text[found.end() : end])


def _by_rule(parts: Stretches) -> Iterator[Hazard]:
    for rule in _RULES:
        for found in rule.pattern.finditer(parts.text):
            stretch = parts.at(found.end() - 1)
            cure = found.expand(getattr(rule, stretch.kind))
            if not stretch.sure and cure != found[0]:
                start = found.end() if cure.startswith(found[0]) else found.start()
                cure = cure.removeprefix(found[0])
                yield Hazard(start, found.end(), cure, _construct(found, rule.closer))


def _html(parts: Stretches) -> Iterator[Hazard]:
    text = parts.text
    for found in re.finditer(r"<(?=[A-Za-z/!?])(?=(?P<tag>[/!?]|[\w-]++(?:[\s/>:]|$))|)", text):
        stretch = parts.at(found.start())
        if stretch.sure or _is_harmless_tag(text, found.start()):
            continue
        if stretch.kind == "math" and found["tag"] is None:  # as in $a<b$
            continue
        cure = {"prose": "&lt;", "math": "< ", "code": f"<{ZERO_WIDTH}"}[stretch.kind]
        yield Hazard(*found.span(), cure, _construct(found, ">"))


def _is_harmless_tag(text: str, start: int) -> bool:
    """Alone on its line, even a harmless tag makes raw HTML of the lines below."""
    if not (tag := _HARMLESS_TAG.match(text, start)):
        return False
    before = text[max(0, start - 200) : start].rpartition("\n")[2]
    before = re.sub(r"\[\^[^\s\]]+\]:", "", before)  # a footnote's text starts a line too
    after = text[tag.end() : tag.end() + 200].partition("\n")[0]
    is_link = "@" in tag[0] or ":" in tag[0]
    return bool(is_link or after.strip() or re.search(r"[^\s>*+\d.)-]", before))


def _tex(parts: Stretches) -> Iterator[Hazard]:
    first, last = parts.text.find("$"), parts.text.rfind("$")
    for found in HAZARDOUS_COMMAND.finditer(parts.text):
        if first < found.start() < last and not parts.at(found.start()).sure:
            yield Hazard(found.end(), found.end(), ZERO_WIDTH, _construct(found, "$"))


def _spills(parts: Stretches) -> Iterator[Hazard]:
    """What is left open takes in whatever follows the text."""
    text, end = parts.text, len(parts.text.rstrip("\n"))
    for mark in ("%%", "$$"):
        marks = list(re.finditer(rf"(?<!\\){re.escape(mark)}", parts.without_code))
        posing = any(_AGENTS_COMMENT.match(text, one.start()) for one in marks)
        for one in marks if posing else marks[len(marks) - len(marks) % 2 :]:
            yield Hazard(*one.span(), f"\\{mark[0]}" * 2, mark)
    last = parts.tokens[-1] if parts.tokens else None
    if last and last.type == "fence" and not parts.is_closed(last):
        yield Hazard(end, end, f"\n{last.markup}", last.markup)


def _may_open(found: re.Match[str], stretch: Stretch) -> bool:
    return not stretch.sure or found.start() == stretch.start


def _construct(found: re.Match[str], closer: str) -> str:
    """From the match to its closer, or else to the end of its line."""
    text, start = found.string, found.start()
    for ending, reach in ((closer, _LONGEST_CONSTRUCT if closer == "%>" else 2_000), ("\n", 200)):
        if (end := text.find(ending, found.end(), start + reach)) >= 0:
            return text[start:end]
    return text[start : start + 200]
