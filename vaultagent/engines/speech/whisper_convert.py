"""Turn a Whisper published as safetensors into a CTranslate2 model, with numpy alone."""

import json
from pathlib import Path
from typing import Any

from ctranslate2.specs import WhisperSpec
from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers

from vaultagent.engines.models.weights import Safetensors, settings_in


def convert(source: Path, target: Path) -> None:
    config = settings_in(source / "config.json")
    weights = Safetensors(source)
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

    generation = config | settings_in(source / "generation_config.json")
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


def _fill_stack(stack: Any, side: str, weights: Safetensors) -> None:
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
    added = settings_in(folder / "added_tokens.json")
    in_order = sorted(added, key=added.__getitem__)
    tokenizer.add_special_tokens([AddedToken(token, special=True) for token in in_order])
    return tokenizer
