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
class _Offer:
    code: str
    made: float
    bot: str
    wrong: list[int] = field(default_factory=list)  # who made each wrong guess


class Pairing:
    """The offer is kept in `file`, so that a restart gives nobody fresh guesses."""

    def __init__(
        self,
        file: Path,
        clock: Clock,
        tell: Callable[[Message], None],
        paired: Callable[[int], None],
    ) -> None:
        self._file = file
        self._clock = clock
        self._tell = tell
        self._paired = paired
        self._shown = ""

    def show(self, bot: str) -> None:
        """Tell the code if it is new. One that has expired is replaced."""
        offer = _standing(self._file, self._clock)
        if offer is None:
            code = f"{secrets.randbelow(10**_DIGITS):0{_DIGITS}}"
            offer = _Offer(code, self._clock.moment().timestamp(), bot)
            save_json(self._file, asdict(offer))
        if offer.code != self._shown:
            self._shown = offer.code
            self._tell(_invitation(offer))

    def accepts(self, sender: int, text: str) -> bool:
        offer = _standing(self._file, self._clock)
        guess = re.sub(r"^/start|[\s-]", "", text)
        if not offer or not re.fullmatch("[0-9]+", guess):
            return False
        if offer.wrong.count(sender) >= GUESSES_EACH or len(offer.wrong) >= GUESSES_IN_ALL:
            self._tell(Message("pairing.locked", minutes=MINUTES))
            return False
        if not secrets.compare_digest(guess, offer.code):
            offer.wrong.append(sender)
            save_json(self._file, asdict(offer))
            return False
        self._paired(sender)
        self._file.unlink(missing_ok=True)
        return True


def invitation(file: Path, clock: Clock) -> Message | None:
    offer = _standing(file, clock)
    return _invitation(offer) if offer else None


def _invitation(offer: _Offer) -> Message:
    return Message("pairing.code", code=offer.code, bot=offer.bot, minutes=MINUTES)


def _standing(file: Path, clock: Clock) -> _Offer | None:
    try:
        offer = _Offer(**load_json(file))
        return offer if 0 <= clock.moment().timestamp() - offer.made < 60 * MINUTES else None
    except TypeError:
        return None
