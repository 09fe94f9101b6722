"""python -m tools.make_fixture FOLDER: a small vault that this release has lived in for a day.

It has finished work, and work that waits: a link, a task, a reminder and a proposal.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from tests.support.rig import Rig
from tests.support.servers.anthropic_api import KEY, AnthropicApi, message, shaped, using
from tests.support.servers.site import Reply, Site


def live(rig, site, api):
    rig.setting(quiet_hours="none", timezone="Europe/Madrid")
    rig.write("Plans.md", "Prune the quince in February.\n")
    rig.write("Agent/Seeds/Living soil.md", "Why does living soil hold water?\n")
    site.routes["/busy"] = Reply("Later", status=503)
    links = [f"{site.serve('/soil')} for the north bed", f"{site.base}/gone", f"{site.base}/busy"]
    rig.capture("---\ncanvas: true\n---\n" + "\n\n".join(links) + "\n")
    rig.say("Remember that the shed key is under the blue pot")
    rig.say("Remind me every Sunday at 10 to turn the compost")
    api.script = [using(("edit_note", {"note": "Plans", "new": "Buy shears."})), message("Asked.")]
    rig.say("Can you add shears to my plans?")
    fact = {"note": 1, "text": "Has a shed.", "replaces_line": 0, "episodes": [1]}
    lesson = {"text": "Keep track of keys.", "episodes": [1]}
    api.script = [shaped(journal="A day in the garden.", facts=[fact], lessons=[lesson])]
    rig.resident.answer({"ask": "sleep"})
    rig.write("Agent/Tasks/Stir.md", "Remind me in 2 hours to stir the beans\n")
    rig.restart()


def main(target):
    with tempfile.TemporaryDirectory() as scratch, Site() as site, AnthropicApi() as api:
        settings = {"home": scratch, "allow_hosts": "127.0.0.1", "brain": "anthropic"}
        settings |= {"brain_url": api.base, "api_key": KEY}
        settings |= {"embedding_model": "none", "reranker_model": "none"}
        os.environ.update({f"VAULTAGENT_{key.upper()}": value for key, value in settings.items()})
        live(Rig(Path(scratch) / "vault"), site, api)
        shutil.copytree(Path(scratch) / "vault", target, ignore=shutil.ignore_patterns(".obsidian"))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
