"""What a query asks for, beyond its words."""

import re
from dataclasses import dataclass
from functools import cached_property

from vaultagent.text.words import folded_words

_MOST_CHARACTERS = 1_000
_ABOUT_TALK = re.compile(
    r"\b(?:(?:i|you|we)(?: have| had| ever| just| last| once| were)?"
    r" (?:said|told|asked|answered|replied|mentioned|talked|talking|spoke|discussed|chatted"
    r"|agreed|recommended|suggested)"
    r"|did (?:i|you|we)(?: ever| last)?"
    r" (?:say|tell|ask|answer|reply|mention|talk|speak|discuss|chat|agree|recommend|suggest)"
    r"|(?:our|your|my)(?: last| earlier| previous)? (?:conversations?|chats?|answers?|reply)"
    r"|dij(?:e|iste|imos)|te (?:conte|comente|pregunte|pedi|hable)|hablamos|comentamos|acordamos"
    r"|(?:cont|coment|pregunt|contest|recomend|habl|explic)aste|respondiste|sugeriste"
    r"|(?:he|has|hemos) (?:dicho|contado|comentado|preguntado|hablado)"
    r"|(?:nuestras?|tus?)(?: ultima)? (?:conversacion(?:es)?|charlas?|respuestas?))\b"
)
_ASKING = frozenset(
    [
        "what",
        "who",
        "which",
        "why",
        "how",
        "when",
        "where",
        "que",
        "quien",
        "cual",
        "cuando",
        "donde",
        "como",
        "cuanto",
        "cuantos",
    ]
)
_SAME_QUESTION = 0.8  # the share of words that two wordings have in common
_SENTENCE = re.compile(r"[^.!?¿？:]*[?？]")


@dataclass(frozen=True)
class Query:
    text: str

    @classmethod
    def typed(cls, text: str) -> "Query":
        return cls(" ".join(text[:_MOST_CHARACTERS].encode(errors="replace").decode().split()))

    @cached_property
    def words(self) -> list[str]:
        return folded_words(self.text)

    @cached_property
    def is_about_talk(self) -> bool:
        """Whether it asks what the owner and the agent have said to each other."""
        return bool(_ABOUT_TALK.search(" ".join(self.words)))

    def is_asked_in(self, text: str) -> bool:
        """Whether the text puts this same question, in these words or nearly."""
        own = set(self.words)
        asked = (set(folded_words(one)) for one in _SENTENCE.findall(text[:_MOST_CHARACTERS]))
        if any(len(own & one) >= _SAME_QUESTION * len(own | one) for one in asked):
            return True
        said = map(folded_words, re.split('[:“”«»"]', text[:_MOST_CHARACTERS]))
        if len(own) > 2 and self.words in said:  # a request, such as "summarise the tides article"
            return True
        is_question = len(own) > 2 and (
            self.words[0] in _ASKING or ("?" in self.text and "?" in text)
        )
        return is_question and f" {' '.join(self.words)} " in f" {' '.join(folded_words(text))} "
