"""Every call to a model is checked against the day's budget first, and entered after."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Protocol

from vaultagent.brain.errors import BrainDown, Garbled, Interrupted, Unusable
from vaultagent.brain.model import Model, Reply, Request, Usage, estimated
from vaultagent.core.errors import Failure
from vaultagent.core.settings import Settings
from vaultagent.core.wording import Message

_DECIMALS = 6  # of a dollar, as the ledger keeps them


class OverBudget(BrainDown):
    """The day's budget is spent, until tomorrow or until the owner raises it."""


@dataclass(frozen=True)
class Spent:
    calls: int = 0
    usd: float = 0


class Ledger(Protocol):
    def today(self) -> Spent: ...

    def add(self, calls: int, usd: float) -> None:
        """`usd` is below 0 when a call cost less than was entered for it."""
        ...

    def ran_out(self, reason: Message) -> None: ...


Price = Callable[[Usage], float]


@dataclass(frozen=True)
class Estimate:
    """The bounds of one call's cost, in dollars."""

    least: float
    most: float


class Budget:
    """Spend is known only after a call, so the last call of a day can pass the limit."""

    def __init__(self, ledger: Ledger, settings: Callable[[], Settings]) -> None:
        self._ledger = ledger
        self._settings = settings
        self._changed = threading.Condition()
        self._under_way: list[Estimate] = []
        self._owed = 0.0  # to be added to the ledger once it can be written

    def begin(self, cost: Estimate) -> None:
        """The call and its least cost are entered now, so that a crash or a stop hides neither."""
        with self._changed:
            while True:
                self._enter_owed()
                entered, settings = self._ledger.today(), self._settings()
                usd = entered.usd - sum(one.least for one in self._under_way)
                if reason := _exceeded(Spent(entered.calls, usd), settings, paid=cost.most > 0):
                    self._ledger.ran_out(reason)
                    raise OverBudget(reason)
                at_stake = sum(one.most for one in self._under_way)
                if not cost.most or usd + at_stake < settings.daily_budget_usd:
                    break
                self._changed.wait()  # calls that are under way may use up what is left
            self._ledger.add(1, cost.least)
            self._under_way.append(cost)

    def end(self, cost: Estimate, usd: float) -> None:
        with self._changed:
            self._under_way.remove(cost)
            self._changed.notify_all()
            self._owed += usd - cost.least
            with suppress(Failure, OSError):  # the reply is paid for, and must not be lost
                self._enter_owed()

    def _enter_owed(self) -> None:
        if self._owed:
            self._ledger.add(0, self._owed)
            self._owed = 0


class Metered:
    """A model under the budget. An answer that broke off is asked for again, as another call."""

    def __init__(self, model: Model, budget: Budget, price: Price) -> None:
        self.name = model.name
        self._model = model
        self._budget = budget
        self._price = price

    def complete(self, request: Request) -> Reply:
        try:
            return self._attempt(request)
        except Interrupted as failure:
            if not failure.resend:
                raise
        return self._attempt(request)

    def _attempt(self, request: Request) -> Reply:
        """Many servers leave the usage out of a stream, and such an answer is not free."""
        usage = estimated(request)  # it stands if the agent is stopped meanwhile
        most = self._price(replace(usage, written=request.tokens_with_thinking))
        cost = Estimate(round(self._price(usage), _DECIMALS), most)
        self._budget.begin(cost)
        try:
            reply = self._model.complete(request)
            written = len(reply.text) + sum(len(str(call.arguments)) for call in reply.calls)
            usage = reply.usage if reply.usage != Usage() else estimated(request, written)
            return reply
        except Garbled as failure:
            cut_short = replace(usage, written=request.tokens)
            usage = failure.usage if failure.usage != Usage() else cut_short
            raise
        except Failure as failure:
            usage = failure.usage if isinstance(failure, Unusable | Interrupted) else Usage()
            raise
        finally:
            self._budget.end(cost, self._price(usage))


def _exceeded(spent: Spent, settings: Settings, paid: bool) -> Message | None:
    if spent.calls >= settings.daily_model_calls:
        return Message("brain.out_of_calls", limit=settings.daily_model_calls)
    if paid and spent.usd >= settings.daily_budget_usd:
        return Message("brain.out_of_money", limit=f"{settings.daily_budget_usd:.2f}")
    return None
