import gc
import os
import shutil
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support import isolation
from tests.support.programs import Programs
from tests.support.rig import Rig
from tests.support.servers.anthropic_api import KEY, AnthropicApi
from tests.support.servers.bot_api import BotApi
from tests.support.servers.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def network_record():
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder) / "refused"
        isolation.isolate(record)
        yield record


@pytest.fixture(autouse=True)
def isolated(network_record, tmp_path, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VAULTAGENT_EMBEDDING_MODEL", "none")
    monkeypatch.setenv("VAULTAGENT_RERANKER_MODEL", "none")
    gc.freeze()  # the resident collects after each job, and would walk all of pytest's objects
    yield
    refused = network_record.read_text()
    network_record.write_text("")
    assert not refused, f"the test tried to leave this machine: {refused}"


@pytest.fixture(autouse=True)
def morning(monkeypatch):
    """Each test starts between ten and eleven, far from midnight and the quiet hours.

    The zone is moved and not the clock, so the files' times and the installed command agree.
    """
    hours_behind = (datetime.now(UTC).hour - 10 + 12) % 24 - 12
    monkeypatch.setenv("TZ", f"Etc/GMT{hours_behind:+d}")
    time.tzset()


@pytest.fixture(scope="session")
def tiny_whisper(network_record, pytestconfig):
    return isolation.download_whisper("tiny", pytestconfig.cache.mkdir("models"))


@pytest.fixture
def whisper(tiny_whisper, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_WHISPER_MODEL", str(tiny_whisper))
    return tiny_whisper


@pytest.fixture(scope="session")
def search_models(network_record, pytestconfig):
    return isolation.search_models(pytestconfig.cache.mkdir("models"))


@pytest.fixture
def meaning(search_models, tmp_path, monkeypatch):
    """The default search models. They are linked, so that a test can lose its own."""
    shutil.copytree(
        search_models,
        tmp_path / "home/cache/models",
        copy_function=os.symlink,
        ignore=shutil.ignore_patterns(
            "whisper-*", "voices", "*.lock", "*.download", "*.converting"
        ),
    )
    monkeypatch.delenv("VAULTAGENT_EMBEDDING_MODEL")
    monkeypatch.delenv("VAULTAGENT_RERANKER_MODEL")


@pytest.fixture
def programs(tmp_path, monkeypatch):
    return Programs(tmp_path / "user", monkeypatch)


@pytest.fixture
def site():
    with Site() as server:
        yield server


@pytest.fixture
def api(monkeypatch):
    with AnthropicApi() as server:
        monkeypatch.setenv("VAULTAGENT_BRAIN", "anthropic")
        monkeypatch.setenv("VAULTAGENT_BRAIN_URL", server.base)
        monkeypatch.setenv("VAULTAGENT_API_KEY", KEY)
        yield server


@pytest.fixture
def bot(monkeypatch):
    with BotApi() as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(name, value)
        yield server
    assert not server.refused


@pytest.fixture
def rig(tmp_path, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_ALLOW_HOSTS", "127.0.0.1")
    rig = Rig(tmp_path / "vault")
    yield rig
    rig.restart()
