"""What a thread says of the replies that it did not load."""

import re
from typing import Any

from vaultagent.core.wording import Message
from vaultagent.sources.html.selection.authors import text_of

_POSTS = "repl(y|ies)|comments?|posts?|answers?|items?|respuestas?|comentarios?|mensajes?"
_OFFER = re.compile(
    rf"""(?ix)\W*(
      ((load|show|view|see|read)\ )?(\d[\d,]*\ )?(more|hidden|remaining|older|earlier|previous)
        \ ({_POSTS})
    | (load|show|view)\ (all\ )?\d[\d,]*\ (repl(y|ies)|comments?)
    | continue\ this\ thread | \d+\ more(?=\W*$)
    | ((cargar|mostrar|ver)\ )?((l[oa]s\ )?\d[\d.]*\ )?
        (más\ ({_POSTS})|({_POSTS})\ (más|ocult[oa]s?|anteriores|restantes))
    | (cargar|mostrar|ver)\ (l[oa]s\ )?\d[\d.]*\ (respuestas?|comentarios?)
    | (continuar|seguir)\ (con\ )?este\ hilo
    )\W*(\(.{{1,20}}\))?\W*"""
)
_CONTROLS = ("a", "button", "summary")


def remarks_on(tree: Any) -> tuple[Message, ...]:
    """From the controls that offer more, such as "load more comments (12 replies)"."""
    counts = {}
    for element in tree.iter(*_CONTROLS, "span", "div", "p"):
        is_candidate = element.tag in _CONTROLS or not len(element)
        if is_candidate and _OFFER.fullmatch(text := text_of(element)[:80]):
            control = next(element.iterancestors(*_CONTROLS), element)
            number = re.search(r"\d{1,6}", re.sub("[,.]", "", text))
            counts[control] = int(number[0]) if number else 1
    return (Message("remark.replies_not_loaded", count=sum(counts.values())),) if counts else ()
