import pytest

from tests.support import trials
from vaultagent.app import doorbell
from vaultagent.app import status as report


@pytest.fixture
def model(api, monkeypatch):
    with trials.Model() as server:
        monkeypatch.setenv("VAULTAGENT_BRAIN_URL", server.base)
        yield server


@pytest.fixture
def status(rig):
    """What `status` prints. The rig's resident answers it, as a real one does."""

    def printed():
        with doorbell.answering(rig.agent.places.state, rig.resident.answer):
            return "\n".join(report.lines(report.gather(rig.agent), "en"))

    return printed
