"""Through the installed command."""

import json
import shutil
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import psutil
import pytest
from typer.testing import CliRunner

from tests.support import files
from tests.support.rig import COMMAND, section, snapshot, until
from tests.support.servers.site import article
from vaultagent.app import cli
from vaultagent.app.resident import ipc


def test_init_leaves_a_vault_in_use_alone_and_picks_other_names(rig, site):
    mine = ("inbox/Mine.md", "Library/Books/Mine.md", "Agent/Home.md", "Agent/State.md")
    for path in (*mine, ".obsidian/app.json"):
        (rig.root / path).parent.mkdir(parents=True, exist_ok=True)
        (rig.root / path).write_text(f"Mine {site.serve('/a')}")
    before = snapshot(rig.root)
    done = rig.command("init", "--language", "es")
    assert "«Inbox» ya tiene archivos" in done.stdout
    assert rig.note("Agent/Settings.md").get("library_folder") == "Agent Library"
    assert before.items() <= snapshot(rig.root).items()
    state, _ = before.pop(rig.root / "Agent/State.md")  # a beat must add its properties there
    (rig.root / "Agent Inbox/New.md").write_text(site.serve("/b"))
    assert rig.command("run", "--once").returncode == 0
    assert "## Resumen" in rig.notes("Agent Library")[0].body
    assert site.requests == ["/b"]
    after = snapshot(rig.root)
    assert before.items() <= after.items() and state in rig.note("Agent/State.md").raw
    assert "No se cambió nada" in rig.command("init").stdout
    assert snapshot(rig.root) == after


def test_add_prints_each_path_and_explains_each_failure(rig, site, tmp_path):
    (tmp_path / "Paper.PDF").write_bytes(files.pdf([["Worms eat leaves all day long."]]))
    done = rig.command(
        "add", site.serve("/a"), tmp_path / "Paper.PDF", f"{site.base}/no", "nothing"
    )
    assert done.returncode == 1
    assert sorted(done.stdout.splitlines()) == [str(rig.root / note.path) for note in rig.library]
    assert len(rig.library) == 2
    assert "404" in done.stderr
    assert "nothing: This is neither" in done.stderr
    again = rig.command("add", f"{site.base}/a?utm_source=x")
    assert (again.returncode, again.stdout) == (0, f"{rig.root}/Library/Soil primer.md\n")


def test_the_resident_watches_serves_commands_and_stops_cleanly(rig, site):
    with rig.running() as resident:
        (rig.root / "Inbox/A.md").write_text(f"{site.serve('/a')} for Sunday")
        assert section(until(lambda: rig.library)[0], "your_note") == "for Sunday"
        added = rig.command("add", site.serve("/b", article("Second")))
        assert added.stdout == f"{rig.root}/Library/Second.md\n"
        status = json.loads(rig.command("status", "--json").stdout)
        assert (status["running"], status["pid"], status["library"]) == (True, resident.pid, 2)
        second = rig.command("run")
        assert (second.returncode, str(resident.pid) in second.stderr) == (1, True)
        loaded = " ".join(part.path for part in psutil.Process(resident.pid).memory_maps())
        assert not any(name in loaded for name in ("numpy", "ctranslate2", "onnxruntime", "lxml"))
        resident.send_signal(signal.SIGTERM)
        assert resident.wait(30) == 0
    assert not json.loads(rig.command("status", "--json").stdout)["running"]


def test_a_killed_agent_leaves_no_child_and_resumes_at_once(rig, whisper):
    with rig.running() as resident:
        shutil.copy(files.DEMO_VIDEO, rig.root / "Inbox")
        until(lambda: "listening" in rig.command("status", "--json").stdout)
        children = psutil.Process(resident.pid).children(recursive=True)
    assert children
    until(lambda: all(not c.is_running() or c.status() == psutil.STATUS_ZOMBIE for c in children))
    assert rig.command("run", "--once").returncode == 0
    assert "balcony" in section(rig.only_note, "transcript")


def test_status_and_once_with_a_failed_link(rig, site):
    rig.write("Inbox/A.md", f"{site.base}/gone")
    assert rig.command("run", "--once").returncode == 0
    before = snapshot(rig.root)
    assert "HTTP 404" in rig.command("status").stdout
    status = json.loads(rig.command("status", "--json").stdout)
    assert (status["queue"]["failed"], len(status["needs"])) == (1, 6)
    assert snapshot(rig.root) == before


def test_the_vault_is_found_by_variable_or_from_within(rig, tmp_path, monkeypatch):
    def status(folder):
        line = [COMMAND, "status", "--json"]
        return subprocess.run(line, cwd=folder, capture_output=True, text=True, check=False)

    rig.once()
    assert json.loads(status(rig.root / "Inbox").stdout)["vault"] == str(rig.root)
    lost = status(tmp_path)
    assert (lost.returncode, lost.stdout, lost.stderr.count("\n")) == (1, "", 1)
    monkeypatch.setenv("VAULTAGENT_VAULT", str(rig.root))
    assert status(tmp_path).returncode == 0


@pytest.mark.parametrize("arguments", [["add"], ["init", "--language", "fr"], ["nothing"]])
def test_wrong_usage_exits_2(rig, arguments):
    assert rig.command(*arguments).returncode == 2


def test_a_newer_vault_is_refused(rig):
    rig.replace("Agent/State.md", "agent_format: 1", "agent_format: 99")
    done = rig.command("run", "--once")
    assert (done.returncode, "Upgrade vaultagent" in done.stderr) == (1, True)


def test_a_known_vault_that_is_unmounted_is_not_set_up_again(rig):
    assert rig.command("init").returncode == 0
    shutil.rmtree(rig.root)
    rig.root.mkdir()
    assert "Mount it" in rig.command("run", "--once").stderr
    assert not list(rig.root.iterdir())


def test_the_demo_runs_from_a_built_wheel_outside_the_checkout(
    tmp_path, whisper, pytestconfig, monkeypatch
):
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", str(tmp_path)]
    subprocess.run(build, cwd=pytestconfig.rootpath, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")

    def python(*arguments):
        line = [sys.executable, *arguments]
        return subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=True).stdout

    assert python("-c", "import vaultagent; print(vaultagent.__file__)").startswith(str(tmp_path))
    printed = python("-m", "vaultagent", "demo", "--once").splitlines()
    assert sorted(line.rpartition("/")[2] for line in printed) == [
        "Compost on a balcony.canvas",
        "Compost on a balcony.md",
        "Home.md",
        "Why spaced reviews beat rereading.md",
    ]
    before = snapshot(tmp_path / "demo-vault")
    assert sorted(python("-m", "vaultagent", "demo", "--once").splitlines()) == sorted(printed)
    assert snapshot(tmp_path / "demo-vault") == before


def test_whoever_holds_the_lock_answers_those_who_have_asked_before_it_lets_go(tmp_path):
    asked, leaving, done = threading.Event(), threading.Event(), []

    def answer(request):
        asked.set()
        leaving.wait(60)
        until(lambda: not Path(ipc._address(tmp_path)).exists())
        done.append(request)
        return request

    with ipc.serve(tmp_path, answer):
        threading.Thread(target=ipc.ask, args=(tmp_path, {"a": 1}, None)).start()
        assert asked.wait(60)
        leaving.set()
    assert done == [{"a": 1}]


@pytest.mark.process
def test_a_command_is_loaded_only_when_it_is_asked_for():
    def loaded_by(*arguments):
        script = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
        script += "from vaultagent.app import cli; cli.main()"
        return subprocess.check_output(
            [sys.executable, "-c", script, *arguments], text=True
        ).split()

    assert "vaultagent.app.wiring.agent" not in loaded_by("--version")
    commands = [name for name in loaded_by("undo", "--help") if ".commands." in name]
    assert commands == ["vaultagent.app.commands.undo"]


def test_help_lists_every_command_and_a_mistyped_one_gets_a_suggestion():
    listed = CliRunner().invoke(cli.app, ["--help"]).output
    assert all(f" {name} " in listed for name in cli.COMMANDS)
    assert "Did you mean 'search'" in CliRunner().invoke(cli.app, ["serch"]).output


def test_the_vault_may_be_named_before_the_command(rig):
    line = ["--vault", str(rig.agent.vault.root), "status", "--json"]
    assert json.loads(CliRunner().invoke(cli.app, line).stdout)["vault"] == str(rig.root)
