"""Search, leaning toward what is recent, salient and in tune with the mood."""

import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

from vaultagent.core.errors import Failure
from vaultagent.mind.character.inner_state import InnerState
from vaultagent.mind.memory import episodes
from vaultagent.mind.memory.episodes import Episode
from vaultagent.mind.unscreened import Bookkeeper
from vaultagent.psyche import remembering
from vaultagent.psyche.affect import Pad
from vaultagent.psyche.remembering import Weights
from vaultagent.search.filters import Filters
from vaultagent.search.finder import Hit
from vaultagent.search.index import Index
from vaultagent.vault import names
from vaultagent.vault.layout import EPISODES
from vaultagent.vault.note import Note

_CANDIDATES = 15


@dataclass
class Recall(Bookkeeper):
    _index: Index
    _inner_state: InnerState
    _lock: threading.Lock = field(default_factory=threading.Lock)
    # By path and id, the feeling at the time.
    _recalled: dict[str, dict[str, Pad]] = field(default_factory=dict)

    def find(self, query: str, filters: Filters, limit: int) -> list[Hit]:
        hits = self._index.find(query, filters, max(limit, _CANDIDATES), embed_first=False)
        if not hits:
            return []
        settings, today = self._vault.settings, self._owner_time.today()
        weights = Weights(settings.recall_recency, settings.recall_salience, settings.recall_mood)
        mood = self._inner_state.now().inner.feeling_now
        scale = max(abs(hits[0].score), hits[0].score - hits[-1].score, 1e-9)

        def worth(hit: Hit) -> float:
            one = max(self._episodes_in(hit), key=lambda one: one.salience, default=None)
            feeling = one.tag.feeling if one and one.tag else Pad()
            days = (today - date.fromisoformat(hit.date)).days
            pull = remembering.pull(days, one.salience if one else 0.5, feeling, mood, weights)
            return hit.score / scale + pull

        return sorted(hits, key=worth, reverse=True)[:limit]

    def used(self, hits: Sequence[Hit]) -> None:
        """Note that these hits reached the model. `record` writes that down later."""
        found = [one for hit in hits for one in self._episodes_in(hit) if one.tag]
        feeling = self._inner_state.now().inner.feeling_now if found else Pad()
        with self._lock:
            for one in found:
                self._recalled.setdefault(one.path, {})[one.id] = feeling

    def record(self) -> None:
        """Update the tags of recalled episodes. A crash loses a few nudges, and no words."""
        with self._lock:
            batch, self._recalled = self._recalled, {}
        for path, feelings in batch.items():
            with suppress(Failure, OSError):
                self._writer.edit(path, partial(self._retagged, feelings), "recall")

    def _retagged(self, feelings: dict[str, Pad], note: Note) -> str:
        lines = note.text.split("\n")
        for one in episodes.of(note):
            if one.tag and one.id in feelings:
                feeling = remembering.nudged(one.tag.feeling, feelings[one.id])
                recalls, today = one.tag.recalls + 1, self._owner_time.today()
                tag = replace(one.tag, feeling=feeling, recalls=recalls, recalled=today)
                lines[one.number - 1] = one.retagged(tag, self._language)
        return "\n".join(lines)

    def _episodes_in(self, hit: Hit) -> Sequence[Episode]:
        note = self._vault.read(hit.path) if names.within(hit.path, EPISODES) else None
        return episodes.between(note, hit.line_start, hit.line_end) if note else ()
