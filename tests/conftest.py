import gc
import os
import shutil
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import pytest
import trustme
from hypothesis import settings

from tests.support import forks, isolation, tiers
from tests.support.forking_rig import ForkingRig
from tests.support.guard import costly
from tests.support.programs import Programs
from tests.support.servers.anthropic_api import KEY, AnthropicApi
from tests.support.servers.bot_api import BotApi
from tests.support.servers.site import Site
from vaultagent.mind.chat import activity

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_collection():
    gc.disable()  # importing makes many objects, and hardly any garbage
    try:
        return (yield)
    finally:
        gc.enable()


@pytest.hookimpl(tryfirst=True)  # before -m chooses among them
def pytest_collection_modifyitems(config, items):
    for item in items:
        tiers.mark(item)
    # So that no worker is left alone with a long test at the end.
    if hasattr(config, "workerinput"):
        items.sort(key=tiers.rank)


@pytest.fixture(scope="session")
def network_record():
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder) / "refused"
        isolation.isolate(record)
        yield record


@pytest.fixture(scope="session")
def fork_servers(network_record):
    os.environ[costly.RECORD] = str(network_record.with_name("costly"))
    Path(os.environ[costly.RECORD]).touch()
    costly.install()
    os.environ["OMP_WAIT_POLICY"] = "passive"  # or a model's idle threads spin on the other's core
    forks.fork_children()
    forks.skip_fsync()
    with forks.serving() as folder:
        yield folder


@pytest.fixture(autouse=True)
def tiered(request, fork_servers, monkeypatch):
    """Processes are forked, unless the test looks at them. A costly test must have its mark."""
    if "psutil" not in tiers.names_reached(request.node):
        monkeypatch.setenv(forks.SERVERS, fork_servers)
    yield
    for name in tiers.unmarked_uses(request.node):
        pytest.fail(f"the test is too costly for `make quick`: add @pytest.mark.{name}")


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


@pytest.fixture(scope="session")
def lone_authority(tmp_path_factory):
    file = tmp_path_factory.mktemp("authority") / "authority.pem"
    trustme.CA().cert_pem.write_to_path(file)
    return str(file)


@pytest.fixture(autouse=True)
def few_certificates(request, lone_authority, monkeypatch):
    """Each HTTP client would spend 50 ms on the public authorities, which only a download needs."""
    if "models" not in tiers.marks_of(request.node):
        monkeypatch.setenv("SSL_CERT_FILE", lone_authority)


@pytest.fixture(autouse=True)
def no_progress_message(monkeypatch):
    """A slow machine would send one, and tests count the messages in a chat."""
    monkeypatch.setattr(activity, "LONG_SECONDS", 600)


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
    rig = ForkingRig(tmp_path / "vault")
    yield rig
    rig.restart()
