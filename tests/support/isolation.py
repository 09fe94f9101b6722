"""Keep tests and benchmarks away from the network and from this machine's own settings."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.guard import loopback_only
from vaultagent.core.settings import Config

_ENCODER = """
import sys
from pathlib import Path
from vaultagent.engines.embeddings.encoder_model import EncoderModel, prepare
print(prepare(lambda _: None, EncoderModel("embedding_model", sys.argv[1], Path(sys.argv[2]))))
"""
_WHISPER = """
import sys
from pathlib import Path
from vaultagent.engines.speech.whisper_model import prepare
print(prepare(lambda progress: None, sys.argv[1], Path(sys.argv[2])))
"""
_VOICE = """
import sys
from pathlib import Path
from vaultagent.engines.speech.text_to_speech import piper_model
print(piper_model(lambda progress: None, sys.argv[1], Path(sys.argv[2])))
"""


def isolate(record):
    """From here on, this process and its children reach loopback only."""
    for name in list(os.environ):
        if name.startswith(("VAULTAGENT_", "ANTHROPIC_", "OPENAI_")):
            del os.environ[name]
    record.touch()
    os.environ[loopback_only.RECORD] = str(record)
    os.environ["PYTHONPATH"] = str(Path(loopback_only.__file__).parent)
    loopback_only.install()


def download_whisper(name, models):
    return _download(_WHISPER, name, models)


def download_encoder(name, models):
    return _download(_ENCODER, name, models)


def download_voice(name, models):
    return _download(_VOICE, name, models)


def _download(script, name, models):
    """The one exception to the rule: a real model, fetched and converted by the product."""
    done = subprocess.run(
        [sys.executable, "-c", script, name, str(models)],
        env=os.environ | {loopback_only.RECORD: ""},
        stdout=subprocess.PIPE,
        text=True,
        check=True,
    )
    return Path(done.stdout.strip())


def search_models(models):
    """The default ones, in `models`."""
    for name in (Config().embedding_model, Config().reranker_model):
        download_encoder(name, models)
    return models
