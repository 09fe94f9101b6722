"""Run a script of the plugin's with Node, against the installed command and Chromium."""

import os
import shutil
import subprocess
from pathlib import Path

from tests.support.rig import COMMAND

PLUGIN = Path(__file__).parents[2] / "obsidian_plugin"
CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium")


def lack():
    if not (CHROMIUM and shutil.which("node")):
        return "it needs Node and Chromium"
    return "" if (PLUGIN / "node_modules").is_dir() else "run npm install in obsidian_plugin"


def node(*arguments, **settings):
    return subprocess.run(
        ["node", *map(str, arguments)],
        cwd=PLUGIN,
        env=os.environ | {"AGENT_COMMAND": COMMAND, "CHROMIUM": CHROMIUM} | settings,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=400,
        check=False,
    )
