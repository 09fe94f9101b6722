import os
import threading

import pytest

from tests.support import files
from tests.support.rig import section, until
from tests.support.servers.site import Reply, article
from vaultagent.core.backoff import LADDER


def held(reply, release, free_requests=0):
    """A route that answers only once it is released."""
    seen = []

    def route(handler):
        seen.append(handler)
        if len(seen) > free_requests:
            release.wait(60)
        reply(handler)

    return route


@pytest.mark.slow
def test_a_transient_failure_backs_off_gives_up_and_retries_on_a_tick(rig, site):
    rig.capture(f"{site.serve('/a', status=503)} my words")
    for attempts, wait in enumerate(LADDER, 1):
        rig.step(after=wait - 2)
        assert (rig.queue[0].get("agent_status"), len(site.requests)) == ("waiting", attempts)
        assert rig.queue[0].properties["agent_attempts"] == attempts
        rig.step(after=2)
    assert "503" in rig.only_failure
    rig.step(after=10**6)
    assert len(site.requests) == len(LADDER) + 1
    site.serve("/a")
    rig.replace(rig.queue[0].path, "retry: false", "retry: true")
    rig.step()
    assert section(rig.only_note, "your_note") == "my words"


def test_retry_after_is_honoured_and_a_clock_put_back_strands_nothing(rig, site):
    rig.capture(site.serve("/a", status=429, headers={"Retry-After": 200}))
    rig.step(after=190)
    assert len(site.requests) == 1
    site.serve("/a")
    rig.replace(rig.queue[0].path, "agent_next_try: 20", "agent_next_try: 21")
    rig.step()
    assert rig.only_note


def test_a_tick_is_cleared_and_sending_the_link_again_also_retries(rig, site):
    rig.capture(f"{site.base}/a")
    rig.replace(rig.queue[0].path, "retry: false", "retry: true")
    rig.once()
    assert (rig.queue[0].properties["retry"], len(site.requests)) == (False, 2)
    rig.capture(site.serve("/a"))
    assert rig.only_note


@pytest.mark.parametrize(("interruptions", "resumes"), [(8, True), (9, False)])
def test_an_interrupted_job_resumes_until_the_tenth_time(rig, site, interruptions, resumes):
    state = f"agent_status: working\nagent_attempts: 9\nagent_interruptions: {interruptions}"
    rig.write("Agent/Queue/Mine.md", f"---\nsource: {site.serve('/a')}\n{state}\n---\n")
    rig.once()
    assert rig.only_note if resumes else "interrupted 10 times" in rig.only_failure


def test_a_broken_queue_note_is_reported_and_stops_nothing(rig, site):
    broken = rig.write("Agent/Queue/Broken.md", "---\nsource: [\n---\n")
    rig.write("Secret.pdf", files.pdf([["Mine."]]))
    rig.write("Agent/Queue/Out.md", "---\nagent_id: x\nagent_file: Inbox/../Secret.pdf\n---\n")
    rig.capture(site.serve("/a"))
    assert len(rig.library) == 1
    assert broken.read_text() == "---\nsource: [\n---\n"
    assert "Queue/Broken" in rig.home
    assert "outside the inbox" in rig.home


@pytest.mark.parametrize("owner", ["types", "cancels"])
def test_what_the_owner_does_during_a_job_is_respected(rig, site, owner):
    release = threading.Event()
    url = site.serve("/a", held(Reply(article()), release))
    rig.write("Inbox/A.md", f"{url} one")
    rig.agent.inbox.sync(only=["Inbox/A.md"])
    rig.resident.step()
    until(lambda: site.requests)
    assert (rig.queue[0].get("agent_status"), rig.queue[0].get("agent_attempts")) == (
        "working",
        "1",
    )
    if owner == "types":
        rig.write("Inbox/A.md", f"{url} one two")
        rig.agent.inbox.sync(only=["Inbox/A.md"])
    else:
        (rig.root / rig.queue[0].path).unlink()
    release.set()
    rig.settle()
    assert [section(note, "your_note") for note in rig.library] == ["one two"] * (owner == "types")
    assert (rig.queue, site.requests) == ([], ["/a"])


@pytest.mark.slow
def test_a_slow_video_never_holds_up_an_article(rig, site):
    release = threading.Event()
    video = site.serve("/talk.mp4", held(Reply(b"junk", "video/mp4"), release, free_requests=1))
    rig.write("Inbox/A.md", video)
    until(lambda: (rig.clock.advance(1), rig.resident.step()) and len(site.requests) > 1)
    rig.write("Inbox/B.md", site.serve("/a"))
    until(
        lambda: (rig.clock.advance(1), rig.resident.step()) and rig.library and len(rig.queue) == 1
    )
    assert rig.queue[0].get("agent_status") == "working"
    release.set()
    rig.step()


class Crash(BaseException):
    pass


@pytest.mark.parametrize("point", range(1, 13))
@pytest.mark.slow
def test_a_crash_at_any_write_gives_exactly_one_result(rig, site, monkeypatch, point):
    url = site.serve("/a.pdf", files.pdf([["Worms eat leaves all day long."]]), "application/pdf")
    rig.write("Inbox/A.md", f"{url} my words")
    syncs = []

    def crash(descriptor):
        syncs.append(descriptor)
        if len(syncs) == point:
            raise Crash

    with monkeypatch.context() as patch, pytest.raises(Crash):
        patch.setattr(os, "fsync", crash)
        rig.agent.inbox.sync(wait_for_quiet=True, only=["Inbox/A.md"])
        rig.agent.pipeline.process(rig.agent.queue.scan()[0], lambda _: None)
        rig.agent.inbox.sync(wait_for_quiet=False)
    rig.restart()
    rig.once()
    assert section(rig.only_note, "your_note") == "my words"
    assert len(list(rig.root.glob("Library/Attachments/*"))) == 1
    assert [note.path for note in rig.notes("Inbox/Processed")] == ["Inbox/Processed/A.md"]


def test_a_sync_copy_of_a_queue_note_is_the_same_job(rig, site):
    rig.capture(f"{site.base}/gone")
    (failed,) = rig.queue
    rig.write(failed.path.replace(".md", " 2.md"), failed.text.replace("failed", "queued"))
    rig.once()
    assert ([entry.path for entry in rig.agent.queue.scan()], site.requests) == (
        [failed.path],
        ["/gone"],
    )
