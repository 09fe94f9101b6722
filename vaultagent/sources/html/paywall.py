"""Whether a page has only the opening of its article. For child processes only."""

import re
from itertools import islice
from typing import Any

from vaultagent.sources.html.facts.declared import Declared, key_of

# Each of these says that this very text goes on. An offer of a subscription does not.
_GATE = re.compile(
    r"""
    \b(subscri\w+|(sign|log)\ ?(in|up)|register|account|member(ship)?|upgrade|join|trial)\b
        [^.!?]{0,50}\ to\ (continue\ reading|keep\ reading|(read|unlock|access|see|get)\ (
            on\b|the\ (rest|full|whole|entire|complete)\ (of|article|story|post|text|piece)
            |the\ rest|this\ (\w+\ )?(article|story|post)))
    | \bsubscribe\ (now\ |today\ )?to\ (continue|read|unlock)\W*$
    | \bto\ (continue\ reading|keep\ reading|read\ the\ (rest|full\ (article|story|post)))\b
        [^.!?]{0,50}\b(subscri|(sign|log)\ ?(in|up)|register|member|upgrade|account)
    | ^to\ read\ the\ full\ (story|article)\W*$
    | \b(continue|keep)\ reading\b[^.!?]{0,30}\b(with|by|for)\b
        [^.!?]{0,30}(subscri|trial|free|member)
    | \b(this|the\ rest\ of\ (this|the)|the\ full)\ (\w+\ )?(post|article|story|content)\ is
        \ (\w+\ ){0,2}(for|to)\ (\w+\ ){0,2}(subscribers|members)
    | \b(suscr[ií]b|reg[ií]str|inici[ae]|hazte|hágase)[^.!?]{0,50}\ para\ (poder\ )?(
        (seguir|continuar)\ (leyendo|con\ la\ lectura)|continuar\W*$|(leer|acceder\ a)l?\ (
            est[ea]\ (art[ií]culo|noticia|contenido)|el\ resto|(\w+\ ){1,2}complet[oa]))
    | \b(para|quieres?)\ (poder\ )?(seguir|continuar)\ leyendo\b
        .{0,60}(suscr|reg[ií]str|sesi[oó]n|socio|cuenta)
    | ^(contenido|art[ií]culo)\ (exclusivo|s[oó]lo|reservado)\ (para|a)\ (suscriptores|socios)
    | \best[ea]\ (art[ií]culo|contenido|noticia|publicaci[oó]n)\ (es|est[aá])\ (\w+\ ){0,2}
        (para|a)\ (\w+\ )?(suscriptores|socios|miembros|usuarios\ registrados)
    """,
    re.IGNORECASE | re.VERBOSE,
)
_HINT = re.compile(  # every gate has one of these, which are quick to look for
    r"to (continue|read|unlock|access th|see th|get th)|(keep|continue) reading|subscribers"
    r"|(for|to) (\w+ )?members|leyendo|para (poder )?(continuar|leer|acceder)|suscriptores|socios"
    r"|miembros|registrados"
)
_VISIBLE = "//body//text()[not(parent::script or parent::style)]"
_UNSEEN = re.compile(r"display:\s*none|(^|\s)(hidden|hide|d-none|is-hidden)(\s|$)")
_INLINE = {"a", "span", "b", "strong", "em", "i", "u", "button"}
_GATE_CHARACTERS = 250
_GATE_DISTANCE = 600  # characters of other text between an article's end and its gate
_MOST_HINTS = 200
_MOST_GATES = 10
_PARAGRAPH_WORDS = 12
_STUB_WORDS = 200
_LONG_STUB_WORDS = 400


def is_stub(tree: Any, declared: Declared, text: str) -> bool:
    """`text` is the article as it was found, a line for each paragraph."""
    words = max(len(text.split()), len(text) // 8)
    lines = [one for one in text.split("\n") if len(one.split()) >= _PARAGRAPH_WORDS]
    prose = [one for one in lines[-8:] if len(one) > _GATE_CHARACTERS or not _GATE.search(one)]
    last = prose[-1] if prose else ""
    is_locked = _is_locked(declared)
    whole = _declared_words(declared)
    if is_locked and whole > words * 1.5:
        return True
    if whole > _STUB_WORDS and words >= whole * 0.9:
        return False
    is_cut = last.rstrip(" ])").endswith(("...", "…"))
    if is_locked and (is_cut or (words < _STUB_WORDS and not whole >= words * 0.9)):
        return True
    return _has_gate(tree, last, anywhere_after=words < _LONG_STUB_WORDS and (is_locked or is_cut))


def _is_locked(declared: Declared) -> bool:
    nodes = [declared.work, *declared.of_type("WebPage")]
    nodes += [part for node in nodes for part in declared.entities(node.get("hasPart"))]
    is_paid = any(str(node.get("isAccessibleForFree")).lower() == "false" for node in nodes)
    return is_paid or declared.first("article:content_tier").lower() == "locked"


def _declared_words(declared: Declared) -> int:
    count = str(declared.work.get("wordCount") or declared.first("article:word_count"))
    return int(count) if re.fullmatch(r"[0-9]{1,7}", count) else 0


def _has_gate(tree: Any, last_paragraph: str, anywhere_after: bool) -> bool:
    """Whether words that bar the way stand where the article stops."""
    short = (piece for piece in tree.itertext() if len(piece) <= _GATE_CHARACTERS)
    if not _HINT.search(" ".join(filter(None, map(str.strip, short))).lower()):
        return False
    ending = key_of(last_paragraph)[-40:]
    pieces = [piece for piece in tree.xpath(_VISIBLE) if not piece.isspace()]
    hinted = (at for at, piece in enumerate(pieces) if _is_hinted(piece))
    gates = (at for at in islice(hinted, _MOST_HINTS) if _is_gate(pieces[at]))
    for at in islice(gates, _MOST_GATES):
        before = key_of("".join(pieces[:at]))
        if ending in (before if anywhere_after else before[-_GATE_DISTANCE:]):
            return True
    return False


def _is_hinted(piece: str) -> bool:
    return len(piece) <= _GATE_CHARACTERS and bool(_HINT.search(piece.lower()))


def _is_gate(piece: Any) -> bool:
    holder = piece.getparent().getparent() if piece.is_tail else piece.getparent()
    while holder.tag in _INLINE and len(holder.getparent()) < 5:
        holder = holder.getparent()
    line = " ".join(" ".join(islice(holder.itertext(), 12)).split())
    is_own_line = len(line) <= _GATE_CHARACTERS and not re.search(r"[“\"«]", line)
    if not is_own_line or not (_GATE.search(line) or _GATE.search(piece.strip())):
        return False
    return not any(map(_is_unseen, (holder, *holder.iterancestors())))


def _is_unseen(element: Any) -> bool:
    marks = f"{element.get('class', '')} {element.get('style', '')}"
    is_hidden = element.get("hidden") is not None or element.tag == "template"
    return is_hidden or bool(_UNSEEN.search(marks))
