"""The parts of the agent that a tool, a task or a beat may use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

from vaultagent.brain.prompts import prompt
from vaultagent.core.wording import Language, say
from vaultagent.library.captures.capture import Capture
from vaultagent.mind.agenda.items import Agenda
from vaultagent.mind.character.identity import Identity
from vaultagent.mind.character.inner_state import InnerState
from vaultagent.mind.character.intentions import Intentions
from vaultagent.mind.citing.check import Check
from vaultagent.mind.citing.seen import Seen
from vaultagent.mind.memory.recall import Recall
from vaultagent.mind.memory.store import EpisodeStore
from vaultagent.mind.messages.outbox import Outbox
from vaultagent.mind.messages.unprompted import UnpromptedMessages
from vaultagent.mind.shared_notes import SharedNotes
from vaultagent.mind.turn.citations import Cited, cited
from vaultagent.mind.turn.proposals import Proposals
from vaultagent.mind.turn.web_access import WebAccess
from vaultagent.search.index import Index
from vaultagent.vault.owner_time import OwnerTime
from vaultagent.vault.places import Places
from vaultagent.vault.writer import Writer

_DAYS_QUOTED = 7  # of conversation, from which a reply may quote the owner


@dataclass(frozen=True)
class Kit:
    vault: Places  # settings and folders; it cannot open a note
    notes: SharedNotes
    writer: Writer
    index: Index
    owner_time: OwnerTime
    identity: Identity
    episodes: EpisodeStore
    agenda: Agenda
    outbox: Outbox
    proposals: Proposals
    web: WebAccess
    inner_state: InnerState
    recall: Recall
    unprompted: UnpromptedMessages
    intentions: Intentions
    capture: Callable[[Capture], None]
    look: Callable[[], dict[str, object]]  # the live state
    brain_name: Callable[[], str]
    signal: Callable[[str], None]  # something has happened, for the plugin to show

    @property
    def language(self) -> Language:
        return self.vault.settings.language

    def say(self, key: str, /, **values: object) -> str:
        return say(key, self.language, **values)

    def prompt(self, name: str, /, **values: object) -> str:
        return prompt(name, self.language, **values)

    def written(self, name: str) -> str | None:
        """For the engine's own links, to notes that the index may not have yet."""
        return f"{name}.md" if self.vault.stamp(f"{name}.md") else None

    def nothing_seen(self) -> Seen:
        return Seen(self.notes, self.vault.library, self.owner_time.last_days(_DAYS_QUOTED))

    def cited(self, text: str, top_heading: int = 3, seen: Seen | None = None) -> Cited:
        """A model's text with its citations checked, where there is no sending it back."""
        check = Check(text, seen or self.nothing_seen(), self.index, self.language)
        return self.finished(check, top_heading)

    def finished(self, check: Check, top_heading: int) -> Cited:
        """The text that was checked, once the blocks that it cites have their ids."""
        found = self.linked(check.mended(self.writer), top_heading)
        return replace(
            found, faults=len(check.faults), quoted=check.quoted, misquoted=check.misquoted
        )

    def linked(self, text: str, top_heading: int = 3) -> Cited:
        """A text that needs no check but that the notes which it links to are there."""
        return cited(text, cache(self.notes.resolve), self.language, top_heading)
