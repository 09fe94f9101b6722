"""Mark the blocks of a page that belong to its article.

trafilatura judges best what the article is when asked for plain text, but its output flattens
code, nested lists and table cells. So its text is matched back to the page's own blocks.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence

from vaultagent.sources.html.blocks import Block, Code, Image, Leaf, Line

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_TELLING = 25  # letters; shorter text may match by chance
_PIECE = 20
_ASIDE = re.compile(
    r"related|recommend|promo|advert|\bads?\b|sponsor|share|social|newsletter|subscri|author"
    r"|byline|sidebar|widget|comment|teaser|thumb|\btags?\b|\btoc\b|breadcrumb",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\W*(read (more|also|next)|related( \w+)?|see also|also (read|see)|more( on \w+)?|don't miss"
    r"|recommended|watch|(lee|lea|leer|ver) (también|más)|te puede interesar|relacionad[oa]s?"
    r"|más información)\s*[:|>»–—-]",
    re.IGNORECASE,
)
_LABEL = re.compile(
    r"\W*(advertisement|story continues below( advertisement)?|sponsored|publicidad"
    r"|share (this|on)( \w+)?|compartir( en \w+)?|loading|you (may|might) also like"
    r"|(también )?te puede interesar)\W*",
    re.IGNORECASE,
)


def letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text))


def select(root: Block, extracted: Sequence[str]) -> float:
    """Mark the blocks that hold the extracted lines, and return the share that was found."""
    texts = [leaf for leaf in root.leaves() if isinstance(leaf, Line | Code)]
    wanted = [line for line in map(letters, extracted) if line]
    found = _match([(leaf, key) for leaf in texts if (key := letters(leaf.text))], wanted)
    if any(leaf.kept for leaf in texts):
        _complete(root)
        _drop_furniture(texts)
    return found / max(1, sum(map(len, wanted)))


def _match(page: list[tuple[Line | Code, str]], wanted: list[str]) -> int:
    found = 0
    keys = [key for _, key in page]
    # Heavy repetition, as in a table of figures, is the one case where matching needs a shortcut.
    matcher = difflib.SequenceMatcher(None, keys, wanted, autojunk=len(wanted) > 2000)
    missed = ""
    for verdict, start, end, wanted_start, wanted_end in matcher.get_opcodes():
        text = "".join(wanted[wanted_start:wanted_end])
        if verdict == "equal":
            for leaf, _ in page[start:end]:
                leaf.kept = True
            found += len(text)
        elif text:
            rest = _match_loosely(page[start:end], text)
            found += len(text) - len(rest)
            missed += rest
    if len(missed) >= _TELLING:  # trafilatura appends what it recovers, out of order
        others = [(leaf, key) for leaf, key in page if not leaf.kept and len(key) >= _TELLING]
        found += len(missed) - len(_match_loosely(others, missed))
    return found


def _match_loosely(page: list[tuple[Line | Code, str]], text: str) -> str:
    """For lines that trafilatura joined, split or trimmed. Returns the text left unmatched."""
    for leaf, key in page:
        if len(key) < _TELLING:
            continue
        pieces = [key] if key in text else re.findall(f".{{{_PIECE}}}", key)
        present = [piece for piece in pieces if piece in text]
        if len(present) * 2 > len(pieces):
            leaf.kept = True
            for piece in present:
                text = text.replace(piece, "", 1)
    anchors = [at for at, (leaf, _) in enumerate(page) if leaf.kept]
    for leaf, key in page[anchors[0] : anchors[-1] + 3] if anchors else page:
        if not leaf.kept and key in text and (len(key) >= 8 or text.startswith(key)):
            leaf.kept = True
            text = text.replace(key, "", 1)
    return text


def _complete(root: Block) -> None:
    """Add what stands inside the article but has no place in plain text, or was cut from it."""
    leaves = list(root.leaves())
    places = [at for at, leaf in enumerate(leaves) if leaf.kept]
    holders = {block for at in places for block in leaves[at].parent.lineage()}
    bodies = {_body_of(leaves[at]) for at in places}
    for block in holders:
        if block.is_data_table or (block.tag in ("ul", "ol") and _mostly_kept(block)):
            for leaf in block.leaves():
                leaf.kept = True

    introduced = False  # the last kept line ends in a colon
    for at, leaf in enumerate(leaves):
        if leaf.kept:
            introduced = isinstance(leaf, Line) and _introduces(leaf)
            continue
        wrappers = list(_wrappers(leaf, holders))
        home = wrappers[-1].parent if wrappers else leaf.parent
        if (home not in bodies and _body_of(leaf) not in bodies) or any(map(_is_aside, wrappers)):
            continue
        inside = places[0] < at < places[-1]
        if isinstance(leaf, Image):
            leaf.kept = not leaf.link or bool(re.search(r"\.(jpe?g|png|gif|webp)", leaf.link))
        elif isinstance(leaf, Code):
            leaf.kept = at > places[0]
        elif isinstance(leaf, Line) and not letters(leaf.text):
            leaf.kept = inside and not wrappers
        elif any(block.is_data_table for block in wrappers):
            leaf.kept = inside
        elif wrappers and wrappers[-1].tag in ("ul", "ol"):
            leaf.kept = introduced
        elif isinstance(leaf, Line) and leaf.parent.tag in _HEADINGS:
            leaf.kept = inside and leaves[at + 1].kept and not leaf.linked


def _drop_furniture(texts: Sequence[Line | Code]) -> None:
    lines = [leaf for leaf in texts if leaf.kept and isinstance(leaf, Line)]
    for line in lines:
        text = " ".join(line.text.split())
        points_away = _POINTER.match(text) and line.linked > len(text) / 3
        if points_away or _LABEL.fullmatch(text):
            line.kept = False
    for leaf in reversed([leaf for leaf in texts if leaf.kept][1:]):
        if leaf.parent.tag not in _HEADINGS:
            break
        leaf.kept = False  # a heading with nothing under it belonged to something that was cut


def _body_of(leaf: Leaf) -> Block | None:
    """The block in which this leaf's paragraph stands."""
    is_paragraph = leaf.parent.tag in ("p", *_HEADINGS)
    return leaf.parent.parent if is_paragraph else leaf.parent


def _wrappers(leaf: Leaf, holders: set[Block]) -> Iterator[Block]:
    """The blocks around a leaf that hold nothing of the article."""
    for block in leaf.parent.lineage():
        if block in holders:
            return
        yield block


def _is_aside(block: Block) -> bool:
    names = f"{block.element.get('class', '')} {block.element.get('id', '')}"
    return block.tag in ("aside", "footer", "form") or bool(_ASIDE.search(names))


def _mostly_kept(block: Block) -> bool:
    lines = [leaf for leaf in block.leaves() if isinstance(leaf, Line)]
    return sum(line.kept for line in lines) * 3 >= len(lines) * 2


def _introduces(line: Line) -> bool:
    text = line.text.strip()
    return text.endswith(":") and not _POINTER.match(text)
