"""Turn a BERT or XLM-RoBERTa published as safetensors into a CTranslate2 model."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge

from vaultagent.engines.models.weights import Safetensors, settings_in

_ACTIVATIONS = {"gelu": Activation.GELU, "gelu_new": Activation.GELUTanh, "relu": Activation.RELU}
_LARGEST_ONE_LANGUAGE_VOCABULARY = 60_000
_HEADS = (("pooler.dense", "classifier"), ("classifier.dense", "classifier.out_proj"))


def convert(source: Path, target: Path) -> None:
    config = settings_in(source / "config.json")
    if config.get("model_type") not in ("bert", "roberta", "xlm-roberta"):
        raise ValueError(f"its type is {config.get('model_type')}, not BERT or XLM-RoBERTa")
    if not (source / "tokenizer.json").is_file():
        raise ValueError("it has no tokenizer.json")
    weights = Safetensors(source)
    encoder = specs.TransformerEncoderSpec(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        pre_norm=False,
        activation=_ACTIVATIONS[config["hidden_act"]],
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    # RoBERTa counts positions from after its padding token.
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"][first:]
    window = len(encoder.position_encodings.encodings)
    _fill(encoder, weights)
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.register_vocabulary([str(number) for number in range(spec.get_vocabulary_size())])
    spec.config.unk_token = "0"  # never used, since the input is numbers already
    spec.config.layer_norm_epsilon = config["layer_norm_eps"]
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")
    _save_head(weights, target)
    with (target / "model.bin").open("rb") as stream:
        fingerprint = hashlib.file_digest(stream, "sha256").hexdigest()
    reading = _reading(source, window) | {
        "fingerprint": fingerprint,
        "segments": config["type_vocab_size"],
        "multilingual": config["vocab_size"] > _LARGEST_ONE_LANGUAGE_VOCABULARY,
    }
    (target / "reading.json").write_text(json.dumps(reading), encoding="utf-8")


def _fill(encoder: Any, weights: Safetensors) -> None:
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    weights.fill_norm(encoder.layernorm_embedding, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        attention = layer.self_attention
        parts = (f"{at}.attention.self.{part}" for part in ("query", "key", "value"))
        weights.fill(attention.linear[0], *parts)
        weights.fill(attention.linear[1], f"{at}.attention.output.dense")
        weights.fill_norm(attention.layer_norm, f"{at}.attention.output.LayerNorm")
        weights.fill(layer.ffn.linear_0, f"{at}.intermediate.dense")
        weights.fill(layer.ffn.linear_1, f"{at}.output.dense")
        weights.fill_norm(layer.ffn.layer_norm, f"{at}.output.LayerNorm")


def _save_head(weights: Safetensors, target: Path) -> None:
    """The two small layers with which a cross-encoder turns its first token into a score."""
    for inner, outer in _HEADS:
        if weights.get(f"{outer}.weight") is not None:
            np.savez(
                target / "head.npz",
                inner=weights[f"{inner}.weight"],
                inner_bias=weights[f"{inner}.bias"],
                outer=weights[f"{outer}.weight"][-1],
                outer_bias=weights[f"{outer}.bias"][-1],
            )


def _reading(source: Path, window: int) -> dict[str, object]:
    """How sentence-transformers would feed this model and pool its output."""
    prompts = settings_in(source / "config_sentence_transformers.json").get("prompts") or {}
    stated = settings_in(source / "sentence_bert_config.json").get("max_seq_length")
    pooling = settings_in(source / "1_Pooling/config.json")
    return {
        "window": min(window, stated or window),
        "first_token": bool(pooling.get("pooling_mode_cls_token")),
        "query_prefix": prompts.get("query", ""),
        "passage_prefix": prompts.get("passage") or prompts.get("document", ""),
    }
