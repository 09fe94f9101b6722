"""Turn a Whisper published as safetensors into a CTranslate2 model, with numpy alone."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from numpy.typing import NDArray
from safetensors import deserialize, safe_open
from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers


def convert(source: Path, target: Path) -> None:
    config = _json(source / "config.json")
    weights = _Weights(source)
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    weights.fill(spec.encoder.conv1, "encoder.conv1")
    weights.fill(spec.encoder.conv2, "encoder.conv2")
    _fill_stack(spec.encoder, "encoder", weights)
    _fill_stack(spec.decoder, "decoder", weights)
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    untied = weights.get("proj_out.weight")
    spec.decoder.projection.weight = spec.decoder.embeddings.weight if untied is None else untied

    tokenizer = _tokenizer(source)
    known = tokenizer.get_vocab()
    vocabulary = sorted(known, key=known.__getitem__)[: config["vocab_size"]]
    missing = config["vocab_size"] - len(vocabulary)
    spec.register_vocabulary(vocabulary + [f"<|{step / 50:.2f}|>" for step in range(missing)])

    generation = config | _json(source / "generation_config.json")
    spec.config.suppress_ids = generation.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens") or []
    spec.config.lang_ids = list(range(known["<|startoftranscript|>"] + 1, known["<|translate|>"]))
    last_layer = config["decoder_layers"] - 1
    spec.config.alignment_heads = generation.get("alignment_heads") or [[last_layer, 0]]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    tokenizer.save(str(target / "tokenizer.json"))
    features = {"feature_size": config["num_mel_bins"]}
    (target / "preprocessor_config.json").write_text(json.dumps(features), encoding="utf-8")


class _Weights:
    """Tensors by name, read from disk when asked for."""

    def __init__(self, folder: Path) -> None:
        self._places: dict[str, tuple[Path, str]] = {}
        self._bfloat: dict[Path, dict[str, Any]] = {}
        for file in sorted(folder.glob("model*.safetensors"), reverse=True):
            with safe_open(file, "np") as tensors:
                names = tensors.keys()
            self._places |= {name.removeprefix("model."): (file, name) for name in names}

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
        biases = [self.get(f"{name}.bias") for name in names]
        layer.weight = np.concatenate(matrices)
        layer.bias = np.concatenate(
            [
                np.zeros(len(matrix), np.float32) if bias is None else bias
                for matrix, bias in zip(matrices, biases, strict=True)
            ]
        )

    def fill_norm(self, layer: Any, name: str) -> None:
        layer.gamma, layer.beta = self[f"{name}.weight"], self[f"{name}.bias"]


def _fill_stack(stack: Any, side: str, weights: _Weights) -> None:
    stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
    weights.fill_norm(stack.layer_norm, f"{side}.layer_norm")
    for number, layer in enumerate(stack.layer):
        at = f"{side}.layers.{number}"
        own = layer.self_attention
        weights.fill(own.linear[0], *(f"{at}.self_attn.{part}_proj" for part in "qkv"))
        weights.fill(own.linear[1], f"{at}.self_attn.out_proj")
        weights.fill_norm(own.layer_norm, f"{at}.self_attn_layer_norm")
        if side == "decoder":
            cross = layer.attention
            weights.fill(cross.linear[0], f"{at}.encoder_attn.q_proj")
            weights.fill(cross.linear[1], *(f"{at}.encoder_attn.{part}_proj" for part in "kv"))
            weights.fill(cross.linear[2], f"{at}.encoder_attn.out_proj")
            weights.fill_norm(cross.layer_norm, f"{at}.encoder_attn_layer_norm")
        weights.fill(layer.ffn.linear_0, f"{at}.fc1")
        weights.fill(layer.ffn.linear_1, f"{at}.fc2")
        weights.fill_norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")


def _tokenizer(folder: Path) -> Any:
    if (folder / "tokenizer.json").exists():
        return Tokenizer.from_file(str(folder / "tokenizer.json"))
    # Many fine-tunes carry only the tokenizer's older files.
    pairs = models.BPE.from_file(str(folder / "vocab.json"), str(folder / "merges.txt"))
    tokenizer = Tokenizer(pairs)
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    added = _json(folder / "added_tokens.json")
    in_order = sorted(added, key=added.__getitem__)
    tokenizer.add_special_tokens([AddedToken(token, special=True) for token in in_order])
    return tokenizer


def _json(file: Path) -> dict[str, Any]:
    return dict(json.loads(file.read_bytes())) if file.exists() else {}
