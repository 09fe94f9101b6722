"""Signs that a sentence may not make sense alone, in English and Spanish.

Good sentences show them too, so they only put a sentence behind the others. `standalone` has the
signs that rule one out.
"""

import re

from vaultagent.core.wording import Language

_DEMONSTRATIVE = {
    "en": r"""
        \b(?:this|these)\b(?!\ (?:paper|article|study|guide|report|post|essay|book|tutorial|talk
            |document|video|page|site|review|course|work|year|week|weekend|month|season|morning
            |evening|summer|winter|spring|autumn|fall|days)\b)
        |\b(?:in|of|on|at|for|with|all)\ (?:that|those(?!\ (?:who|that|with|in|of)\b))\b
        |^the\ (?:decision|move|issue|problem|reason|change|result|answer|idea)\ (?:\w+ed|is|was
            |came|comes|has)\b
    """,
    "es": r"""
        \b(?:est[oa]s|est[eao]|es[oa]s|es[eao]|ello|dich[oa]s)\b(?!\ (?:artículo|trabajo|estudio
            |guía|informe|libro|documento|vídeo|página|curso|año|semana|mes|mañana|tarde|noche
            |verano|invierno|lunes|martes|miércoles|jueves|viernes|sábado|domingo)\b)
    """,
}
# An opening that promises a verb, where none has come by the first comma or preposition.
_OPENS_A_PHRASE = {
    "en": r"""
        (?:an?|the|no)\ [\w'-]+(?:\ (?![\w-]*(?:[^s]s|ed)\ )[\w'-]+){0,3}?
            (?:,|\ (?:to|for|of|on|with|about|that|and|or)\ )
        |no\ |(?!during|according)\w{3,}(?<!th)ing\ (?:an?|the|all|your|our|\w+\ (?:for|in|of))\b
    """,
    "es": r"una?\ (?:\w+\ ){1,2}(?:para|sobre|con|sin|que)\ |\w+[ae]ndo\ [^,]*$",
}
_SHOWS_A_VERB = {
    "en": r"""
        \b(?:is|are|was|were|has|have|had|can|cannot|could|will|would|should|must|may|might|do|does
            |did|said|says|made|took|gave|became|began|grew|held|led|won|lost|met|ran|saw|found|came
            |went|got|fell|rose|told|left|brought|\w+n't)\b
        |\b(?<!what\ )\w+(?:[^s\W]s|ed)
            \ (?:an?|the|its|their|your|you|every|each|more|less|up|\w+ly\W*$|\d)\b
    """,
    "es": r"""
        \b(?:es|son|eran?|fue|fueron|serán?|están?|han?|hay|tienen?|pueden?|deben?|se|no
            |\w{2,}(?:ó|aron|ieron|aban?|rán?))\b
        |\w{3}[ae]n?\ (?:el|la|los|las|una?|sus?|más|menos)\b
    """,
}
_PATTERNS = {
    language: [
        re.compile(signs[language], re.VERBOSE)
        for signs in (_DEMONSTRATIVE, _OPENS_A_PHRASE, _SHOWS_A_VERB)
    ]
    for language in ("en", "es")
}


def is_doubtful(sentence: str, language: Language) -> bool:
    """Whether it has a word such as "these", or may be a phrase with no verb."""
    demonstrative, opens_a_phrase, shows_a_verb = _PATTERNS[language]
    words = sentence.lower().replace("’", "'")
    if demonstrative.search(words):
        return True
    return bool(opens_a_phrase.match(words)) and not shows_a_verb.search(words)
