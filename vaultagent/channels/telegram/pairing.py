"""The one-time code by which a Telegram user becomes the owner. It never enters the vault."""

import re
import secrets
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path

from vaultagent.core.cache import load_json, save_json
from vaultagent.core.clock import Clock
from vaultagent.core.wording import Message

MINUTES = 10
GUESSES_EACH, GUESSES_IN_ALL = 5, 25
_DIGITS = 8


@dataclass
class _Code:
    code: str
    made: float
    bot: str
    wrong: list[int] = field(default_factory=list)  # who made each wrong guess

    def invitation(self) -> Message:
        return Message("pairing.code", code=self.code, bot=self.bot, minutes=MINUTES)


@dataclass
class Pairing:
    """Shows a code and checks guesses. Both are kept in a file, so a restart resets neither."""

    _file: Path
    _clock: Clock
    _tell: Callable[[Message], None]
    _paired: Callable[[int], None]
    _shown: str = ""

    def show(self, bot: str) -> None:
        """Tell the code if it is new. One that has expired is replaced."""
        current = _unexpired(self._file, self._clock)
        if current is None:
            code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
            current = _Code(code, self._clock.moment().timestamp(), bot)
            save_json(self._file, asdict(current))
        if current.code != self._shown:
            self._shown = current.code
            self._tell(current.invitation())

    def accepts(self, sender: int, text: str) -> bool:
        current = _unexpired(self._file, self._clock)
        guess = re.sub(r"^/start|[\s-]", "", text)
        if not current or not re.fullmatch("[0-9]+", guess):
            return False
        if current.wrong.count(sender) >= GUESSES_EACH or len(current.wrong) >= GUESSES_IN_ALL:
            self._tell(Message("pairing.locked", minutes=MINUTES))
            return False
        if not secrets.compare_digest(guess, current.code):
            current.wrong.append(sender)
            save_json(self._file, asdict(current))
            return False
        self._paired(sender)
        self._file.unlink(missing_ok=True)
        return True


def invitation(file: Path, clock: Clock) -> Message | None:
    current = _unexpired(file, clock)
    return current.invitation() if current else None


def _unexpired(file: Path, clock: Clock) -> _Code | None:
    try:
        current = _Code(**load_json(file))
        return current if 0 <= clock.moment().timestamp() - current.made < 60 * MINUTES else None
    except TypeError:
        return None
