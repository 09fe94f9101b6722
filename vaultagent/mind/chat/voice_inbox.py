"""Inbox/Voice: a recording there is a message to the agent, as a voice note is."""

from vaultagent.core.cache import digest
from vaultagent.library.captures.capture import file_id
from vaultagent.library.intake.inbox import free_path
from vaultagent.mind.chat.arrivals import Arrivals, SavedArrival
from vaultagent.mind.messages.unanswered import INBOX
from vaultagent.mind.unscreened import Bookkeeper, Storage
from vaultagent.sources.formats.audio_video import MEDIA_SUFFIXES
from vaultagent.vault.disk.listing import Stamp
from vaultagent.vault.watcher import SETTLE_SECONDS, SettleTimer


class VoiceInbox(Bookkeeper):
    def __init__(self, storage: Storage, arrivals: Arrivals) -> None:
        super().__init__(storage)
        self._arrivals = arrivals
        self._settle_timer = SettleTimer(self._clock)

    def tend(self, wait_for_quiet: bool) -> list[float]:
        """Returns the seconds until each recording that is still being written may be whole."""
        files = self._vault.walk(self._vault.voice).files
        self._settle_timer.observe(files)
        waits = []
        for path, stamp in sorted(files.items()):
            if not path.lower().endswith(MEDIA_SUFFIXES) or self._vault.privacy.is_private(path):
                continue
            if wait_for_quiet and (wait := SETTLE_SECONDS - self._settle_timer.seconds(path)) > 0:
                waits.append(wait)
            else:
                self._take(path, stamp)
        return waits

    def _take(self, path: str, stamp: Stamp) -> None:
        """The note goes first. If the move is then cut short, the next round repeats it."""
        try:
            key = digest("recording", file_id(self._vault.root / path))  # one sound, one message
        except OSError:  # it goes on, so that the attempt to hear it tells the owner what is wrong
            key = digest(path, str(stamp))
        target = free_path(self._vault, f"{self._vault.spoken}/{path.rpartition('/')[2]}")
        spoken = self._owner_time.written(path)
        saved = SavedArrival(key, spoken, "", channel=INBOX, attached="voice", file=target)
        made = self._arrivals.put(saved)
        moved = self._writer.move(path, target, stamp, key)
        if made and not moved and (note := self._vault.read(saved.path)):
            self._writer.delete(note, key)
