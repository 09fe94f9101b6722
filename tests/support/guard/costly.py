"""Record when a test, or a process that it started, does what `make quick` must not."""

import os
import sys
from pathlib import Path

RECORD = "COSTLY_RECORD"


def note(mark):
    if record := os.environ.get(RECORD):
        with Path(record).open("a") as file:
            file.write(f"{mark}\n")


def audit(event, arguments):
    if event == "subprocess.Popen":
        words = [Path(os.fsdecode(word)).name for word in arguments[1][:3]]
        if words[0] == "vaultagent" or words[1:] == ["-m", "vaultagent"]:
            note("process")
        elif words[0].startswith("chromium") or words[:2] == ["node", "--test"]:
            note("browser")
    # ONNX Runtime runs the models that come in wheels. Downloaded ones need a fixture.
    elif event == "import" and arguments[0] == "onnxruntime":
        note("models")


def install():
    if os.environ.get(RECORD):
        sys.addaudithook(audit)
