"""Run benchmarks by name: python -m tests.benchmarks --data FOLDER [NAME...]"""

import argparse
import importlib
import os
import platform
import tempfile
from pathlib import Path

from tests.benchmarks.bench import Bench
from tests.support import isolation

FOLDERS = {
    "reading": (
        "articles",
        "documents",
        "facts",
        "markup",
        "recordings",
        "slides",
        "speech",
        "web",
    ),
    "finding": ("first_prompt", "index", "lived_in", "memory", "multihop", "recall", "related"),
    "running": (
        "faults",
        "fuzz",
        "patterns",
        "plugin",
        "resident",
        "soak",
        "telegram",
        "turn",
        "vault",
    ),
    "behaviour": ("personality", "local_model", "local_reading", "repetition"),
}
MODULES = {name: f"{folder}.{name}" for folder, names in FOLDERS.items() for name in names}
OPT_IN = ("local_model", "local_reading", "repetition")
NAMES = tuple(sorted(MODULES.keys() - OPT_IN))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--whisper", default="small", help="the speech model (default: small)")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the lived-in vault")
    parser.add_argument(
        "--stride",
        type=int,
        default=1,
        help="ask every Nth question of first_prompt, lived_in and multihop (default: 1)",
    )
    parser.add_argument("names", nargs="*", help=f"any of: {', '.join(NAMES + OPT_IN)}")
    options = parser.parse_args()
    if unknown := set(options.names) - {*NAMES, *OPT_IN}:
        parser.error(f"no such benchmark: {', '.join(unknown)}")
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder; docs/benchmarks.md says what it holds")
    if options.stride < 1:
        parser.error("--stride must be 1 or more")
    keep = options.keep and options.keep.resolve()
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        isolation.isolate(scratch / "refused")
        os.environ["VAULTAGENT_HOME"] = str(scratch / "home")
        os.environ["VAULTAGENT_ALLOW_HOSTS"] = "127.0.0.1"
        # The benchmarks that use the search models name them.
        os.environ["VAULTAGENT_EMBEDDING_MODEL"] = os.environ["VAULTAGENT_RERANKER_MODEL"] = "none"
        for name in options.names or NAMES:
            print(f"\n{name}")
            bench = Bench(options.data.resolve(), scratch, options.whisper, keep, options.stride)
            importlib.import_module(f"tests.benchmarks.{MODULES[name]}").run(bench)
        assert not (scratch / "refused").read_text(), "a benchmark tried to leave this machine"


if __name__ == "__main__":
    main()
