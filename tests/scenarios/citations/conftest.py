import pytest

from tests.support.citing import Desk


@pytest.fixture
def desk(rig):
    return Desk(rig)
