"""What every benchmark is given."""

import gzip
import json
import os
import shutil
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from tests.support import isolation
from tests.support.rig import Rig
from vaultagent.core.settings import Config

MODELS = Path(__file__).parents[2] / ".pytest_cache/d/models"


@dataclass
class Bench:
    data: Path
    scratch: Path
    whisper_name: str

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
        kept = self.scratch / "home/cache/models"
        for name in set(chosen.values()) - {"none"}:
            folder = isolation.download_encoder(name, MODELS)
            shutil.copytree(folder, kept / folder.name, dirs_exist_ok=True)
        with patch.dict(os.environ, {f"VAULTAGENT_{k.upper()}": v for k, v in chosen.items()}):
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


def timed(function, *arguments):
    start = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - start, result


def show(label, value, note=""):
    print(f"  {label:<58}{value:>12}  {note}", flush=True)
