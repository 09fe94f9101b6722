"""python-telegram-bot's `Bot` for callers in threads, with errors that never hold the token."""

import asyncio
import logging
import re
import threading
import warnings
from collections.abc import Awaitable, Callable
from concurrent import futures
from contextlib import closing, suppress
from datetime import timedelta
from typing import Any, TypeVar

import httpx
from telegram import Bot, error
from telegram.request import HTTPXRequest
from telegram.warnings import PTBUserWarning

from vaultagent.channels.interface import NotSent, Rejected, Unsure
from vaultagent.core.clock import Clock
from vaultagent.core.errors import Cancelled, Failure
from vaultagent.core.wording import Message

Answer = TypeVar("Answer")
Request = Callable[[Bot], Awaitable[Answer]]

_UNSENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
_TRIES_IN_PASSING = 3
_CLOSING_SECONDS = 1


class BotClient:
    def __init__(self, token: str, api_url: str, clock: Clock) -> None:
        warnings.filterwarnings("ignore", category=PTBUserWarning)
        for library in ("telegram", "httpx"):  # they log addresses and answers, token and all
            logging.getLogger(library).setLevel(logging.CRITICAL)
        self._secret = token.rpartition(":")[2] or token
        self._clock = clock
        self._held_until = {True: float("-inf"), False: float("-inf")}  # polling, and the rest
        self._passing: set[futures.Future[None]] = set()
        self._closed = False
        self._http = HTTPXRequest(
            16, read_timeout=30, write_timeout=30, connect_timeout=10, pool_timeout=30
        )
        base = api_url.rstrip("/")
        self._bot = Bot(token, f"{base}/bot", f"{base}/file/bot", self._http, self._http)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def call(self, request: Request[Answer], polling: bool = False) -> Answer:
        if self._closed:
            raise Cancelled
        try:
            future = asyncio.run_coroutine_threadsafe(self._try(request, polling), self._loop)
            return future.result()
        except futures.CancelledError:
            raise Cancelled from None

    def in_passing(self, request: Request[Any]) -> None:
        """Make a request that can be repeated or lost without harm. Returns at once."""

        async def trying() -> None:
            for _ in range(_TRIES_IN_PASSING):
                try:
                    await self._try(request, False)
                    return
                except (NotSent, Unsure) as failure:
                    await asyncio.sleep(getattr(failure, "wait", 0) or 0.2)
                except Rejected:
                    return

        if not self._closed:
            future = asyncio.run_coroutine_threadsafe(trying(), self._loop)
            self._passing.add(future)
            future.add_done_callback(self._passing.discard)

    def close(self) -> None:
        async def ending() -> None:
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            await self._http.shutdown()

        self._closed = True
        futures.wait(self._passing.copy(), _CLOSING_SECONDS)
        with suppress(TimeoutError):
            asyncio.run_coroutine_threadsafe(ending(), self._loop).result(_CLOSING_SECONDS)
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _try(self, request: Request[Answer], polling: bool) -> Answer:
        if (wait := self._held_until[polling] - self._clock.ticks()) > 0:
            raise NotSent(Message("telegram.slow_down"), wait)
        try:
            return await request(self._bot)
        except error.RetryAfter as asked:
            wait = _seconds(asked.retry_after)
            self._held_until[polling] = self._clock.ticks() + wait
            failure: Failure = NotSent(Message("telegram.slow_down"), wait)
        except OSError:
            raise
        except Exception as raised:  # noqa: BLE001 - whatever it is, it may hold the token
            failure = self._failure(raised)
        raise failure  # from out here, so that no traceback leads to the library's error

    def _failure(self, raised: Exception) -> Failure:
        reason = str(raised).replace(self._secret, "…")[:200] or type(raised).__name__
        cause = raised.__cause__
        if isinstance(raised, error.InvalidToken) or isinstance(cause, httpx.InvalidURL):
            return NotSent(Message("telegram.bad_token"))
        if isinstance(raised, error.Conflict):
            return NotSent(Message("telegram.conflict"))
        if isinstance(raised, error.Forbidden) or "chat not found" in reason.lower():
            return NotSent(Message("telegram.no_chat"))
        if isinstance(raised, error.BadRequest):
            key = "telegram.too_big" if "too big" in reason else "chat.rejected"
            return Rejected(Message(key, channel="Telegram", reason=reason))
        message = Message("chat.unreachable", channel="Telegram", reason=reason)
        answered = isinstance(raised, error.NetworkError) and not isinstance(cause, httpx.HTTPError)
        if re.search(r"(?i)\b504\b|gateway time", reason):  # a proxy gave up waiting for the answer
            return Unsure(message)
        return NotSent(message) if answered or isinstance(cause, _UNSENT) else Unsure(message)


def bot_name(token: str, api_url: str, clock: Clock) -> str:
    """The bot's name, asked of Telegram, which also tries the token."""
    with closing(BotClient(token, api_url, clock)) as client:
        return client.call(lambda bot: bot.get_me()).username or ""


def _seconds(wait: int | timedelta) -> float:
    return wait.total_seconds() if isinstance(wait, timedelta) else wait
