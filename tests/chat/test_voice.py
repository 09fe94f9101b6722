import io

import pytest

from tests.support import files, isolation
from tests.support.rig import section
from tests.support.servers.anthropic_api import message
from tests.support.servers.bot_api import CHANNEL_POST


@pytest.fixture
def voice_note(tmp_path, whisper):
    return files.media(tmp_path / "voice.ogg", files.speech()).read_bytes()


def test_a_voice_note_is_a_message_and_is_answered_with_one(
    rig, bot, api, voice_note, monkeypatch, pytestconfig, tmp_path
):
    voice = isolation.download_voice("en_US-ljspeech-medium", pytestconfig.cache.mkdir("models"))
    monkeypatch.setenv("VAULTAGENT_VOICE_EN", str(voice))
    rig.setting(voice_replies=True)
    api.always = message("Keep the garden wet, and turn it every week.")
    bot.attach("voice", voice_note)
    rig.once()
    assert "compost" in api.calls[-1]["messages"][-1]["content"].lower() and not rig.library
    (kept,) = rig.root.glob("Inbox/Processed/Voice/*.ogg")
    assert kept.read_bytes() == voice_note and kept.name in rig.text_in("Agent/Conversations")
    (reply,) = bot.called("sendVoice")
    assert not bot.texts and len(files.sound_of(io.BytesIO(reply["voice"]))) > files.RATE
    (tmp_path / "reply.ogg").write_bytes(reply["voice"])
    assert "every week" in rig.agent.media.words(lambda _: None, tmp_path / "reply.ogg", False)


def test_if_speech_fails_the_text_is_sent(rig, bot, api, whisper, monkeypatch, tmp_path):
    monkeypatch.setenv("VAULTAGENT_VOICE_EN", "no such voice")
    rig.setting(voice_replies=True)
    still = [files.Image.new("RGB", (64, 64))] * 50
    bot.attach("video_note", files.media(tmp_path / "v.mp4", files.speech(), still).read_bytes())
    rig.once()
    (text,) = bot.texts
    assert text.startswith("🎙") and text.endswith("A plain reply.") and "no such voice" in rig.home


def test_silence_and_a_damaged_recording_are_told_and_kept(rig, bot, api, whisper, tmp_path):
    bot.attach("voice", files.media(tmp_path / "v.ogg", files.chord(2) * 0).read_bytes())
    bot.attach("voice", b"OggS, cut short")
    rig.once()
    assert "no speech" in bot.texts[0] and "damaged" in bot.texts[1] and not api.calls
    assert len(list(rig.root.glob("Inbox/Processed/Voice/*"))) == 2 and "damaged" in rig.home


def test_a_forwarded_voice_note_is_a_source(rig, bot, voice_note):
    bot.attach("voice", voice_note, forward_origin=CHANNEL_POST)
    rig.once()
    assert "ompost" in section(rig.only_note, "transcript")
    assert not rig.notes("Agent/Memory/Episodes")


def test_a_recording_in_the_voice_folder_is_a_message(rig, api, voice_note):
    rig.write("Inbox/Voice/Recording.ogg", voice_note)
    rig.once()
    rig.once()
    assert (rig.root / "Inbox/Processed/Voice/Recording.ogg").is_file() and not rig.library
    assert rig.home.count("A plain reply.") == 1
