"""What is plainly no part of a page's content, by its name or by its words."""

import re

from vaultagent.sources.html.blocks import Block, Code, Line
from vaultagent.sources.html.selection.outline import names_of

_NEVER = re.compile(
    r"\b(ads?|advert(isement)?s?|publicidad|newsletter|boletin|comments|comentarios?"
    r"|commentlist|comment (list|body|content)|cookies?|breadcrumbs?)\b|^comment$"
)
_SELDOM = re.compile(
    r"related|relacionad|recommend|promo|sponsor|share|compartir|social|subscri|suscri|author|autor"
    r"|byline|sidebar|lateral|widget|teaser|thumb|\btags?\b|\btoc\b|\bnav|menu|pagina|footer"
    r"|\bpie\b|\bmeta\b|\bbio\b|credit|copyright|\bcomment"
)
_ELSEWHERE = r"""
    read\ (more|also|next)|related(\ \w+)?|also\ (read|see)|don't\ miss
    |(lee|lea|leer)\ (también|más)|(\w+\ )?relacionad[oa]s?|(también\ )?te\ puede\ interesar
    |you\ (may|might)\ also\ like
    |most\ (read|popular)|lo\ más\ (leído|visto)|trending(\ \w+)?|more\ (from|on)\ .{1,30}
"""
_POINTER = re.compile(
    rf"\W*({_ELSEWHERE}|see\ (also|more)|more|recommended|watch|ver\ (también|más)"
    r"|más\ información)\s*[:|>»–—-]",
    re.IGNORECASE | re.VERBOSE,
)
_OTHER_SECTION = re.compile(
    rf"""\W*({_ELSEWHERE}|share(\ \w+){{0,2}}|compartir|tags|etiquetas|leave\ a\ \w+
    |deja\ (un|tu)\ comentario|\d+\ (comments?|comentarios?)|(comments|comentarios)\ \(\d+\))\W*""",
    re.IGNORECASE | re.VERBOSE,
)
_BYLINE = re.compile(
    r"((By|Por) [A-ZÀ-Ý]|(Published|Posted|Updated|Publicado|Actualizado)\b).{0,60}[^.]"
)
_LABEL = re.compile(
    r"\W*(advertisement|story continues below( advertisement)?|sponsored|publicidad|anuncio"
    r"|share (this|on)( \w+)?|compartir( en \w+)?|loading|you (may|might) also like"
    r"|(también )?te puede interesar)\W*",
    re.IGNORECASE,
)


def is_never_content(block: Block) -> bool:
    """An advert, a form to subscribe with, or readers' comments."""
    names = f"{block.element.get('class', '')} {block.element.get('id', '')}"
    words = re.findall(r"[^\W_]+", names.lower())
    return len(words) < 6 and bool(_NEVER.search(" ".join(words)))


def is_aside(block: Block) -> bool:
    """Whether a block is content too seldom to be kept just for where it stands."""
    names = " ".join(names_of(block.element))
    is_named = _SELDOM.search(names) or _NEVER.search(names)
    return block.tag in ("aside", "footer", "form") or bool(is_named)


def opens_other_section(line: Line | Code) -> bool:
    """Whether this is a heading such as "Related articles"."""
    return isinstance(line, Line) and bool(_OTHER_SECTION.fullmatch(line.text.strip()))


def is_byline(line: Line | Code) -> bool:
    """Who wrote the page and when, which the note has among its properties."""
    return isinstance(line, Line) and bool(_BYLINE.fullmatch(" ".join(line.text.split())))


def is_label(line: Line | Code) -> bool:
    """ "Advertisement", or "Read more:" and a link."""
    if not isinstance(line, Line):
        return False
    text = " ".join(line.text.split())
    return bool((_POINTER.match(text) and line.linked > len(text) / 3) or _LABEL.fullmatch(text))
