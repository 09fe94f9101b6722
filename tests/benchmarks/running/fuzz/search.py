"""Look for inputs that break a check or take too long, until the time is up."""

import signal
import time
import traceback
from collections.abc import Callable, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis import strategies as st

from vaultagent.core import limits
from vaultagent.core.errors import NeedsOwner

LONG = limits.MESSAGE_CHARACTERS
CPU_SECONDS = 5
BATCH = 500
MUTANTS = 20  # of each text, since Hypothesis takes far longer to draw one than a parser to read it
ODD = [*"\0\t\n\r\x0b\x1c\x85\xa0\u2028\u200b\ufeff\u0301ñİßſK²٣℀＃🌱 ", "\n\n", "9" * 30]
_CUTS = (0, 0, 1, 2, 5, 20)


@dataclass(frozen=True)
class Target:
    """A check comes with the strategy for its arguments. If the first is a text, any will do.

    `read` is timed on long text.
    """

    name: str
    checks: Sequence[tuple[Callable, st.SearchStrategy]]
    read: Callable[[str], object]
    samples: Sequence[str]
    pieces: Sequence[str]


def texts(samples, pieces):
    """Strings of a grammar's pieces, and samples with some stretches replaced by such pieces."""
    piece = st.one_of(*[st.sampled_from(pieces)] * 2, st.sampled_from([*pieces, *ODD]))
    strung = st.lists(piece, min_size=1, max_size=16).map("".join)
    new = st.lists(piece | st.characters(codec="utf-8"), max_size=3).map("".join)
    edit = st.tuples(st.integers(0, 999), st.sampled_from(_CUTS), new)
    return strung | st.builds(_edited, st.sampled_from(samples), st.lists(edit, max_size=5))


def _edited(text, edits):
    for place, length, new in edits:
        at = place % (len(text) + 1)
        text = text[:at] + new + text[at + length :]
    return text


class TooSlow(BaseException):
    """No `except Exception` in a parser can swallow it."""


class _TimeUp(BaseException):
    pass


class _Found(Exception):
    pass


@contextmanager
def _cpu_limit():
    def stop(*_):
        raise TooSlow

    before = signal.signal(signal.SIGVTALRM, stop)
    signal.setitimer(signal.ITIMER_VIRTUAL, CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, before)


def _fault(function, *arguments):
    """Faults are told apart by their kind and the last line of this project that they passed."""
    try:
        with _cpu_limit():
            function(*arguments)
    except (Exception, TooSlow) as error:  # noqa: BLE001
        root = Path(__file__).parents[4]
        ours = (str(root / "vaultagent"), str(root / "tests"))
        frames = traceback.extract_tb(error.__traceback__)
        last = [one for one in frames if one.filename.startswith(ours) and one.name != "stop"][-1]
        return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
    return None


def _shrunk(place, check, text, rest):
    for size in () if place.startswith("TooSlow") else (32, 8, 3, 2, 1, 1):
        for at in reversed(range(len(text))):
            if _fault(check, shorter := text[:at] + text[at + size :], *rest) == place:
                text = shorter
    return text


class Search:
    def __init__(self, target, random):
        self._target, self._random = target, random
        self.cases = self.long_cases = 0
        self.faults = {}  # the shortest case of each

    def run(self, seconds):
        for check, arguments in self._target.checks:
            end = time.monotonic() + seconds * 2 / 3 / len(self._target.checks)
            with suppress(_TimeUp):
                while True:
                    self._batch(check, arguments, end)
        end = time.monotonic() + seconds / 3
        while time.monotonic() < end:
            self._long_case()

    def _batch(self, check, arguments, end):
        """Hypothesis shrinks the first new fault that is not in a free text, and ends the batch."""
        known = set(self.faults)

        @seed(self._random.getrandbits(64))
        @settings(
            max_examples=BATCH,
            database=None,
            deadline=None,
            phases=[Phase.generate, Phase.shrink],
            suppress_health_check=list(HealthCheck),
            verbosity=Verbosity.quiet,
        )
        @given(arguments)
        def attempt(case):
            if time.monotonic() > end:
                raise _TimeUp
            self.cases += 1
            if isinstance(case[0], str):
                self._mutate(check, *case)
            elif place := _fault(check, *case):
                self._keep(place, f"{check.__name__}{case!a}")
                if place not in known:
                    raise _Found

        with suppress(_Found):
            attempt()

    def _mutate(self, check, drawn, *rest):
        random, tried, text = self._random, set(), drawn
        for _ in range(MUTANTS):
            if text not in tried and (place := _fault(check, text, *rest)):
                short = text if place in self.faults else _shrunk(place, check, text, rest)
                self._keep(place, f"{check.__name__}{(short, *rest)!a}")
            tried.add(text)
            pieces = ODD if random.random() < 0.2 else self._target.pieces
            new = "".join(random.choices(pieces, k=random.randrange(4)))
            edit = (random.randrange(1000), random.choice(_CUTS), new)
            text = _edited(text if random.random() < 0.7 else drawn, [edit])
        self.cases += len(tried) - 1

    def _long_case(self):
        """A few pieces, over and over, within a sample. If its time grows fast it gets long."""
        random, target = self._random, self._target
        pieces = [*target.pieces, *" \n\t1a"]
        sample = random.choice(target.samples)
        at = random.randint(0, len(sample))
        head, tail = random.choice([(sample[:at], sample[at:]), (sample[:at], ""), ("", "")])
        head += random.choice(["", random.choice(pieces)])
        tail = random.choice(["", random.choice(pieces)]) + tail
        unit = "".join(random.choices(pieces, k=random.choice([1, 1, 2, 3])))

        def seconds(length):
            start = time.thread_time()  # the process's clock is coarse while a timer runs
            with suppress(NeedsOwner):
                target.read(head + unit * (length // len(unit)) + tail)
            return time.thread_time() - start

        def grow():
            short, longer = seconds(LONG // 400), seconds(LONG // 50)
            if longer > max(16 * short, CPU_SECONDS / 50**2):  # a steady pace would take 8 times
                seconds(LONG)

        self.long_cases += 1
        if place := _fault(grow):
            self._keep(place, f"{head[-200:]!a} + {unit!a} * {LONG // len(unit)} + {tail[:200]!a}")

    def _keep(self, place, case):
        self.faults[place] = min(self.faults.get(place, case), case, key=len)
