"""What can go with a message's text, and may be missing: its voice, or a video's frames."""

import logging
from dataclasses import dataclass

from vaultagent.channels.formatting import Formatted
from vaultagent.core.errors import Failure
from vaultagent.core.progress import Report
from vaultagent.core.wording import Message
from vaultagent.engines.child import Child
from vaultagent.engines.speech import text_to_speech
from vaultagent.engines.video import contact_sheet
from vaultagent.library.notes import headings
from vaultagent.library.recordings import chapters, transcript
from vaultagent.mind.chat.awaited import NOTE_MARK
from vaultagent.mind.turn.kit import Kit
from vaultagent.text.cut import shortened
from vaultagent.text.words import language_of
from vaultagent.vault import names

_SPOKEN_CHARACTERS = 1_500
_TELLING_CHARACTERS = 60  # fewer say too little about their language
_PATIENCE_SECONDS = 180

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class VoiceNote:
    sound: bytes
    complete: bool  # the text need not follow, since it has no link or code and was spoken whole


@dataclass(frozen=True)
class Sheet:
    jpeg: bytes
    caption: str


@dataclass
class ReplyMedia:
    _kit: Kit
    _tts: text_to_speech.TtsConfig
    trouble: Message | None = None

    def voice(self, text: Formatted, report: Report) -> VoiceNote | None:
        words = shortened(text.text.replace("✓", ""), _SPOKEN_CHARACTERS)
        telling = len(words) > _TELLING_CHARACTERS
        language = language_of(words) if telling else self._kit.language
        try:
            with Child(_PATIENCE_SECONDS) as child:
                sound = child.call(text_to_speech.speak, report, words, language, self._tts)
        except Failure as failure:
            self.trouble = Message("voice.failed", reason=failure.message)
            return None
        self.trouble = None
        written = "://" in words or any(span.style != "bold" for span in text.spans)
        return VoiceNote(sound, not written and len(text.text) <= _SPOKEN_CHARACTERS)

    def frames(self, path: str, report: Report) -> Sheet | None:
        vault = self._kit.vault
        if (note := self._kit.notes.peek(path)) is None:
            return None
        found = chapters.read(headings.text_of(note.body, "chapters"))
        frames = [
            (vault.root / still.path, transcript.clock_time(still.time))
            for chapter in found
            for still in chapter.stills
            if names.within(still.path, vault.attachments) and ".." not in still.path.split("/")
            if vault.stamp(still.path) and not self._kit.notes.is_private(still.path)
        ]
        if not frames:
            return None
        try:
            with Child(_PATIENCE_SECONDS) as child:
                jpeg = child.call(contact_sheet.draw, report, frames)
        except Failure as failure:
            log.warning("frames of %s: %s", path, failure)
            return None
        return Sheet(jpeg, f"{NOTE_MARK} {path.removesuffix('.md')}")
