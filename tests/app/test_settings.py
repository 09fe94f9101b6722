import pytest

from vaultagent.app.wiring.configuration import load_config
from vaultagent.core.errors import NeedsOwner

SETTINGS = "Agent/Settings.md"


def test_an_edit_applies_on_save(rig, site):
    rig.replace(SETTINGS, "language: en", "language: Español")
    rig.write("Inbox/A.md", f"{site.serve('/a')} mira esto")
    rig.settle()
    assert "## Resumen" in rig.only_note.body
    assert "## Tu nota\n\nmira esto" in rig.only_note.body


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("heartbeat_minutes: 5", "heartbeat_minutes: soon", "heartbeat_minutes"),
        ("heartbeat_minutes: 5", "heartbeat_minutes: -1", "above 0"),
        ("heartbeat_minutes: 5", "heartbeat_minutes: [5", "not valid YAML"),
        ("inbox_folder: Inbox", "inbox_folder: ../Out", "inbox_folder"),
        ("inbox_folder: Inbox", "inbox_folder: Library/In", "inbox_folder"),
        ("initiative: useful", "save_image: true", "Did you mean save_images"),
        ("initiative: useful", "brain: anthropic", "belongs in config.toml"),
    ],
)
def test_an_invalid_edit_keeps_the_last_good_value_and_is_reported(rig, old, new, reported):
    rig.replace(SETTINGS, "heartbeat_minutes: 30", "heartbeat_minutes: 5")
    rig.step()
    good, calm_home = rig.agent.settings.current, rig.home
    rig.replace(SETTINGS, old, new)
    rig.restart()
    rig.step()
    assert (rig.agent.settings.current, rig.agent.config.brain) == (good, "offline")
    assert reported in rig.home
    rig.replace(SETTINGS, new, f"{old} ")
    rig.step()
    assert rig.home == calm_home


def test_variables_override_both_files(rig, monkeypatch):
    monkeypatch.setenv("VAULTAGENT_PRIVATE_FOLDERS", "Diary, Work/HR/")
    monkeypatch.setenv("VAULTAGENT_SAVE_IMAGES", "true")
    monkeypatch.setenv("VAULTAGENT_WHISPER_MODEL", "base")
    assert rig.agent.vault.privacy.folders == ["Diary", "Work/HR"]
    assert rig.agent.settings.current.save_images
    assert rig.agent.config.whisper_model == "base"
    assert "Diary" not in rig.note(SETTINGS).text


def test_a_key_on_the_machine_is_not_used_until_the_brain_is_chosen(tmp_path, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "found")
    file = tmp_path / "config.toml"
    assert load_config(file)[0].api_key == ""
    file.write_bytes(b'\xef\xbb\xbfbrain = "anthropic"\r\n')
    assert load_config(file)[0].api_key == "found"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("brain = offline", "line 1"),
        ('brain = "gpt"', "brain in"),
        ('allow_hosts = ["http://a"]', "allow_hosts"),
    ],
)
def test_a_wrong_config_names_the_key(tmp_path, text, reason):
    (tmp_path / "config.toml").write_text(text)
    with pytest.raises(NeedsOwner, match=reason):
        load_config(tmp_path / "config.toml")


def test_the_config_is_private(rig):
    file = rig.agent.paths.config_file
    assert file.stat().st_mode & 0o777 == 0o600
    file.write_text('api_key = "secret"')
    file.chmod(0o644)
    assert "chmod 600" in load_config(file)[1][0].render("en")
