"""What an event means to the agent. A message is read by a lexicon, in English and Spanish."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["good", "bad", "praise", "reproach"]
Lexicon = Mapping[str, Tone]  # by `normalised` phrase


@dataclass(frozen=True)
class Appraisal:
    novelty: float = 0  # 0 to 1
    congruence: float = 0  # with its goals, which include its owner's good: -1 to 1
    agency: Literal["self", "owner", "world"] = "world"
    coping: float = 0.5  # 0 to 1
    approval: float = 0  # of the agent: -1 to 1


_CLAUSE = re.compile(r"[^.,;:!?¿\n]+\??")
_CONTRAST = re.compile(r"(?i)\b(?:but|though|because|and|pero|aunque|porque|y)\b")
_NEGATION = re.compile(
    r"not?|never|hardly|without|nothing|(?:is|was|are|were|do|does|did|has|have|ca|wo|ai)nt"
    r"|nunca|jamas|nada|ni|tampoco|sin|poco"
)
_NEGATION_REACH = 4
# These deny all that follows, however far.
_DOUBT = re.compile(
    r"\b(?:(?:dont|didnt|not|wouldnt|cant) (?:really )?(?:think|believe|feel|find|say|sure)|doubt"
    r"|no (?:creo|pienso|diria|me parece)|dudo)\b"
)
# These deny nothing: "I can't thank you enough", "no puedo estar más contenta".
_EMPHASIS = re.compile(
    r"\b(?:(?:cant|can not|never) (?:thank|say|praise).* enough"
    r"|(?:cant|never) (?:be|been) (?:more|so)|without your?|sin t[iu]"
    r"|(?:dont|not) know how to|cant (?:believe|tell you) how|no (?:se como|sabes (?:lo|cuanto))"
    r"|(?:no|nunca) \w+ (?:estar|ser|estado|sido) (?:mas|tan)|no (?:puedo|podre) \w+ las gracias)\b"
)
# A "no" that answers, and does not negate. With "thanks", it only declines.
_ANSWER = re.compile(
    r"(?i)\bno,? (?:thanks|thank you|gracias)\b(?! (?:to|a|for|por)\b)"
    r"|\bno (?=(?:you|youre|i|it|its|that|thats|this|t[uú]|eso|esto)\b)"
)
_AT_AGENT = re.compile(
    r"\b(?:you (?:are|were|arent|werent|did|didnt|got|have(?:nt| not)? been|sound|really|always"
    r"|never|just)|youre|youve|(?:are|were|find) you|(?:love|like|hate|of|with|in) you$"
    r"|(?:your|tus?)\b(?! (?:\w+ )?(?:mother|mum|mom|father|dad|parents|sister|brother|son|daughter"
    r"|aunt|uncle|ti[oa]|abuel[oa]|grand(?:ma|pa|mother|father)|kid|child|children|neighbou?r"
    r"|wife|husband|family|friend|boss|dog|cat|madre|padre|herman[oa]|hij[oa]|mujer|marido"
    r"|familia|amig[oa]|jef[ea]|perro|gato)s?\b)"
    r"|(?:that|this|the) (?:answer|reply|summary)|(?<!my )(?<!his )(?<!her )(?<!new )job$"
    r"|eres|seas|estas(?! \w+s son| son)|fuiste|hiciste|ha(?:ya)?s (?:sido|hecho|estado)|contigo"
    r"|te (?:quiero|odio|adoro)|sirves|(?:esa|esta|la) respuesta|(?:ese|este|el) resumen)\b"
)
# Thanks or blame is for someone else if they come before it, or it is handed "to" them.
_OTHERS = re.compile(r"\b(?:he|she|they|him|her|them|my|our|ella|ellos|le|les|mis?)\b")
_TO_OTHERS = re.compile(r"(?:to|by|al?) (?!you|ti\b|tus?\b|lot|million|bunch|ton)")
_IN_VAIN = re.compile(r"(?:\w+ ){0,2}(?:for nothing|por nada)\b")
# Thanks that end a sentence stand apart from it, comma or not, unless they are only reported.
_CLOSING = re.compile(
    r"(?i)\b(?!(?:says?|said|him|her|them|las|to)\b)(\w+) (?=(?:thanks|thank you|gracias)\W*$)"
)
# How someone is, which judges the agent only if it is named as the cause.
_STATE = re.compile(
    r"sad|angry|upset|worried|afraid|sick|ill|exhausted|died|happy|glad|delighted|excited|proud"
    r"|relieved|triste|miedo|murio|feliz|(?:enfadad|preocupad|enferm|agotad|content|orgullos)[oa]"
)
_CAUSE = re.compile(
    r"\b(?:(?:with|at|of|by) your?|you (?:make|made)|contigo"
    r"|(?:de|por) ti|con tus?|me (?:pones|haces))\b"
)
_REQUEST = re.compile(
    r"(?:(?:can|could|would|will) you|please|find|search|remind|write|tell|give|show|if"
    r"|puedes|podrias|busca|recuerdame|escribe|dime|dame|si)\b"
)
# With only such words beside it, a judgement is of what the agent has just done.
_BARE = re.compile(
    r"thats?|this|is|was|so|very|really|quite|just|oh|ok|all|at|totally|how|what|a|answer|reply"
    rf"|respuesta|sea|eso|est[oa]|es|muy|que|tan|del|todo|ha|sido|{_NEGATION.pattern}"
)


def normalised(text: str) -> str:
    """Lower case, with no accents or apostrophes. An emoji counts as a word."""
    spelt = re.sub(r"['’]ll\b", " will", text.lower())  # or "I'll" would be "ill"
    letters = unicodedata.normalize("NFD", re.sub("['’]", "", spelt))
    kept = (
        f" {c} " if unicodedata.category(c) == "So" else c if c.isalnum() else " "
        for c in letters
        if not unicodedata.combining(c)
    )
    return " ".join("".join(kept).split())


def of_message(
    text: str, lexicon: Lexicon, earlier: Sequence[str] = (), lean: float = 0
) -> Appraisal:
    """`lean` is how far the mood tilts the reading, from -1 to 1."""
    own = re.sub(r"https?://\S+|\"[^\"\n]*\"|“[^“”]*”|«[^«»]*»|(?m:^>.*)", " ", text[:4000])
    approval = congruence = 0.0
    for clause in _CLAUSE.findall(_CONTRAST.sub(",", _CLOSING.sub(r"\1, ", _ANSWER.sub(",", own)))):
        for weight, aimed in _remarks(normalised(clause), clause.endswith("?"), lexicon):
            if aimed:
                approval += weight
            else:
                congruence += weight / 2
    words = {word for word in normalised(own).split() if len(word) > 3}
    fresh = words - set(normalised(" ".join(earlier)).split())
    return Appraisal(
        novelty=len(fresh) / (len(words) + 4),
        congruence=_bounded(congruence + lean / 4),
        agency="owner",
        approval=_bounded(approval * (1 + lean / 2 * (1 if approval > 0 else -1))),
    )


def _remarks(clause: str, asking: bool, lexicon: Lexicon) -> Iterator[tuple[float, bool]]:
    """The weight of each judgement in a clause, and whether it is aimed at the agent."""
    words = clause.split()
    found = list(_phrases(words, lexicon))
    used = {at for start, end, _ in found for at in range(start, end)}
    doubt = _DOUBT.search(clause)
    opening = len(clause[: doubt.end()].split()) if doubt else 0
    bare = all(at in used or _BARE.fullmatch(words[at]) for at in range(opening, len(words)))
    request = bool(_REQUEST.match(clause))
    addressed = bool(_AT_AGENT.search(clause)) and not request
    for start, end, tone in found:
        head, phrase, tail = map(" ".join, (words[:start], words[start:end], words[end:]))
        if tone in ("praise", "reproach"):
            aimed = addressed or not (_OTHERS.search(head) or _TO_OTHERS.match(tail))
        elif _STATE.fullmatch(phrase):
            if asking or request or (phrase == "ill" and tail and not head):  # "Ill call you"
                continue
            aimed = bool(_CAUSE.search(clause))
        elif (asking or request) and not (addressed and tone == "bad"):
            continue  # "find a good book" judges nothing
        else:
            aimed = addressed or bare
        weight = 0.6 if tone in ("good", "praise") else -0.6
        before = range(max(0, start - _NEGATION_REACH), start)
        negated = any(_NEGATION.fullmatch(words[at]) and at not in used for at in before)
        denied = (negated or _DOUBT.search(head)) and not _EMPHASIS.search(clause)
        if denied or (weight > 0 and _IN_VAIN.match(tail)):
            weight *= -0.8 if weight > 0 else -0.4  # "not bad" is faint praise
        yield weight, aimed


def _phrases(words: list[str], lexicon: Lexicon) -> Iterator[tuple[int, int, Tone]]:
    """The start, end and tone of the lexicon's longest phrase at each place."""
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + 6), start, -1)
        end = next((end for end in ends if " ".join(words[start:end]) in lexicon), 0)
        if end:
            yield start, end, lexicon[" ".join(words[start:end])]
        start = end or start + 1


def _bounded(value: float) -> float:
    return max(-1.0, min(1.0, value))
