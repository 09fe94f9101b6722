"""Search by meaning, with the default models and a real Chroma."""

import json
import os
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import httpx2
import psutil
import pytest

from tests.support import child_tasks
from tests.support.rig import until
from tests.support.servers.site import PROSE
from vaultagent.core.settings import Config
from vaultagent.engines.child import Child
from vaultagent.search.store import Store

pytestmark = pytest.mark.usefixtures("meaning")

NOTES = {
    "Dog.md": "We took the puppy to the vet for its first injections.",
    "Bread.md": "Knead the dough for ten minutes and let it rise overnight.",
    "Tax.md": "The income declaration must be filed by the end of June, with no exceptions.",
    "Coche.md": "El mecánico cambió las pastillas de freno y el aceite.",
}
PET = "¿cuándo vacunamos al perro?"


@pytest.fixture
def notes(rig):
    """And no others, so that vectors can be counted."""
    rig.write(".obsidian/app.json", '{"userIgnoreFilters": ["Agent/"]}')
    for path, text in NOTES.items():
        rig.write(path, text)


@pytest.fixture
def embedded(monkeypatch):
    texts = []
    original = Store.mark_stored

    def recording(self, keys):
        texts.extend(keys.values())
        original(self, keys)

    monkeypatch.setattr(Store, "mark_stored", recording)
    return texts


def folders(rig):
    return sorted(rig.agent.paths.index.glob("vectors-*"))


def owner():
    """The child that has Chroma open."""
    for child in psutil.Process().children():
        if child.status() != psutil.STATUS_ZOMBIE and "vectors-" in child.cwd():
            return child
    return None


def numbered(count):
    words = " ".join(PROSE).split()
    return "\n\n".join(f"{words[number % len(words)]} {number}" for number in range(count))


def test_meaning_crosses_languages_and_only_changes_are_embedded(rig, notes, embedded):
    assert rig.paths(PET)[0] == "Dog.md"
    assert rig.paths("when was the car serviced?")[0] == "Coche.md"
    assert rig.paths("how long should a loaf prove before baking?")[0] == "Bread.md"
    assert sorted(embedded) == sorted(NOTES.values())
    embedded.clear()
    rig.write("Bread.md", f"Use rye flour.\n\n{NOTES['Bread.md']}")
    (rig.root / "Pets").mkdir()
    (rig.root / "Dog.md").rename(rig.root / "Pets/Rex.md")
    (rig.root / "Tax.md").unlink()
    rig.restart()
    assert rig.paths(PET)[0] == "Pets/Rex.md"
    assert embedded == ["Use rye flour."]
    assert "Tax.md" not in rig.paths("taxes")
    assert rig.agent.index.counts().embedded == 4


def test_a_narrow_filter_still_finds_by_meaning(rig):
    rig.write("Many.md", "\n\n".join(f"The dog had vaccine {n}." for n in range(150)))
    rig.write("Few/Bread.md", NOTES["Bread.md"])
    rig.write("Few/Cat.md", "The kitten sleeps at the animal clinic.")
    assert rig.paths(PET, folders=("Few",))[0] == "Few/Cat.md"


def test_the_end_of_a_text_that_overruns_the_window_is_read(search_models):
    from vaultagent.engines.embeddings.encoders import Embedder

    model = Embedder(next(search_models.glob("encoder-paraphrase*/")))
    model.window = 32
    opening = "The weather was mild and nothing happened on that long afternoon. " * 3
    with_dog, without = model.passages([opening + NOTES["Dog.md"], opening + NOTES["Tax.md"]])
    assert with_dog @ model.query(PET) > without @ model.query(PET) + 0.01


@pytest.mark.parametrize("harm", ["truncated", "overwritten", "database", "other model"])
def test_damage_or_another_model_rebuilds_into_a_new_folder(rig, notes, monkeypatch, harm):
    rig.write("Boxes.md", numbered(1100 if harm in ("truncated", "overwritten") else 1))
    rig.once()
    rig.restart()
    (old,) = folders(rig)
    if harm == "truncated":
        os.truncate(next(old.rglob("data_level0.bin")), 5000)
    elif harm == "other model":
        monkeypatch.setenv("VAULTAGENT_EMBEDDING_MODEL", Config().reranker_model)
    else:
        for file in old.rglob("*.bin" if harm == "overwritten" else "*.sqlite3"):
            file.write_bytes(b"\xfe" * file.stat().st_size)
    rig.restart()
    assert "Dog.md" in rig.paths("puppy")
    rig.once()
    (new,) = folders(rig)
    assert new != old
    assert not rig.agent.index.counts().awaited
    assert harm == "other model" or rig.paths(PET)[0] == "Dog.md"


def test_killing_the_child_in_the_middle_of_its_writes_loses_nothing(rig, notes, embedded):
    rig.write("Boxes.md", numbered(1200))
    index = rig.agent.index
    index.sweep(lambda _: None)
    filling = threading.Thread(target=index.fill, args=(lambda _: None,))
    filling.start()
    for reached in (100, 900):
        until(lambda reached=reached: len(embedded) > reached)
        child = owner()
        written = child.io_counters().write_chars
        while filling.is_alive() and child.io_counters().write_chars < written + 20_000:
            pass
        child.kill()
    assert rig.paths("puppy")[0] == "Dog.md"
    filling.join()
    rig.restart()
    assert rig.paths(PET)[0] == "Dog.md"
    counts = rig.agent.index.counts()
    assert (counts.embedded, counts.awaited, rig.agent.index.troubles) == (1204, 0, [])


def test_more_vectors_than_chroma_takes_at_once(tmp_path, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath), prepend=":")
    with Child(120) as child:
        assert child.call(child_tasks.store_many, lambda _: None, tmp_path, 6000) == ["0"]


def test_commands_at_once_share_one_owner(rig, notes):
    with ThreadPoolExecutor() as pool:
        done = list(pool.map(lambda _: rig.command("search", PET, "--json"), range(3)))
    assert [one.returncode for one in done] == [0] * 3
    with rig.running() as resident:
        assert json.loads(rig.command("search", PET, "--json").stdout)[0]["path"] == "Dog.md"
        process = psutil.Process(resident.pid)
        assert len(process.children()) == 1
        loaded = " ".join(part.path for part in process.memory_maps())
        assert not any(name in loaded for name in ("numpy", "ctranslate2", "chromadb"))
    assert len(folders(rig)) == 1


@contextmanager
def chroma_server(folder, port):
    line = [Path(sys.executable).with_name("chroma"), "run", "--path", folder]
    line += ["--host", "127.0.0.1", "--port", str(port)]

    def listening():
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    with subprocess.Popen(line, stdout=subprocess.DEVNULL) as server:
        try:
            until(listening)
            yield
        finally:
            server.kill()


def test_a_chroma_server_that_goes_away_and_comes_back_empty(rig, tmp_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    listed = f"{url}/api/v2/tenants/default_tenant/databases/default_database/collections"
    monkeypatch.setenv("VAULTAGENT_CHROMA_URL", url)
    for path, text in NOTES.items():
        rig.write(path, text)
    with chroma_server(tmp_path / "first", port):
        assert rig.paths(PET)[0] == "Dog.md"
    assert b"puppy" not in (tmp_path / "first/chroma.sqlite3").read_bytes()
    assert rig.paths("puppy") == ["Dog.md"]
    assert "chroma_url" in rig.agent.index.troubles[0].render("en")
    with chroma_server(tmp_path / "second", port):
        rig.clock.advance(100)
        rig.find(PET)
        assert rig.paths(PET)[0] == "Dog.md"
        assert not rig.agent.index.troubles
        assert len(httpx2.get(listed, trust_env=False).json()) == 1


def test_private_vectors_stay_off_a_chroma_server_and_are_still_searched(
    rig, tmp_path, monkeypatch
):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url = f"http://127.0.0.1:{port}"
    listed = f"{url}/api/v2/tenants/default_tenant/databases/default_database/collections"
    monkeypatch.setenv("VAULTAGENT_CHROMA_URL", url)

    def on_server():
        (collection,) = httpx2.get(listed, trust_env=False).json()
        return httpx2.get(f"{listed}/{collection['id']}/count", trust_env=False).json()

    rig.write("Health/Empty.md", "")
    rig.write("Work/Pay.md", "My salary went up in spring.")
    rig.setting(private_folders=["Health"])
    with chroma_server(tmp_path / "server", port):
        rig.find(PET)
        before = on_server()
        rig.write("Health/Dog.md", NOTES["Dog.md"])
        assert rig.paths(PET, with_private=True)[0] == "Health/Dog.md"
        assert on_server() == before
        rig.setting(private_folders=["Health", "Work"])
        assert rig.paths("wages", with_private=True)[0] == "Work/Pay.md"
        assert on_server() == before - 1
