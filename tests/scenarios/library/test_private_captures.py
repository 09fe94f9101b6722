from tests.support.rig import section
from tests.support.servers.anthropic_api import error


def test_a_dropped_note_marked_private_reaches_no_model_and_gives_a_private_note(rig, site, api):
    rig.capture(f"---\nagent_private: true\n---\n{site.serve('/soil')} for my rash")
    assert rig.only_note.is_marked_private and not api.calls
    assert section(rig.only_note, "your_note") == "for my rash"


def test_a_note_made_private_during_an_outage_is_not_summarised_after_it(rig, site, api):
    api.always = error(401, "authentication_error", "invalid x-api-key")
    rig.capture(site.serve("/soil"))
    rig.replace(rig.only_note.path, "---\n", "---\nagent_private: true\n")
    api.always, api.calls = None, []
    rig.restart()
    rig.once()
    assert "sponge" not in str(api.calls) and rig.only_note.get("agent_summarizer") == "offline"


def test_private_words_stay_out_of_a_public_note_and_home_says_so(rig, site):
    rig.setting(private_folders=["Inbox/Health"])
    rig.capture(url := site.serve("/soil"))
    rig.capture(f"{url} for my rash", "Health/Again.md")
    assert "rash" not in rig.only_note.text and "they are private" in rig.home
    assert "rash" in rig.text_in("Inbox/Processed/Health") + rig.text_in("Inbox/Health")
