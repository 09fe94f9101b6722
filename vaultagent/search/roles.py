"""Tell prose from the bibliographies and lists of links around it, in English and Spanish.

Prose that is taken for something else is evidence lost, so whatever is in doubt is prose.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

from vaultagent.search.passages import without_markup

# What a passage is. Only prose is evidence, and the rest is found when it is asked for by name.
Role = Literal["prose", "properties", "heading", "references", "links", "help"]


def _heading(names: str) -> re.Pattern[str]:
    return re.compile(rf"\W*(?:(?:\d+(?:\.\d+)*|[ivx]+)[.)]? )?(?:{names})\W*", re.IGNORECASE)


_CITING = (
    r"references?(?: cited| list)?|(?:selected )?bibliography|(?:works|literature) cited|sources"
    r"|citations|(?:foot|end)?notes|further reading|referencias(?: bibliográficas)?|bibliografía"
    r"(?: \w+)?|obras citadas|fuentes(?: consultadas)?|notas(?: al pie)?|lecturas \w+"
)
_OVER_REFERENCES = _heading(rf"(?:{_CITING})(?: (?:and|y|&) (?:{_CITING}))?")
_LEADING_AWAY = (
    r"see also|external links|related(?: \w+)?|read (?:more|next|also)|(?:table of )?contents"
    r"|you (?:may|might) also like|véase también|ver también|enlaces externos|(?:lee|leer) más"
    r"|(?:\w+ )?relacionad[oa]s?|(?:también )?te puede interesar|índice|tabla de contenidos?"
)
_OVER_LINKS = _heading(_LEADING_AWAY)
_LINK_LABEL = re.compile(
    rf"\W*(?:{_LEADING_AWAY}|{_CITING}|see|links?|source|via|tags|up|next|prev(?:ious)?"
    r"|back(?: to)?|main articles?|ver|véase|enlaces?|fuente|etiquetas|siguiente|anterior"
    r"|volver(?: a)?|artículos? principal(?:es)?|and|y)\W*",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"!?\[\[[^\[\]\n]{1,1000}\]\]"
    r"|!?\[(?P<label>(?:[^\[\]\\]|\\.){0,1000}+)\]\((?:<[^<>\n]*+>|(?:[^()\n]|\([^()\s]*+\))*+)\)"
    r"|<?https?://[^\s<>]++>?"
)
_ITEM_MARK = re.compile(r"^[> \t]{0,40}+(?:[-*+]|\d{1,9}[.)]) (?:\[.\] )?", re.MULTILINE)
_FOOTNOTE = re.compile(r"\[\^[^\s\[\]]{1,200}\]:")
_WORD = re.compile(r"[^\W_]+")
_PRICE = re.compile(r"[$€£]\d|\d ?€")
_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b")
_LOCATOR = re.compile(
    r"\b(?:doi|ISBN|ISSN|PMID|arXiv|Retrieved|Accessed|Archived|Consultado|Recuperado|Archivado"
    r"|[Ii]b[ií]d(?:em)?|op\. ?cit)\b|\b(?:pp?|págs?|[Vv]ol)\. ?\d|\d ?\(\d+\)[:,] ?\d"
    r"|\b\d+[:,] ?\d+[–-]\d+"
)
_SURNAME = r"(?:(?:van|von|de|del|der) ){0,2}[A-ZÀ-Þ][\w'’-]{1,30}"
_AUTHORS = re.compile(
    rf"(?:\[\d{{1,3}}\] )?(?:{_SURNAME}(?: {_SURNAME})?,? (?:[A-Z]\.[ -]?){{1,3}}"
    rf"(?:[,;:&]| ?\(\d{{4}}|(?:and|y|&|et) )|{_SURNAME}, [A-Z][\w. ]{{0,20}}\(\d{{4}}\w?\)[.:,])"
)
_TITLE = re.compile(r'"[^"]{1,300}"|“[^“”]{1,300}”|«[^«»]{1,300}»|\\?\*[^*]{1,300}\*')
# A sentence has such words. A citation has them only inside a title.
_SENTENCE_WORD = re.compile(
    r"\b(?:is|are|was|were|be|been|has|have|had|does|did|can|could|may|might|will|would|should"
    r"|that|which|who|because|but|not|[Tt]h(?:is|ese|ey|ere)|[Ww]e|[Ii]t|[Hh]e|[Ss]he|[Mm]y|you|me"
    r"|es|son|era|eran|fue|fueron|han?|había|hay|están?|tienen?|pueden?|que|porque|pero|[Ss]e"
    r"|[Ee]st[aeo]s?|[Mm]i|muy)\b"
)
_QUOTATION = re.compile(r'[\w)]: ["“«][^"“”«»]{60}')
_INITIAL = re.compile(r"\b[A-ZÀ-Þ]\.|(?<=\bet al)\.")
_NAME_BEFORE_TITLE = re.compile(
    rf"^(?:\[\d+\] )?({_SURNAME}(?: +{_SURNAME}){{1,3}})[,:](?= [A-ZÀ-Þ])"
)
_SEVERAL_NAMES = re.compile(r"\w\W*(?:,| and | y | & | et al)")
_AMONG_NAMES = ("and", "y", "et", "al", "al,", "de", "del", "la", "van", "von", "der", "of", "the")
_OPENING_WORDS = 2  # a citation opens with names, and has hardly any other words among them
_LONGEST_CITATION = 1200
_REMARK_WORDS = 12  # a run of so many words in lower case says something


def role_of(text: str, headings: Sequence[str], in_source: bool) -> Role:
    """The role of a whole paragraph, or of a few items of a list, given as Markdown."""
    heading = headings[-1] if headings else ""
    listed, leads_away = _announced(heading) if in_source else (False, False)
    if _is_citation(text, expected=listed or bool(_FOOTNOTE.match(text))):
        return "references"
    if _is_links(text, expected=leads_away):
        return "links"
    return "prose"


@lru_cache(maxsize=64)
def _announced(heading: str) -> tuple[bool, bool]:
    """Whether a heading is that of a bibliography, and whether it is that of a list of links."""
    return bool(_OVER_REFERENCES.fullmatch(heading)), bool(_OVER_LINKS.fullmatch(heading))


def _is_citation(text: str, expected: bool) -> bool:
    """Where a citation is `expected` a year or an address will do. Elsewhere it takes authors."""
    if not expected and not _AUTHORS.match(_ITEM_MARK.sub("", text[:200]).replace("\\", "")):
        return False
    words = without_markup(text)
    if len(words) > _LONGEST_CITATION or _QUOTATION.search(words):
        return False
    dated, located = _YEAR.search(words), _LOCATOR.search(words)
    beside_titles = without_markup(_TITLE.sub(" . ", _LINK.sub(" . ", _ITEM_MARK.sub("", text))))
    beside_titles = _INITIAL.sub("", beside_titles)
    if not _FOOTNOTE.match(text):
        beside_titles = _NAME_BEFORE_TITLE.sub(r"\1.", beside_titles)
    opening, *clauses = _clauses(beside_titles) or [""]
    others = [word for word in opening.split() if word.islower() and word not in _AMONG_NAMES]
    if len(others) > _OPENING_WORDS or _says_something([opening]):
        return False
    names_authors = _AUTHORS.match(words) or (not others and _SEVERAL_NAMES.search(opening))
    if names_authors and dated and len(clauses) > 1:
        clauses = clauses[1:]  # the title, which may read like a sentence
    if _says_something(clauses):
        return False
    return bool(dated or located or (expected and "://" in text))


def _clauses(words: str) -> list[str]:
    return [one for one in re.split(r"[.?()]", words) if re.search(r"[^\W\d_]{2}", one)]


def _says_something(clauses: Iterable[str]) -> bool:
    return any(
        _SENTENCE_WORD.search(one) or sum(map(str.islower, one.split())) >= _REMARK_WORDS
        for one in clauses
    )


def _is_links(text: str, expected: bool) -> bool:
    """Nothing but links and words such as "See also". Where `expected`, a short gloss too."""
    if "](" not in text and "[[" not in text and "://" not in text:
        return False
    if text.lstrip("> ").startswith("|"):  # a table says something by what it puts side by side
        return False
    text = _ITEM_MARK.sub("", text)
    labels = [link["label"] or "" for link in _LINK.finditer(text)]
    if not labels or any(map(_states_something, labels)):
        return False
    between = [without_markup(part) for part in _LINK.sub("\0", text).split("\0")]
    if expected:
        return not _says_something(between)
    return all(not _WORD.search(part) or _LINK_LABEL.fullmatch(part) for part in between)


def _states_something(label: str) -> bool:
    """A whole sentence may be a link, and so may a price."""
    if _PRICE.search(label):
        return True
    return len(label.split()) >= _REMARK_WORDS and label.rstrip('"”»*').endswith(".")
