import pytest

from tests.support.faults import trials
from vaultagent.app.commands import status as report
from vaultagent.app.resident import ipc


@pytest.fixture
def model(api, monkeypatch):
    with trials.Model() as server:
        monkeypatch.setenv("VAULTAGENT_BRAIN_URL", server.base)
        yield server


@pytest.fixture
def status(rig):
    """What `status` prints. The rig's resident answers it, as a real one does."""

    def printed():
        with ipc.serve(rig.agent.paths.state, rig.resident.answer):
            return "\n".join(report.lines(report.gather(rig.agent), "en"))

    return printed
