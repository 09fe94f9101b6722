"""What every benchmark is given."""

import gzip
import io
import json
import os
import shutil
import subprocess
import tarfile
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean
from unittest.mock import patch

from tests.support import isolation
from tests.support.rig import Rig
from vaultagent.core.settings import Config

PROJECT = Path(__file__).parents[2]
MODELS = PROJECT / ".pytest_cache/d/models"
RELEASE = "6412558"
RELEASED_MODELS = {
    "embedding_model": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "reranker_model": "cross-encoder/ms-marco-MiniLM-L6-v2",
}


@dataclass
class Bench:
    data: Path
    scratch: Path
    whisper_name: str
    keep: Path | None = None  # where the lived-in vault stays from one run to the next
    stride: int = 1  # a short run asks only every so many questions

    def rig(self):
        rig = Rig(Path(tempfile.mkdtemp(dir=self.scratch)))
        assert rig.command("init").returncode == 0
        return rig

    def whisper(self):
        return isolation.download_whisper(self.whisper_name, MODELS)

    @contextmanager
    def models(self, **names):
        """The search models: the defaults, unless others are named."""
        chosen = {key: getattr(Config(), key) for key in ("embedding_model", "reranker_model")}
        chosen |= names
        kept = Path(os.environ["VAULTAGENT_HOME"]) / "cache/models"
        for name in set(chosen.values()) - {"none"}:
            folder = isolation.download_encoder(name, MODELS)
            shutil.copytree(folder, kept / folder.name, dirs_exist_ok=True)
        with patch.dict(os.environ, {f"VAULTAGENT_{k.upper()}": v for k, v in chosen.items()}):
            yield

    @contextmanager
    def home(self, folder):
        with patch.dict(os.environ, VAULTAGENT_HOME=str(folder)):
            yield

    @cached_property
    def release(self):
        """The folder of the released program. None, and it says so, if git does not have it."""
        folder = self.scratch / "release"
        if not folder.exists():
            line = ["git", "-C", str(PROJECT), "archive", RELEASE]
            done = subprocess.run(line, capture_output=True, check=False)
            if done.returncode:
                print(f"  No baseline: this checkout does not have commit {RELEASE}.")
                return None
            with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
                archive.extractall(folder, filter="data")
        return folder

    @contextmanager
    def released(self, home=None, **names):
        """Meanwhile a rig's commands run `release`, with its own home and its default models."""
        path = os.pathsep.join([str(self.release), os.environ["PYTHONPATH"]])
        with (
            patch.dict(os.environ, PYTHONPATH=path),
            self.home(home or self.scratch / "released-home"),
            self.models(**RELEASED_MODELS | names),
        ):
            yield

    def pages(self):
        """Each page's HTML and its labelled article text."""
        truth = json.loads((self.data / "articles/ground-truth.json").read_text())
        files = sorted((self.data / "articles/html").glob("*.html.gz"))
        names = [file.name.removesuffix(".html.gz") for file in files]
        return {
            name: (gzip.decompress(file.read_bytes()), truth[name]["articleBody"])
            for name, file in zip(names, files, strict=True)
        }


def searched(rig, queries, limit):
    """The hits of each query, from the installed `search -`."""
    typed = "\n".join(" ".join(query.split()) for query in queries)
    done = rig.command("search", "--limit", limit, "-", typed=typed, seconds=None)
    assert not done.returncode and not done.stderr, done.stderr  # such as a partial index
    return [json.loads(line) for line in done.stdout.splitlines()]


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def show(label, value, note=""):
    print(f"  {label:<58}{value:>12}  {note}", flush=True)


def show_beside(label, values, released):
    """The mean of `values`, beside that of the release's if it was run."""
    if values:
        baseline = f"released {mean(released):.3f}; " if released else ""
        show(label, f"{mean(values):.3f}", f"{baseline}of {len(values)}")
