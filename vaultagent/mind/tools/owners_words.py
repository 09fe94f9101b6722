"""What the owner's own words allow in a conversation that holds outside text."""

from collections.abc import Callable
from dataclasses import dataclass, field

from vaultagent.brain.model import Result
from vaultagent.mind.tools.tool import Refused, Tool
from vaultagent.text import stems
from vaultagent.text.words import folded_words


@dataclass
class OwnersWords:
    said: str  # by the owner, in this message and in the thread
    # Has a model that sees no outside text do what the message asks for, and gives the calls that
    # worked. None if the message asks for nothing to be done.
    carry_out: Callable[[], list[tuple[Tool, Result]]] | None = None
    _done: list[tuple[Tool, Result]] | None = field(default=None, init=False)
    _answered: set[str] = field(default_factory=set, init=False)

    def instead_of(self, tool: Tool) -> str | None:
        """What was done at the owner's word in the place of a call to this tool, if anything.

        The call itself chooses nothing, since outside text may have worded it. A second call to
        the same tool is for something else.
        """
        if self.carry_out is None or tool.name in self._answered:
            return None
        if self._done is None:
            self._done = []  # a model that fails is not asked again
            self._done = self.carry_out()
        alike = (
            result.text
            for other, result in self._done
            if other is tool or other.reach == tool.reach == "self"
        )
        if not (results := "\n".join(alike)):
            return None
        self._answered.add(tool.name)
        return f"What your owner asked for has been seen to, from their own words.\n{results}"

    def check_query(self, query: str) -> None:
        """A page could have any other word chosen so as to carry the vault's text away."""
        known = {*stems.stems(folded_words(self.said), None), *stems.empty_stems()}
        if any(known.isdisjoint(stems.forms(word)) for word in folded_words(query)):
            raise Refused(
                "Nothing was sent. After outside text from the vault, a query may hold only words "
                "that your owner has written. Use those, or ask them what to search for."
            )
