"""A new kind of background work is one class, and one more entry in the list of workers."""

import threading
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

import pytest

from tests.support.rig import until
from vaultagent.app.resident import ipc, requests
from vaultagent.app.resident.client import ResidentClient
from vaultagent.app.wiring.agent import Agent
from vaultagent.core.errors import Failure
from vaultagent.core.progress import ignore_progress
from vaultagent.core.wording import Message
from vaultagent.core.worker import Due, Job, Lane, Notice, SocketRequest, Worker

WATERING = Lane("watering", 2)


@dataclass(frozen=True)
class WaterRequest(SocketRequest):
    ask = "water"
    plants: list[str]


class GardenWorker(Worker):
    def __init__(self, *dry):
        self.dry = list(dry)
        self.tap = threading.Event()
        self.is_closed = False

    def poll(self, tick):
        return Due(
            [Job(one, one, WATERING, partial(self._water, one)) for one in self.dry[:]], [0.5]
        )

    def notices(self, language):
        return [Notice(f"The {plant} is dry.") for plant in self.dry[:]]

    def handlers(self):
        return {WaterRequest: self._add}

    def close(self):
        self.is_closed = True

    def _add(self, request):
        self.dry += request.plants
        return {"dry": len(self.dry)}

    def _water(self, plant, report):
        if plant == "cactus":
            raise Failure(Message("error.told", reason="It needs no water."))
        self.tap.wait(60)
        with suppress(ValueError):  # a round may have offered it just before it was done
            self.dry.remove(plant)


def test_a_new_worker_gets_a_lane_a_notice_on_home_and_a_request(rig):
    garden, state = GardenWorker(), rig.agent.paths.state
    rig.resident.workers.in_order.append(garden)
    with rig.resident.holding_lock(), ResidentClient(Agent(rig.root, rig.clock)) as client:
        assert client.ask(WaterRequest(["fern", "mint", "sage"]), ignore_progress) == {"dry": 3}
        assert rig.resident.step() <= 0.5
        until(lambda: {"fern", "mint"} <= ipc.status(state)["progress"].keys())
        assert "sage" not in ipc.status(state)["progress"]  # the lane is two wide
        assert "The sage is dry." in rig.home and "Warning: The sage is dry." in rig.told
        assert {"text": "The fern is dry.", "path": ""} in ipc.status(state)["notices"]
        garden.tap.set()
        rig.step()
        assert not garden.dry and "is dry" not in rig.home and not garden.is_closed
    assert garden.is_closed


def test_a_job_that_fails_is_named_on_home_and_fails_a_single_run(rig):
    rig.resident.workers.in_order.append(GardenWorker("cactus"))
    with pytest.raises(Failure, match="needs no water"):
        rig.once()
    assert "cactus: It needs no water." in rig.home


SEARCH = {"query": "mint", "first": True, "limit": 3, "folders": ["Garden"], "tags": ["herb"]}
SEARCH |= {"kinds": [], "since": "2031-04-01", "until": None}


@pytest.mark.parametrize(
    ("kind", "sent"),
    [
        (requests.StatusRequest, {"ask": "status"}),
        (requests.BeatRequest, {"ask": "beat"}),
        (requests.SleepRequest, {"ask": "sleep"}),
        (requests.BrainTrialRequest, {"ask": "brain"}),
        (requests.ReindexRequest, {"ask": "reindex"}),
        (requests.ForgetRequest, {"ask": "forget"}),
        (requests.SayRequest, {"ask": "say", "key": "k", "alone": False}),
        (requests.RelatedRequest, {"ask": "related", "paths": ["Library/A.md"]}),
        (requests.SearchRequest, {"ask": "search", **SEARCH}),
        (
            requests.ToolRequest,
            {"ask": "tool", "name": "search", "arguments": {"a": 1}, "outside": True, "key": "k"},
        ),
    ],
)
def test_a_request_is_the_json_that_the_release_sends_and_reads(kind, sent):
    added = {"where": ()} if kind is requests.SearchRequest else {}  # which the release ignores
    assert kind.from_json(sent | {"from_a_later_release": 1}).to_json() == sent | added


@pytest.mark.parametrize(("language", "words"), [("en", "Restart it"), ("es", "Reinícialo")])
def test_a_request_from_a_later_release_is_refused_by_name(rig, language, words):
    rig.setting(language=language)
    error = rig.resident.answer({"ask": "water"})["error"]
    assert "water" in error and words in error
