"""The plugin's own tests, which are in obsidian_plugin/test."""

import os

import pytest

from tests.support import browser, files


def test_the_plugin_works_in_chromium_with_the_agent_running(whisper, tmp_path):
    if lack := browser.lack():
        assert not os.environ.get("CI"), lack
        pytest.skip(lack)
    speech = files.media(tmp_path / "speech.wav", files.speech())
    done = browser.node("--test", "test/plugin.test.mjs", SPEECH_FILE=str(speech))
    assert done.returncode == 0, done.stdout
