"""Every call to a model is checked against the day's budget first, and entered after."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Protocol

from vaultagent.brain.interface import BrainDown
from vaultagent.brain.model import Model, Reply, Request, Unusable, Usage
from vaultagent.core.errors import Failure
from vaultagent.core.settings import Settings
from vaultagent.core.wording import Message

_CHARACTERS_PER_TOKEN = 3


class OverBudget(BrainDown):
    """Until tomorrow, or until the owner raises it."""


@dataclass(frozen=True)
class Spent:
    calls: int = 0
    usd: float = 0


class Ledger(Protocol):
    def today(self) -> Spent: ...

    def add(self, calls: int, usd: float) -> None: ...

    def ran_out(self, reason: Message) -> None: ...


Price = Callable[[Usage], float]


class Budget:
    """Spend is known only after a call, so the last call of a day can pass the limit."""

    def __init__(self, ledger: Ledger, settings: Callable[[], Settings]) -> None:
        self._ledger = ledger
        self._settings = settings
        self._changed = threading.Condition()
        self._under_way: list[float] = []  # the most that each call may cost
        self._owed = 0.0  # spent while the ledger could not be written

    def begin(self, most: float) -> None:
        """The call is counted now, so that a crash cannot hide it."""
        with self._changed:
            while True:
                self._enter_owed()
                spent, settings = self._ledger.today(), self._settings()
                if reason := _exceeded(spent, settings, paid=most > 0):
                    self._ledger.ran_out(reason)
                    raise OverBudget(reason)
                if not most or spent.usd + sum(self._under_way) < settings.daily_budget_usd:
                    break
                self._changed.wait()  # calls that are under way may use up what is left
            self._ledger.add(1, 0)
            self._under_way.append(most)

    def end(self, most: float, usd: float) -> None:
        with self._changed:
            self._under_way.remove(most)
            self._changed.notify_all()
            self._owed += usd
            with suppress(Failure, OSError):  # the reply is paid for, and must not be lost
                self._enter_owed()

    def _enter_owed(self) -> None:
        if self._owed:
            self._ledger.add(0, self._owed)
            self._owed = 0


class Metered:
    def __init__(self, model: Model, budget: Budget, price: Price) -> None:
        self.name = model.name
        self._model = model
        self._budget = budget
        self._price = price

    def complete(self, request: Request) -> Reply:
        most = self._price(Usage(len(repr(request)) // _CHARACTERS_PER_TOKEN, request.tokens))
        self._budget.begin(most)
        usage = Usage()
        try:
            reply = self._model.complete(request)
            usage = reply.usage
            return reply
        except Unusable as failure:
            usage = failure.usage
            raise
        finally:
            self._budget.end(most, self._price(usage))


def _exceeded(spent: Spent, settings: Settings, paid: bool) -> Message | None:
    if spent.calls >= settings.daily_model_calls:
        return Message("brain.out_of_calls", limit=settings.daily_model_calls)
    if paid and spent.usd >= settings.daily_budget_usd:
        return Message("brain.out_of_money", limit=f"{settings.daily_budget_usd:.2f}")
    return None
