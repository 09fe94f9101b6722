import json
import os
import plistlib
import shutil
import subprocess

import pytest

from tests.support.rig import Rig, until

ANALYZE = shutil.which("systemd-analyze")


@pytest.fixture
def odd(tmp_path, programs, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_API_KEY", "sk-secret")
    return Rig(tmp_path / 'Mis "notas" 100% $HOME & <año>')


def test_systemd_accepts_the_unit_and_reads_the_real_path_from_it(odd, programs, tmp_path):
    assert ANALYZE or not os.environ.get("CI")
    if not ANALYZE:
        pytest.skip("it needs systemd-analyze")
    done = odd.command("service", "install", "--dry-run")
    assert "systemctl --user enable" in done.stderr and "sk-secret" not in done.stdout
    assert "Restart=on-failure" in done.stdout and not (programs.home / ".config").exists()
    (unit := tmp_path / "agent.service").write_text(done.stdout)
    env = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}
    line = [ANALYZE, "--user", "verify", unit]
    checked = subprocess.run(line, capture_output=True, text=True, env=env)
    assert checked.returncode == 0 and unit.name not in checked.stderr, checked.stderr
    debug = env | {"SYSTEMD_LOG_LEVEL": "debug"}
    parsed = subprocess.run(line, capture_output=True, text=True, env=debug).stdout
    assert '/Mis "notas" 100% $$HOME & <año>' in parsed.replace("\\", "")


def test_the_plist_parses_and_its_command_runs_the_vault_with_its_environment_alone(odd):
    done = odd.command("service", "install", "--dry-run", "--manager", "launchd")
    job = plistlib.loads(done.stdout.encode())
    assert job["KeepAlive"] == {"SuccessfulExit": False} and "sk-secret" not in done.stdout
    guard = {key: os.environ[key] for key in ("PYTHONPATH", "LOOPBACK_ONLY_RECORD")}
    odd.agent.paths.config_file.write_text('embedding_model = "none"\nreranker_model = "none"\n')
    with subprocess.Popen(job["ProgramArguments"], env=job["EnvironmentVariables"] | guard) as one:
        try:
            until(lambda: json.loads(odd.command("status", "--json").stdout)["pulse"])
        finally:
            one.terminate()
    assert one.returncode == 0


@pytest.mark.parametrize("manager", ["systemd", "launchd"])
def test_install_twice_status_and_uninstall(odd, programs, manager):
    def service(action):
        return odd.command("service", action, "--manager", manager)

    programs.add_managers()
    assert "VAULTAGENT_API_KEY" in service("install").stderr
    assert service("install").returncode == 0 and service("status").returncode == 0
    (file,) = programs.home.rglob("*vaultagent*")
    assert service("uninstall").returncode == 0 and not file.exists()
    status = service("status")
    assert status.returncode == 1 and "No service" in status.stdout and odd.note("Agent/Home.md")


def test_with_no_service_manager_it_says_so_and_leaves_no_file(odd, programs):
    done = odd.command("service", "install")
    assert done.returncode == 1 and "systemctl" in done.stderr and "run --once" in done.stderr
    assert not list(programs.home.rglob("*.service"))
