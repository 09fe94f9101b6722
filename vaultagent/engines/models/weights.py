"""A model published as safetensors, read with numpy alone. For child processes only."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import deserialize, safe_open

_WRAPPER = re.compile(r"^(model|bert|roberta)\.")


class Safetensors:
    """Tensors by name, read from disk when asked for."""

    def __init__(self, folder: Path) -> None:
        self._places: dict[str, tuple[Path, str]] = {}
        self._bfloat: dict[Path, dict[str, Any]] = {}
        for file in sorted(folder.glob("model*.safetensors"), reverse=True):
            with safe_open(file, "np") as tensors:
                names = tensors.keys()
            self._places |= {_WRAPPER.sub("", name): (file, name) for name in names}

    def get(self, name: str) -> NDArray[np.float32] | None:
        return self[name] if name in self._places else None

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        file, stored = self._places[name]
        with safe_open(file, "np") as tensors:
            if tensors.get_slice(stored).get_dtype() != "BF16":
                return np.asarray(tensors.get_tensor(stored), np.float32)
        # numpy has no bfloat16, which is the upper half of a float32.
        if file not in self._bfloat:
            self._bfloat[file] = dict(deserialize(file.read_bytes()))
        tensor = self._bfloat[file][stored]
        halves = np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16
        return halves.view(np.float32).reshape(tensor["shape"])

    def fill(self, layer: Any, *names: str) -> None:
        """CTranslate2 stacks the projections that read the same input. Keys have no bias."""
        matrices = [self[f"{name}.weight"] for name in names]
        biases = []
        for name, matrix in zip(names, matrices, strict=True):
            bias = self.get(f"{name}.bias")
            biases.append(np.zeros(len(matrix), np.float32) if bias is None else bias)
        layer.weight, layer.bias = np.concatenate(matrices), np.concatenate(biases)

    def fill_norm(self, layer: Any, name: str) -> None:
        layer.gamma, layer.beta = self[f"{name}.weight"], self[f"{name}.bias"]


def settings_in(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.exists() else {}
