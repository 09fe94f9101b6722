"""The size of a turn's fixed prompt, and the engine's own time in a turn."""

import json
import os
import secrets
import time
from statistics import median
from unittest.mock import patch

import httpx2
from tokenizers import Tokenizer

from tests.benchmarks.bench import MODELS, show, timed
from tests.benchmarks.finding import recall
from tests.benchmarks.finding.index import made_up_vault, state
from tests.support import isolation
from tests.support.rig import until
from tests.support.servers.anthropic_api import KEY, AnthropicApi
from vaultagent.app.resident import ipc

TURNS = 10
PAUSE_SECONDS = 4.5  # long enough that each turn looks for changed notes, as a real one does


def say(rig, text):
    key = secrets.token_hex(8)
    rig.agent.unanswered.post(text, "terminal", key)
    request = {"ask": "say", "key": key, "alone": False}
    assert ipc.ask(rig.agent.paths.state, request, patience=None)["reply"]


def fixed_prompt(bench, api):
    """Anthropic's tokenizer is not public, so Whisper's stands in: it is GPT-2's kind."""
    tokenizer = Tokenizer.from_file(
        str(isolation.download_whisper("tiny", MODELS) / "tokenizer.json")
    )
    for language in ("en", "es"):
        with patch.dict(os.environ, VAULTAGENT_LANGUAGE=language):
            assert not bench.rig().command("say", "Who are you?").returncode
        call = api.calls[-1]
        parts = (call["system"][0]["text"], json.dumps(call["tools"], separators=(",", ":")))
        system, tools = (len(tokenizer.encode(part).ids) for part in parts)
        show(f"fixed prompt, {language}", f"{system + tools} tokens", f"of which tools: {tools}")


def engine_time(rig, api, label, questions):
    with rig.running():
        until(
            lambda: time.sleep(1) or ((now := state(rig)).get("notes") and not now["progress"]), 600
        )
        say(rig, questions[0])
        times = [time.sleep(PAUSE_SECONDS) or timed(say, rig, one)[0] for one in questions[1:]]
    with httpx2.Client(headers={"x-api-key": KEY, "anthropic-version": "1"}) as client:
        posts = [
            timed(lambda: client.post(f"{api.base}/v1/messages", json=api.calls[-1])) for _ in times
        ]
    bare = median(seconds for seconds, _ in posts)
    note = f"worst {1000 * max(times):.0f} ms; the stand-in model alone {1000 * bare:.0f} ms"
    show(f"a full turn, {label}", f"{1000 * median(times):.0f} ms", note)


def run(bench):
    case = next(recall.locomo(bench))
    questions = [question for question, _ in case.questions[: TURNS + 1]]
    with AnthropicApi() as api:
        hosted = {"BRAIN": "anthropic", "BRAIN_URL": api.base, "API_KEY": KEY}
        with patch.dict(os.environ, {f"VAULTAGENT_{key}": one for key, one in hosted.items()}):
            fixed_prompt(bench, api)
            with bench.models(reranker_model="none"):
                rig = bench.rig()
                for path, text in case.notes.items():
                    (rig.root / path).write_text(text)
                rig.command("run", "--once")
                engine_time(rig, api, "19 notes, with vectors", questions)
            engine_time(made_up_vault(bench, 6_500), api, "6,500 notes, keywords", questions)
