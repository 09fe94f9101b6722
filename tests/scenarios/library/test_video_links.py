"""Video links from the inbox to the note, and the upgrade that mends a stale yt-dlp."""

import os
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest

from tests.support.rig import section
from tests.support.video_sites import DUB, EXTRACTORS, OWN, YouTube, pitch_of
from vaultagent.core.errors import Failure
from vaultagent.sources.media.reader import MediaReader
from vaultagent.sources.media.recording import Cookies, Sample


@pytest.fixture
def video(site, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(EXTRACTORS), prepend=os.pathsep)
    video = YouTube(site)
    video.sound(DUB, ("ar", "Arabic", True))
    video.original = video.sound(OWN, ("en-US", "English (US) original", False))
    video.captions("ar", "مرحبا", automatic=True)
    video.captions("en", "Turn the heap weekly.", automatic=True)
    return video


@pytest.mark.slow
def test_a_rate_limited_link_waits_an_hour_and_then_gives_the_original(rig, video):
    rig.setting(keep_video=True, read_screen=False)
    rig.capture(
        video.refusal("Video unavailable", "This content isn't available, try again later.")
    )
    (waiting,) = rig.agent.queue.scan()
    assert (waiting.status, "rate-limited" in waiting.error) == ("waiting", True)
    assert 3500 < (waiting.next_try - rig.clock.now()).total_seconds() <= 3600
    video.link()
    rig.clock.advance(3600)
    rig.once()
    assert "Turn the heap weekly." in section(rig.only_note, "transcript")
    (kept,) = rig.root.rglob("*.mp4")
    assert pitch_of(kept) == OWN


@pytest.mark.slow
def test_a_sample_reads_the_captions_and_touches_only_the_original_sound(video, site):
    reader = MediaReader(["127.0.0.1"], None, Cookies())
    assert reader.sample(video.link()) == Sample("A talk", 2, "en", 1, True)
    assert [path for path in site.requests if "playback" in path] == [video.original]
    site.serve(video.original, "", status=403)
    with pytest.raises(Failure, match="upgrade-ytdlp"):
        reader.sample(video.link())


def wheel(folder, name, version, *lines):
    about = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as file:
        head = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        file.writestr(f"{about}/METADATA", "\n".join([*head, *lines, ""]))
        file.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        file.writestr(f"{about}/RECORD", "")


@pytest.fixture
def upgrade(tmp_path, monkeypatch):
    """The command, in an environment of its own that borrows this one's packages."""
    folder = tmp_path / "environment"
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    borrowed = [str(Path(__file__).parents[3]), *(p for p in sys.path if "site-packages" in p)]
    (packages / "borrowed.pth").write_text("\n".join(borrowed))
    (tmp_path / "wheels").mkdir()
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path / "wheels"))

    def run(*arguments):
        command = [folder / "bin/python", "-m", "vaultagent", "upgrade-ytdlp", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    run.installed = lambda: sorted(about.stem for about in packages.glob("*.dist-info"))
    return run


def queued(rig, name, source, status, error):
    fields = f"source: {source}\nagent_status: {status}\nagent_attempts: 3\nagent_error: {error}"
    rig.write(f"Agent/Queue/{name}.md", f"---\n{fields}\nagent_media: {name != 'page'}\n---\n")


@pytest.mark.slow
def test_the_upgrade_brings_the_extras_and_requeues_what_it_may_mend(rig, site, upgrade, tmp_path):
    extras = {"default": "solver", "deno": "runtime", "curl-cffi": "disguise"}
    lines = [f"Provides-Extra: {extra}" for extra in extras]
    lines += [f'Requires-Dist: {name}; extra == "{extra}"' for extra, name in extras.items()]
    wheel(tmp_path / "wheels", "yt_dlp", "2999.1.1", *lines)
    queued(rig, "failed", f"{site.base}/1", "failed", "The site refused it.")
    queued(rig, "stale", f"{site.base}/2", "waiting", "Run vaultagent upgrade-ytdlp.")
    queued(rig, "limited", f"{site.base}/3", "waiting", "Rate-limited.")
    queued(rig, "page", f"{site.base}/4", "failed", "Not found.")

    def back_in_queue():
        return sorted(Path(one.path).stem for one in rig.agent.queue.scan() if not one.stuck)

    (tmp_path / "wheels/solver-1-py3-none-any.whl").write_text("Damaged.")
    refused = upgrade("--vault", rig.root)
    assert (refused.returncode, "pip could not" in refused.stderr) == (1, True)
    assert (upgrade.installed(), back_in_queue()) == ([], [])
    for name in extras.values():
        wheel(tmp_path / "wheels", name, "1")
    done = upgrade("--vault", rig.root)
    assert (done.returncode, "to 2999.1.1" in done.stdout) == (0, True)
    assert upgrade.installed() == ["disguise-1", "runtime-1", "solver-1", "yt_dlp-2999.1.1"]
    assert back_in_queue() == ["failed", "stale"]
