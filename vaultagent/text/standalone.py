"""Whether a sentence makes sense away from its neighbours, in English and Spanish."""

import re
from collections.abc import Iterable, Iterator

from vaultagent.core.wording import Language
from vaultagent.text.words import function_words, without_accents

_FEWEST_WORDS = 4
_FEWEST_UNSPACED = 8  # characters, in a script that has no spaces
_END = re.compile(r"""(?<![.…])[.!?。！？।؟۔።։။។]["'”’»)」]*$""")
_OPENING_MARKS = "\"'“‘«¿¡ "

# How a sentence starts when it answers, continues or points at another.
_CONTINUES = {
    "en": r"""
        he|she|they|him|his|her|their|its|them|these|those|that|such|both|neither|another|others
        |it(?!(?:'s|\ is|\ was|\ can\ be|\ takes)\ (?:\w+\ ){1,3}(?:to|that)\b|\ turns\ out)
        |this(?!\ (?:paper|article|study|guide|report|post|essay|book|tutorial|document|talk|video
            |page|specification|work|year|week|month|morning|summer|winter|spring|autumn|fall)\b)
        |but|and|or|nor|so|yet|still|also|then|thus|hence|however|therefore|moreover|furthermore
        |meanwhile|instead(?!\ of)|otherwise|besides|nevertheless|nonetheless|additionally|plus
        |consequently|similarly|likewise|conversely|alternatively|accordingly|equally|indeed|again
        |finally|lastly|next,|second(?:ly)?,|third(?:ly)?,|later|afterwards?|soon|anyway|rather,
        |i\ (?:agree|disagree|mean)|same|exactly|agreed|thanks|thank\ you|apologies|sorry
        |hi|hey|hello|[aq]:|even\ (?:that|this|these|those)|the\ results?\ (?:is|was)
        |yes|no,|well,|here|there,|which|specifically|even\ so|even\ then|since\ then|of\ course
        |for\ (?:example|instance)|in\ (?:fact|addition,|contrast,|other\ words|turn|particular)
        |as\ (?:a\ result,|a\ consequence(?!\ of)|such|mentioned|noted|stated|shown|above)
        |on\ the\ (?:other\ hand|contrary)
        |by\ (?:contrast|then)|at\ the\ (?:same\ )?time,|after\ all|once\ again|what's\ more
        |the\ (?:latter|former,|same|other|rest|two|pair)|doing\ so|if\ (?:so|not),|because(?!.*,)
    """,
    "es": r"""
        él|ella|ellos|ellas|ello|esto|eso|aquello|es[ea]|es[oa]s|aquel(?:l[oa]s?)?|ést[ea]s?
        |sus?|les?
        |est(?:[ea]|[oa]s)(?!\ (?:artículo|trabajo|estudio|guía|informe|libro|documento|vídeo|año
            |semana|mes|lunes|martes|miércoles|jueves|viernes|sábado|domingo|investigación)\b)
        |[pr]:|el\ resultado\ (?:es|fue)|gracias(?!\ a)|hola|(?:estoy\ )?de\ acuerdo,
        |dich[oa]s?|tal(?:es)?|amb[oa]s|otr[oa]s?|pero|y|e|o|ni|sino|pues|así|entonces|además
        |también
        |tampoco|asimismo|igualmente|luego|después(?!\ de)|finalmente|incluso|ahí|allí|aquí|sí|no,
        |sin\ embargo|no\ obstante|aun\ así|ahora\ bien|es\ decir|de\ (?:hecho|ahí|lo\ contrario)
        |por\ (?:ejemplo|(?:lo\ )?tanto|otr[oa]\ \w+|su\ parte|último|el\ contrario|consiguiente)
        |en\ (?:cambio|consecuencia|efecto|concreto|otras\ palabras)|mientras\ tanto|a\ su\ vez
        |lo\ (?:cual|mismo|anterior)|(?:el|la)\ mism[oa]|más\ tarde|desde\ entonces|porque(?!.*,)
        |como\ (?:resultado|consecuencia),|se\ trata|(?:dijo|añadió|agregó|explicó|afirmó|señaló)
    """,
}
# A word that points back, before the sentence has named anything that it could mean.
_POINTS_BACK = {
    "en": r"""
        (?:[\w']+,?\ ){1,2}(?:he|she|him|them|they|these|those|this(?!\ (?:paper|article|study|work
            |guide|post|tutorial|quickstart|talk|video|year|week|month))|that(?=,))\b
        |(?:in|on|at|for|after|before|by|with|from|during|despite|if|when|all)\ (?:that|such|his|her
            |their|it)\b
        |[^,]{1,60},\ (?:however|though|too|meanwhile|in\ turn|for\ (?:example|instance))[,.]
        |(?:in|on|at|after|before|by|during|according\ to)\ [^,]{1,40},\ (?:he|she|they|it)\b
        |(?:\S+\ ){1,4}also\b
        |(?:from|with|in|for|by|as|unlike|like|despite|\w+ing)\ [^,]{1,120},\ (?:this|these|they)\b
        |(?:in|on|at|after|before|during|given|if|when|while|although|as)\ [^,]{0,40}\b(?:he|she)\b
        |[^,]{1,60}\b(?:this|these),
        |the\ (?:\w+\ )?(?:company|firm|giant|couple)\ (?:\w+ed|is|has|was|had|will|said|says)\b
    """,
    "es": r"""
        (?:\w+,?\ ){1,3}(?:él|ella|ellos|ellas|ello|esto|eso|es[ea]|es[oa]s|est[oa]s|dich[oa]s?
            |est[ea](?!\ (?:artículo|trabajo|estudio|guía|vídeo|año|semana|mes|lunes|martes
            |miércoles|jueves|viernes|sábado|domingo)))\b
        |[^,]{1,60},\ (?:sin\ embargo|no\ obstante|en\ cambio|por\ su\ parte|además|por\ ejemplo),
        |[^,]{1,60}\b(?:esto|eso|ello),
        |(?:\S+\ ){1,4}también\b
    """,
}
_POINTS_ELSEWHERE = re.compile(
    r"""
      \b(?:he|she|they)\ (?:said|says|added|adds|told|wrote|writes|explained|explains|noted)\b
    | \b(?:said|says)\ (?:he|she)\b | \b(?:as\ follows|this\ one|the\ (?:latter|above)
        |aforementioned)\b
    | \bthe\ following\b(?!\ (?:day|week|month|year|morning|season|spring|summer|autumn|winter))
    | \b(?:above|below|here|though)(?:[.,):!]|\ (?:shows?|is|are)\b)
    | \b(?:shown|listed|tables?|examples?|lists?|links?|code|steps|forms?|see|videos?|images?
        |charts?)\ (?:above|below)\b
    | \b(?:fig(?:ure|ura)?s?|tables?|tabla|sec(?:tion|ción)|eq(?:uation)?|ecuación
    |appendix)\.?\ \(?\d
    | ,\ (?:según\ )?(?:dijo|añadió|agregó|explicó|afirmó|señaló|aseguró|indicó|añade|explica
    |dice)\.
    | \b(?:a\ continuación|l[oa]s\ siguientes|lo\ siguiente|(?:el|la)\ siguiente
    |más\ (?:arriba|abajo))\b
    | \b(?:est[ea]\ últim[oa]|antes\ mencionad[oa]s?)\b
    """,
    re.VERBOSE,
)
# What is left of a formula, a program, a log or a menu.
_DEBRIS = re.compile(
    r"[\\{}|→►•·�]|[_^]\(|\w\^\w|\$\$|\d:\d\d:\d\d|\(\s*[,;]?\s*\)(?<!\w\(\))|\s[,.;](?:\s|$)"
    r"|\b[a-z]{3,20}[.!?][\"”’]?[A-Z][a-z]|(?:/[\w.-]+){3}|(?: [^\W\daeouyAI]\b){3}"
    r"|\[(?:…|\.\.\.)\]|[.!] \*{1,9} ?[A-Z]"
    r"|^\d{4}-\d\d-\d\d |\d out of 5\b|\d (?:tsp|tbsp)\.$| \[\d+[],]"
)
_DANGLES = re.compile(r"\b(?:the|an|and|or|el|la|los|las|de|del|y|en|e\.g|i\.e|et al|vs)\.$")
# How a phrase starts that has no subject, unless a main clause follows a comma.
_NO_SUBJECT = re.compile(
    r"(?:(?!\w*eed\b)\w{3,}ed (?:by|when|with|for|in|on|to|from|at|as|if)|with|without|from|for"
    r"|like"
    r"|especially|including|not|just|whether|where|to|con|sin|para|como|donde|sobre todo)\b[^,:]*$"
    r"|(?:returns|requires|includes|contains|provides|specifies|creates|sets|allows) (?:an?|the) "
)
# A manual's or a shop's way of leaving the subject out: "Stops the server.", "Ideal para viajar."
_SUBJECT_LEFT_OUT = re.compile(
    r"""
      (?:does(?:n't|\ not)|seems|enables|disables|defines|specifies|determines|indicates|allows)\b
    | (?:works|fits|comes|looks)\ (?:fine|well|great|good|with|like|for\ me)\b
    | (?:stops|starts|adds|removes|makes|gets|helps|keeps|checks)\ (?:an?|the|you|your|\w+ing)\b
    | (?:great|good|perfect|ideal|suitable|available|compatible|perfect[oa]s?|ideales|apt[oa]s?
        |disponibles?)\ (?:for|with|in|on|para|con|en)\b[^,]*$
    | not\ just\b | no\ solo\ (?:un|una|el|la|los|las)\b
    | free\ (?:returns|shipping|delivery)\ (?:on|for|within|with|over|to)\b
    | (?:envíos?|devoluci\w+)\ (?:gratis|gratuit[oa]s?)\b
    """,
    re.VERBOSE,
)
# "The extensions selected by the server." has only a participle.
_DESCRIPTION = re.compile(r"(?:the|an?) (?:[\w-]+ ){1,3}\w{2,}ed by (?:[\w-]+ ){0,3}[\w-]+\.")
_BEING = frozenset({"is", "are", "was", "were", "be", "been", "has", "have", "es", "son", "fue"})
_LEANS = {
    language: re.compile(
        rf"(?:{_CONTINUES[language]})(?:(?<=,)|(?![\w-]))|{_POINTS_BACK[language]}", re.VERBOSE
    )
    for language in ("en", "es")
}


def is_finished(text: str) -> bool:
    """Whether a text ends as a sentence does, which a heading or a label does not."""
    return bool(_END.search(text[-12:]))


def begun_afresh(paragraph: Iterable[str]) -> Iterator[str]:
    """A paragraph's sentences, but for those that start within a quotation, within brackets, or
    within a sentence that was too long to be kept whole."""
    depth, straight_quotes, finished = 0, 0, True
    for sentence in paragraph:
        if finished and not depth and straight_quotes % 2 == 0:
            yield sentence
        depth = max(0, depth + sum(map(sentence.count, "“«(")) - sum(map(sentence.count, "”»)")))
        straight_quotes += len(re.findall(r'(?<!\d)"|(?<=\d)"(?=[.,]|$)', sentence))
        finished = is_finished(sentence) or sentence.endswith(("...", "…"))


def stands_alone(sentence: str, language: Language) -> bool:
    """Whether it is a whole statement that needs nothing before it or after it."""
    return is_statement(sentence, language) and not leans(sentence, language)


def leans(sentence: str, language: Language) -> bool:
    """Whether it continues another sentence, or points at a figure or a list."""
    words = sentence.lstrip(_OPENING_MARKS).lower().replace("’", "'")
    return bool(_LEANS[language].match(words) or _POINTS_ELSEWHERE.search(words))


def is_statement(sentence: str, language: Language) -> bool:
    """Whether it is whole: not a question, a fragment, a title or half of a quotation."""
    if not is_finished(sentence) or re.search(r"[?？؟]\W*$", sentence[-6:]):
        return False
    if _DEBRIS.search(sentence) or _DANGLES.search(sentence) or not _is_closed(sentence):
        return False
    text = sentence.lstrip(_OPENING_MARKS)
    words = text.split()
    if not text[0].isalnum() or (words[0].islower() and words[0].isalpha()):
        return False
    if sentence[0] in '"“«' and sentence.rstrip(".")[-1] in '"”»':  # nobody is named as saying it
        return False
    if len(words) < _FEWEST_WORDS:
        return len(text) >= _FEWEST_UNSPACED and ord(text[-1]) > 0x3000
    if _BEING.isdisjoint(words) and (
        _is_title(words, language) or _DESCRIPTION.match(text.lower())
    ):
        return False
    lower = text.lower().replace("’", "'")
    return not (_NO_SUBJECT.match(lower) or _SUBJECT_LEFT_OUT.match(lower))


def _is_closed(sentence: str) -> bool:
    if sentence.count("“") != sentence.count("”") or sentence.count('"') % 2:
        return False
    if re.match(r"['‘]", sentence) and not re.search(r"\S['’](?!\w)", sentence):
        return False
    if re.search(r"[.!]['’]$", sentence) and not re.search(r"(?<!\w)['‘]\w", sentence):
        return False
    return all(sentence.count(one) == sentence.count(other) for one, other in ("()", "[]", "«»"))


def _is_title(words: list[str], language: Language) -> bool:
    """Whether no word but "of" and its like is in lower case, as in a title or a row of names."""
    common = function_words(language)
    lower = [word for word in words if word[0].islower() and without_accents(word) not in common]
    return words[0][0].isupper() and not lower
