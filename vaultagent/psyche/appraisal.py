"""What an event means to the agent. A message is read by a lexicon, in English and Spanish."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["good", "bad", "praise", "reproach"]
Lexicon = Mapping[str, Tone]  # by `plain` phrase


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
    r"not?|never|hardly|without|nothing|(?:is|was|are|were|do|does|did|ca|wo|ai)nt"
    r"|nunca|jamas|nada|ni|tampoco|sin|poco"
)
_NEGATION_REACH = 4
_AT_AGENT = re.compile(
    r"\b(?:you (?:are|were|arent|werent|did|didnt|got|have been|sound|really|always|never|just)"
    r"|youre|youve|(?:are|were) you|your|(?:love|like|hate|of|with) you$"
    r"|(?:that|this|the) (?:answer|reply|summary)|job$"
    r"|eres|estas|fuiste|hiciste|has (?:sido|hecho|estado)|tus?|contigo|te (?:quiero|odio|adoro)"
    r"|sirves|(?:esa|esta|la) respuesta|(?:ese|este|el) resumen)\b"
)
_AT_OTHERS = re.compile(
    r"\b(?:he|she|they|him|her|them|my|our|to the|ella|ellos|le|les|mis?|gracias a)\b"
)
_REQUEST = re.compile(
    r"(?:(?:can|could|would|will) you|please|find|search|remind|write|tell|give|show|if"
    r"|puedes|podrias|busca|recuerdame|escribe|dime|dame|si)\b"
)
# With only such words beside it, a judgement is of what the agent has just done.
_BARE = re.compile(
    r"thats?|this|is|was|so|very|really|quite|just|oh|ok|all|at|totally|how|what|a"
    rf"|eso|est[oa]|es|muy|que|tan|del|todo|ha|sido|{_NEGATION.pattern}"
)


def plain(text: str) -> str:
    """Lower case, with no accents or apostrophes. An emoji counts as a word."""
    letters = unicodedata.normalize("NFD", re.sub("['’]", "", text.lower()))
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
    own = re.sub(r"https?://\S+|\"[^\"\n]*\"|“[^”]*”|«[^»]*»|(?m:^>.*)", " ", text[:4000])
    approval = congruence = 0.0
    for clause in _CLAUSE.findall(_CONTRAST.sub(",", own)):
        for weight, aimed in _remarks(plain(clause), clause.endswith("?"), lexicon):
            approval += weight * aimed
            congruence += weight * (not aimed) / 2
    words = {word for word in plain(own).split() if len(word) > 3}
    fresh = words - set(plain(" ".join(earlier)).split())
    return Appraisal(
        novelty=len(fresh) / (len(words) + 4),
        congruence=_bounded(congruence + lean / 4),
        agency="owner",
        approval=_bounded(approval * (1 + lean / 2 * (1 if approval > 0 else -1))),
    )


def _remarks(clause: str, asking: bool, lexicon: Lexicon) -> Iterator[tuple[float, bool]]:
    """The weight of each, and whether it is aimed at the agent."""
    words = clause.split()
    found = list(_phrases(words, lexicon))
    used = {at for start, end, _ in found for at in range(start, end)}
    bare = all(at in used or _BARE.fullmatch(word) for at, word in enumerate(words))
    request = bool(_REQUEST.match(clause))
    addressed = bool(_AT_AGENT.search(clause)) and not request
    for start, _, tone in found:
        if tone in ("praise", "reproach"):
            aimed = addressed or not _AT_OTHERS.search(clause)
        elif (asking or request) and not (addressed and tone == "bad"):
            continue  # "find a good book" judges nothing
        else:
            aimed = addressed or bare
        weight = 0.6 if tone in ("good", "praise") else -0.6
        before = range(max(0, start - _NEGATION_REACH), start)
        if any(_NEGATION.fullmatch(words[at]) and at not in used for at in before):
            weight *= -0.8 if weight > 0 else -0.4  # "not bad" is faint praise
        yield weight, aimed


def _phrases(words: list[str], lexicon: Lexicon) -> Iterator[tuple[int, int, Tone]]:
    """The longest at each place."""
    start = 0
    while start < len(words):
        ends = range(min(len(words), start + 6), start, -1)
        end = next((end for end in ends if " ".join(words[start:end]) in lexicon), 0)
        if end:
            yield start, end, lexicon[" ".join(words[start:end])]
        start = end or start + 1


def _bounded(value: float) -> float:
    return max(-1.0, min(1.0, value))
