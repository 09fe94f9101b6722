"""The title, authors, date and abstract. Each is taken only where the evidence is good."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from vaultagent.sources.pdf import outline
from vaultagent.sources.pdf.blocks import PdfBlock
from vaultagent.sources.pdf.lines import (
    BodyText,
    PdfLine,
    ends_sentence,
    is_unspaced,
    pieces_of,
    same_size,
)
from vaultagent.sources.pdf.spelling import Vocabulary, letters_of
from vaultagent.text.dates import day_in

# What authoring tools leave in the title field.
_NO_TITLE = re.compile(
    r"(?:untitled|sin título|microsoft \w+ - |slide \d|diapositiva \d).*|.*\.[a-z]\w{2,3}|\W*"
    r"|(?:powerpoint )?(?:documento?|presentation|presentación(?: de powerpoint)?|title) ?\d*"
    r"|\((?:anonymous|unspecified|no title)\)|(?:book|libro|sheet|hoja) ?\d+"
    r"|\S*[_\d/:]\S*|(?-i:[a-z-]+)",
    re.IGNORECASE,
)
_BANNER = re.compile(
    r"(?:\w+ )?(?:journal|revista|proceedings|arxiv)\b|\S*\d{3}\S*$"
    r"|(?:draft|borrador|confiden[tc]ial|copy|copia|preprint|sample|muestra)$",
    re.IGNORECASE,
)
_MARKS = re.compile(r"[⁰¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠ*∗†‡§¶⋆✉\d]+|\^(?:\([^()]*\)|\w)")
_TITLE_MARK = re.compile(r"(?:[*∗†‡⋆, ]+|\^\(\w\)\))$")
_BETWEEN_NAMES = re.compile(r"[,;·•&|]|\b(?:and|AND|y|e)\b(?!\.)")
_PARTICLE = re.compile(r"van|von|de[lnr]?|la|las|los|d[aiou]s?|le|bin|al|ter|ten")
_NOT_A_PERSON = re.compile(
    r"\b(?:univ|institu|depart|facult|school|escuela|college|labs?\b|laborat|research|cent(?:er|re|ro)"
    r"|inc\b|corp|ltd|gmbh|group|grupo|team|equipo|society|academ|hospital|foundation|fundaci"
    r"|microsoft|google|office|user\b|usuario|admin|anonym|anónim|unknown|author|member\b|ieee"
    r"|report|informe|paper|article|artículo|draft|version|the\b|of\b|for\b|usa\b|united)",
    re.IGNORECASE,
)
_BYLINE = re.compile(
    r"(?:(?:(?:prepared|written|compiled|presented) )?by:?"
    r"|(?:(?:elaborad|preparad|escrit|redactad|presentad)[oa] )?por:?"
    r"|(?:authors?|autor(?:a|es|as)?):) ",
    re.IGNORECASE,
)
_RUN_IN_ABSTRACT = re.compile(r"(Abstract|ABSTRACT|Resumen|RESUMEN)(?: ?[.:—–-]+ ?| (?=[A-Z¿]))")
_FIRST_SECTION = re.compile(r"[1I]\.? |introduc", re.IGNORECASE)
_STANDING = re.compile(
    r"(?:(?:Senior|Student|Graduate|Life) )*(?:Member|Fellow),? IEEE"
    r"|\([^()]*\)|\b(?:Ph\.?D|MD|Jr)\b\.?"
)
_KEYWORDS = re.compile(
    r"(?:key ?words?|index terms|palabras claves?|ccs concepts|jel|acm reference)\b", re.IGNORECASE
)
_DATE_LINE = re.compile(
    r"(?:(?:published(?: online| on)?|publicado(?: el)?|dated?|fecha):? |\(dated: )?"
    r"(?:\w+ \d\d?(?:st|nd|rd|th)?,? \d{4}|\d\d?(?:st|nd|rd|th)? (?:de )?\w+,? (?:del? )?\d{4}"
    r"|\d{4}-\d\d-\d\d)[.)]?",
    re.IGNORECASE,
)
_ARXIV_DAY = re.compile(r"arXiv:\S+ ?\[[^\]]*\] ?(\d\d? \w{3} \d{4})")
_OPENING_BLOCKS = 60
_TITLE_CHARACTERS = 300
_NAMES_CHARACTERS = 1000
_ABSTRACT_CHARACTERS = 3000


def title_block(blocks: Sequence[PdfBlock], stated: str, body: BodyText) -> PdfBlock | None:
    """The block that prints the title which the file states, or else the largest at the start."""
    opening = [block for block in blocks[:_OPENING_BLOCKS] if _is_on_first_page(block, blocks)]
    short = [
        block
        for block in opening
        if block.kind in ("paragraph", "heading", "item")
        and len(block.text) <= _TITLE_CHARACTERS
        and sum(map(str.isalpha, block.text)) > 2
        and not block.lines[0].is_field
    ]
    if stated_title(stated):
        printed = [one for one in short if letters_of(one.text) == letters_of(stated)]
        if found := [one for one in printed if body.is_larger(one.face) or one.kind == "heading"]:
            return max(found, key=lambda one: one.face.size)
    named = [block for block in short if not _BANNER.match(block.text)]
    largest = max(named, key=lambda block: round(block.face.size), default=None)
    if largest and is_like_a_section(largest, blocks) and blocks[0].kind == "heading":
        largest = blocks[0]  # a title may be no larger than the headings after it
    if not largest or not (body.is_larger(largest.face) or largest.kind == "heading"):
        return None
    in_tables = pieces_of(line for one in opening if one.kind == "table" for line in one.lines)
    if any(piece.face == largest.face for piece in in_tables):
        return None  # it may be only a part of the title
    notices = 2 if largest.face.size >= 1.4 * body.face.size else 0  # that may stand above it
    if sum(_is_prose(block) for block in opening[: opening.index(largest)]) > notices:
        return None
    if is_like_a_section(largest, blocks):
        is_first = largest is blocks[0] and not stated_title(stated)
        return largest if is_first and not outline.is_section_name(largest.text) else None
    is_plain_heading = _starts_section(largest.text) and (
        largest.face.size < 1.5 * body.face.size or _is_first_of_numbered(largest, blocks)
    )
    return None if outline.is_usual_name(largest.text) or is_plain_heading else largest


def _is_first_of_numbered(heading: PdfBlock, blocks: Sequence[PdfBlock]) -> bool:
    return heading.text.startswith(("1 ", "1. ")) and any(
        block.kind == "heading" and block.text.startswith("1.1") for block in blocks
    )


def is_like_a_section(title: PdfBlock, blocks: Sequence[PdfBlock]) -> bool:
    return not title.face.scanned and any(
        block.kind == "heading" and block.face == title.face and block.text != title.text
        for block in blocks
    )


def stated_title(stated: str) -> str:
    """The file's own title field, unless a program filled it in."""
    return "" if _NO_TITLE.fullmatch(stated) else stated


def title_text(block: PdfBlock, stated: str, vocabulary: Vocabulary) -> str:
    printed = _TITLE_MARK.sub("", vocabulary.joined(block.lines))
    # The field may go on with the subtitle, and has no capitals for show.
    is_stated = stated_title(stated) and letters_of(stated).startswith(letters_of(printed))
    return stated if is_stated else printed


def under_title(blocks: Sequence[PdfBlock], title: PdfBlock) -> list[PdfBlock]:
    """The short blocks between the title and the text: names, addresses and a date."""
    following = blocks[blocks.index(title) + 1 :][: 2 * _OPENING_BLOCKS]
    under: list[PdfBlock] = []
    for at, block in enumerate(following):
        if not _is_on_first_page(block, blocks) or _is_content(block):
            break
        if block.kind == "heading" and _heads_text(block, following[at + 1 :]):
            break
        under.append(block)
    return under


def _heads_text(heading: PdfBlock, later: Sequence[PdfBlock]) -> bool:
    """Whether a line that stands out is a section's heading, and not a name or a date."""
    if _starts_section(heading.text):
        return True
    if _is_byline(heading):
        return False
    if later and _is_content(later[0]):
        return True
    if heading.face.scanned or _names(heading.text):
        return False
    return any(
        other.face == heading.face and _is_prose(text)
        for other, text in pairwise(later)
        if other.kind == "heading" and not outline.is_section_name(other.text)
    )


def authors(under: Sequence[PdfBlock], stated: str, is_paper: bool) -> tuple[str, ...]:
    """Printed names count in a paper, after "by", or where the file's author field agrees."""
    pieces = pieces_of(line for block in under for line in block.lines)[:200]
    printed: list[str] = []
    first: PdfLine | None = None
    for piece in pieces:
        byline = _BYLINE.match(piece.text)
        names = _names(piece.text[byline.end() :] if byline else piece.text)
        is_confirmed = any(letters_of(name) in letters_of(stated) for name in names)
        if not names or not (first or is_paper or byline or is_confirmed):
            continue
        if first and not is_confirmed and _is_address(piece, first, pieces):
            continue
        first = first or piece
        printed += names
    from_field = _names(stated)
    if not printed or (
        from_field and set(map(letters_of, from_field)) >= {*map(letters_of, printed)}
    ):
        return tuple(from_field)
    return tuple(dict.fromkeys(printed))


def day(under: Sequence[PdfBlock], stamp: str) -> str:
    """A date printed under the title, or arXiv's. When the file was made says nothing of it."""
    lines = [line.text for block in under for line in block.lines]
    printed = [text for text in lines if _DATE_LINE.fullmatch(text)] + _ARXIV_DAY.findall(stamp)
    found = day_in(printed[0]) if printed else None
    return found.isoformat() if found else ""


def with_whole_title(blocks: Sequence[PdfBlock], body: BodyText) -> list[PdfBlock]:
    """Join the two halves of a title that changes its type in the middle of a phrase."""
    if len(blocks) > 1 and all(body.is_larger(block.face) for block in blocks[:2]):
        first, second = blocks[:2]
        is_next_line = first.column is second.column and second.space_above < 1.5
        if is_next_line and second.text[0].islower() and second.face.size > first.face.size:
            return [replace(second, lines=[*first.lines, *second.lines]), *blocks[2:]]
    return list(blocks)


def with_abstract_heading(blocks: Sequence[PdfBlock]) -> list[PdfBlock]:
    """Make a heading of an "Abstract" that is only the first word of its paragraph."""
    for at, block in enumerate(blocks[:_OPENING_BLOCKS]):
        first = block.lines[0]
        label = _RUN_IN_ABSTRACT.match(first.text)
        if label and block.kind == "paragraph" and len(block.text.split()) > 10:
            if label[0] == f"{label[1]} " and first.one_face and not first.face.scanned:
                continue  # a sentence that starts with the word
            parts = block.split_first_line(label.end(1), label.end())
            return [*blocks[:at], *parts, *blocks[at + 1 :]]
    return list(blocks)


def abstract_start(blocks: Sequence[PdfBlock], under: Sequence[PdfBlock]) -> PdfBlock | None:
    """The paragraph after its heading. Many journals print none, and then it is the paragraph
    that stands between the authors and the introduction, in type of its own."""
    opening = [one for one in blocks[: 2 * _OPENING_BLOCKS] if one.kind not in ("aside", "caption")]
    for heading, block in pairwise(opening):
        if _is_abstract_heading(heading):
            return block
        if heading.kind == "heading" and _FIRST_SECTION.match(heading.text) and _is_prose(block):
            break  # any later "Abstract" is not the document's own
    if not any(_names(piece.text) for block in under for piece in pieces_of(block.lines)):
        return None
    following = blocks[blocks.index(under[-1]) + 1 :][:15]
    for heading, block in pairwise(following):
        if heading.kind == "heading" and not heading.text.endswith(":"):
            first = following[0]
            is_apart = _is_prose(first) and (first.face != block.face or _is_inset(first, block))
            return first if is_apart and _FIRST_SECTION.match(heading.text) else None
    return None


def abstract(blocks: Sequence[PdfBlock], start: PdfBlock, vocabulary: Vocabulary) -> str:
    paragraphs: list[str] = []
    for block in blocks[blocks.index(start) :][:_OPENING_BLOCKS]:
        if block.kind in ("aside", "caption"):
            continue
        if block.kind != "paragraph" or not same_size(block.face, start.face):
            break
        lines = list(takewhile(lambda line: not _KEYWORDS.match(line.text), block.lines))
        text = vocabulary.joined(lines)
        is_more = (
            ends_sentence(text) and len(text) + sum(map(len, paragraphs)) < _ABSTRACT_CHARACTERS
        )
        if paragraphs and not is_more:
            break
        paragraphs.append(text)
        if len(lines) < len(block.lines):
            break
    return " ".join(paragraphs).strip()


def _is_inset(block: PdfBlock, other: PdfBlock) -> bool:
    return min(line.left for line in block.lines) > other.lines[-1].left + block.face.size


def _is_abstract_heading(block: PdfBlock) -> bool:
    return block.kind == "heading" and bool(outline.ABSTRACT.fullmatch(block.text.rstrip(".:")))


def _is_on_first_page(block: PdfBlock, blocks: Sequence[PdfBlock]) -> bool:
    return block.column.page == blocks[0].column.page


def _is_prose(block: PdfBlock) -> bool:
    if block.kind not in ("paragraph", "item"):
        return False
    if is_unspaced(block.text):
        return ends_sentence(block.text)
    words = block.text.split()
    plain = sum(word.isalpha() and word == word.lower() for word in words)
    return 2 * plain > len(words) and (len(words) > 20 or ends_sentence(block.text))


def _starts_section(text: str) -> bool:
    """Of the letters that number sections only "I." comes first. Any other is an initial."""
    has_initial = re.match(r"[A-Z]\. ", text) and (text[0] != "I" or "," in text)
    return outline.is_section_name(text) and not has_initial


def _is_content(block: PdfBlock) -> bool:
    if block.kind == "table":  # which may be only names and addresses, side by side
        return (
            not any(_names(piece.text) for piece in block.lines[0].pieces) or len(block.cells) > 6
        )
    is_listing = block.kind == "code" and "@" not in block.text and len(block.lines) > 2
    return _is_prose(block) or block.kind == "item" or block.lines[0].is_field or is_listing


def _is_byline(block: PdfBlock) -> bool:
    return bool(_BYLINE.match(block.text) or _DATE_LINE.fullmatch(block.text))


def _names(text: str) -> list[str]:
    """The people that a line lists, alone or before their institution. Otherwise none."""
    bare = _STANDING.sub(",", _MARKS.sub(",", text[:_NAMES_CHARACTERS]))
    parts = [" ".join(part.split()) for part in _BETWEEN_NAMES.split(bare) if part.strip()]
    in_capitals = bool(parts) and parts[0].isupper()
    names = list(takewhile(lambda part: _is_name(part) and part.isupper() == in_capitals, parts))
    if len(names) == len(parts):
        return [] if re.search(r"\d{3}", text) else names
    after = parts[len(names)]
    return names if _NOT_A_PERSON.search(after) or (in_capitals and not after.isupper()) else []


def _is_name(text: str) -> bool:
    words = [word for word in text.split() if not _PARTICLE.fullmatch(word)]
    is_spelled = all(word[0].isupper() and re.fullmatch(r"[\w.'’-]+", word) for word in words)
    is_lettered = len(words) == 2 and min(map(len, words)) == 1
    return (
        2 <= len(words) <= 5 and is_spelled and not is_lettered and not _NOT_A_PERSON.search(text)
    )


def _is_address(piece: PdfLine, first_name: PdfLine, pieces: Sequence[PdfLine]) -> bool:
    """Whether what could be a name is set in other type, or right under a name, as a place is."""
    if piece.face != first_name.face:
        return True
    if piece.text[:4].isupper() and first_name.text[:4].isupper() and not piece.text.isupper():
        return False  # each name is in capitals, with its place after it
    above = [
        other
        for other in pieces
        if other.overlaps(piece) and 0 < piece.baseline - other.baseline < 1.7 * piece.size
    ]
    if not above or re.search(r"(?:,|\band|\by)$", _MARKS.sub("", above[-1].text)):
        return False
    return not (_MARKS.search(piece.text[1:]) and _names(above[-1].text))
