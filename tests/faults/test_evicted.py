import pytest

from tests.support.faults.icloud import ICloud
from tests.support.rig import until
from vaultagent.app.commands import status
from vaultagent.mind.forget import removal
from vaultagent.vault.disk import cloud


@pytest.fixture
def icloud(monkeypatch):
    monkeypatch.setattr(cloud, "_DOWNLOADS", cloud.Downloads())
    monkeypatch.setattr(cloud, "PATIENCE_SECONDS", 0.05)
    monkeypatch.setattr(cloud, "RETRY_SECONDS", 0)
    drive = ICloud(monkeypatch)
    yield drive
    drive.online.set()
    assert not drive.blocked


def go_online(icloud, monkeypatch):
    monkeypatch.setattr(cloud, "PATIENCE_SECONDS", 60)
    icloud.online.set()


def step_until_fetched(rig, icloud):
    until(lambda: rig.step() or not icloud.evicted)
    rig.settle()
    rig.step(after=3)


@pytest.mark.parametrize("evicted", ["Inbox/Del móvil/Link.md", "Inbox/Del móvil"])
@pytest.mark.slow
def test_what_is_in_the_inbox_is_awaited_and_then_used(rig, site, icloud, monkeypatch, evicted):
    rig.write("Inbox/Del móvil/Link.md", site.serve("/a"))
    icloud.evict(rig.root / evicted)
    rig.settle()
    assert "iCloud" in rig.home and "Del móvil" in rig.home and not rig.library
    assert evicted in [one["path"] for one in status.gather(rig.agent)["problems"]]
    icloud.failures = 2
    go_online(icloud, monkeypatch)
    step_until_fetched(rig, icloud)
    assert rig.only_note and "iCloud" not in rig.home


def test_a_single_run_waits_for_the_inbox(rig, site, icloud, monkeypatch):
    icloud.evict(rig.write("Inbox/Link.md", site.serve("/a")))
    go_online(icloud, monkeypatch)
    rig.once()
    assert rig.only_note


@pytest.mark.parametrize("cached", [True, False])
@pytest.mark.slow
def test_an_evicted_note_is_still_found_and_still_stands_for_its_source(
    rig, site, icloud, monkeypatch, cached
):
    rig.write("Huerto.md", "Los tomates quieren sol.")
    rig.capture(url := site.serve("/a"))
    shelved = rig.root / rig.only_note.path
    rig.agent.catalog.refresh()
    icloud.evict(shelved, rig.root / "Huerto.md")
    if not cached:
        (rig.agent.paths.cache / "notes.db").unlink()
    rig.restart()
    rig.write("Inbox/Again.md", url)
    rig.settle()
    assert rig.paths("tomates") == ["Huerto.md"]
    assert bool(rig.queue) != cached and ("iCloud" in rig.home) != cached
    go_online(icloud, monkeypatch)
    until(lambda: rig.step(after=3) or not rig.queue)
    assert list(shelved.parent.glob("*.md")) == [shelved]


def test_a_note_that_was_never_read_is_fetched_and_indexed(rig, icloud, monkeypatch):
    icloud.evict(rig.write("Huerto.md", "Los tomates quieren sol."))
    rig.settle()
    assert "Huerto" in rig.home and "iCloud" in rig.home
    go_online(icloud, monkeypatch)
    step_until_fetched(rig, icloud)
    assert rig.paths("tomates") == ["Huerto.md"]


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.slow
def test_with_all_its_own_notes_evicted_it_waits_and_loses_nothing(
    rig, icloud, monkeypatch, restart
):
    rig.say("Remember that the shed key is under the blue pot")
    rig.say("Remind me in 10 minutes to water the basil")
    rig.settle()
    if restart:
        rig.restart()
        assert rig.agent
    icloud.evict(*(rig.root / "Agent").rglob("*.md"))
    rig.step(after=3)
    assert any("iCloud" in line for line in rig.told)
    go_online(icloud, monkeypatch)
    step_until_fetched(rig, icloud)
    rig.step(after=700)
    assert "basil" in rig.text_in("Agent/Outbox") and "iCloud" not in rig.home
    assert "blue pot" in rig.say("Where is the shed key?")


def test_an_evicted_queue_note_is_taken_up_when_it_comes(rig, site, icloud, monkeypatch):
    icloud.evict(rig.write("Agent/Queue/Later.md", f"---\nsource: {site.serve('/a')}\n---\n"))
    rig.step()
    assert "Later" in rig.home and "iCloud" in rig.home
    go_online(icloud, monkeypatch)
    step_until_fetched(rig, icloud)
    assert rig.only_note


def test_a_file_is_compared_with_an_evicted_twin_only_once_that_has_come(
    rig, site, icloud, monkeypatch
):
    rig.capture(url := site.serve("/a"))
    icloud.evict(rig.root / "Inbox/Processed/Link.md")
    rig.write("Inbox/Link.md", url)
    rig.settle()
    assert "iCloud" in rig.home
    go_online(icloud, monkeypatch)
    step_until_fetched(rig, icloud)
    assert rig.only_note and "iCloud" not in rig.home


def test_forget_does_not_pass_over_a_memory_that_it_cannot_read(rig, icloud):
    rig.say("Remember that the shed key is under the blue pot")
    icloud.evict(*(rig.root / "Agent/Memory/Episodes").glob("*.md"))
    with pytest.raises(cloud.InCloud):
        removal.plan_removal(rig.agent.kit, "blue pot")


@pytest.mark.slow
def test_a_reminder_waits_to_learn_whether_its_evicted_source_is_private(rig, icloud, monkeypatch):
    source = rig.write("Huerto.md", "La albahaca quiere agua.")
    rig.say("Remind me in 10 minutes to water the basil")
    (item,) = rig.notes("Agent/Agenda")
    rig.write("Agent/Memory/Sources/2020-01-01.md", f"- [[{item.path[:-3]}]] ← [[Huerto]]\n")
    rig.restart()
    icloud.evict(source)
    rig.step(after=700)
    assert not rig.notes("Agent/Outbox") and "iCloud" in rig.home
    go_online(icloud, monkeypatch)
    step_until_fetched(rig, icloud)
    assert "basil" in rig.text_in("Agent/Outbox")
