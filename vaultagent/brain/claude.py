"""The `anthropic` brain. The SDK is large, so it loads with the first call."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from vaultagent.brain.hosted import Garbled, TooLong
from vaultagent.brain.interface import BrainDeclined, BrainDown
from vaultagent.core.errors import Failure
from vaultagent.core.wording import Message

if TYPE_CHECKING:
    import anthropic

DEFAULT_MODEL = "claude-haiku-5-5"
_TOKENS, _ROOMY_TOKENS = 6_000, 16_000
_SECONDS = 180


class Claude:
    def __init__(self, name: str, api_key: str, url: str) -> None:
        self.name = name or DEFAULT_MODEL
        self._api_key = api_key
        self._url = url

    def answer(self, system: str, prompt: str, schema: dict[str, Any], roomy: bool) -> str:
        # With no key the SDK would look for a login on this machine, which nobody chose.
        if not self._api_key:
            raise BrainDown(Message("brain.no_key"))
        import anthropic

        try:
            reply = self._client.messages.create(
                model=self.name,
                max_tokens=_ROOMY_TOKENS if roomy else _TOKENS,
                system=system,
                messages=[{"role": "user", "content": prompt}],
                output_config={"format": {"type": "json_schema", "schema": schema}},
            )
        except anthropic.APIStatusError as error:
            raise self._failure(error) from None
        except (anthropic.AnthropicError, ValueError) as error:
            raise BrainDown(Message("brain.unreachable", reason=type(error).__name__)) from None
        if not isinstance(reply, anthropic.types.Message) or reply.content is None:
            raise BrainDown(Message("brain.not_the_api"))
        match reply.stop_reason:
            case "end_turn" | "stop_sequence":
                return "".join(block.text for block in reply.content if block.type == "text")
            case "refusal":
                raise BrainDeclined(Message("brain.refused"))
            case "model_context_window_exceeded":
                raise TooLong(Message("brain.too_long"))
            case _:
                # max_tokens and schema_enforcement_failed; tool_use and pause_turn, though no tool
                # is offered; and any reason added later. None leaves a whole answer.
                raise Garbled(Message("brain.stopped", reason=reply.stop_reason))

    @cached_property
    def _client(self) -> "anthropic.Anthropic":
        import anthropic

        return anthropic.Anthropic(
            api_key=self._api_key, base_url=self._url or None, timeout=_SECONDS, max_retries=1
        )

    def _failure(self, error: "anthropic.APIStatusError") -> Failure:
        status = error.status_code
        details = error.body.get("error") if isinstance(error.body, dict) else None
        reason = str(details.get("message", "")) if isinstance(details, dict) else ""
        if status == 413 or (status == 400 and "too long" in reason):
            return TooLong(Message("brain.too_long"))
        if status in (401, 403):
            return BrainDown(Message("brain.bad_key", status=status))
        wait = error.response.headers.get("retry-after", "")
        reason = reason.replace(self._api_key, "…")[:200]
        return BrainDown(
            Message("brain.status", status=status, reason=reason or self.name),
            float(wait) if wait.isdecimal() else 0,
        )
