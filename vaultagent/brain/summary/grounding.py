"""Drop what a model quotes, or places in time, that the source does not bear out."""

import re
import unicodedata
from dataclasses import replace

from vaultagent.brain.summary.interface import Gist, Material, Summary
from vaultagent.text.sentences import sentences

_QUOTED = re.compile(
    r'"([^"]+)"|“([^“”]+)”|«([^«»]+)»|(?<!\w)[\'‘](\S[^\'‘’ ]* [^\'‘’]*\S)[\'’](?!\w)'
)
_TIME = re.compile(r"(?<![\w:])\d{1,2}:\d\d(?::\d\d)?(?![\d:])")


def grounded(summary: Summary, material: Material) -> Summary:
    """The model is shown no timestamps, so a time holds only if the source itself mentions it."""
    texts = [text for one in material.parts for text in (one.title, *one.paragraphs, *one.shown)]
    source = _plain(" ".join([material.title, *texts]))

    def holds(text: str) -> bool:
        quotations = [found for match in _QUOTED.findall(text) for found in match if found]
        pieces = [piece for quotation in quotations for piece in re.split(r"…|\.\.\.", quotation)]
        return all(_plain(claim) in source for claim in (*pieces, *_TIME.findall(text)))

    text = summary.text
    for match in list(_QUOTED.finditer(text)):  # a quotation can span sentences
        if not holds(match.group()):
            text = text.replace(match.group(), '"\0"')
    kept = (one for one in sentences(text) if "\0" not in one and holds(one))
    chapters = {
        number: Gist(gist.title if holds(gist.title) else "", tuple(filter(holds, gist.points)))
        for number, gist in summary.chapters.items()
    }
    return replace(
        summary,
        text=summary.text if holds(summary.text) else " ".join(kept),
        points=tuple(filter(holds, summary.points)),
        chapters=chapters,
    )


def _plain(text: str) -> str:
    return "".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKD", text.casefold())))
