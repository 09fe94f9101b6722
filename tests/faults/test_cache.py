import shutil

import pytest

from tests.support.rig import snapshot


@pytest.mark.slow
def test_deleting_the_cache_loses_nothing_and_repeats_nothing(rig, site, bot, model):
    """It goes during each call to the model, then while all is quiet, then with the agent off."""
    cache, usual = rig.agent.paths.cache.parent, model.usual
    model.usual = lambda call: shutil.rmtree(cache, ignore_errors=True) or usual(call)
    rig.write("Inbox/A.md", site.serve("/a"))
    rig.write("Inbox/B.md", "What are the beds made of?")
    rig.write("Agent/Tasks/Soil.md", "Write up my soil.\n")
    rig.step()
    rig.step(after=60)
    rig.step(after=60)
    rig.once()
    assert rig.only_note and rig.note("Agent/Tasks/Soil.md").get("agent_status") == "done"
    assert (len(model.calls), len(bot.texts), site.requests) == (1 + 2 + 6, 1, ["/a"])
    before = snapshot(rig.root)
    for disturb in (lambda: None, rig.restart):
        shutil.rmtree(cache)
        disturb()
        rig.once()
        assert rig.paths("earthworms") == ["Library/Soil primer.md"]
        assert (snapshot(rig.root), len(model.calls), len(bot.texts)) == (before, 9, 1)
