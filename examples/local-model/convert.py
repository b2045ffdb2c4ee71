#!/usr/bin/env python3
"""convert.py FOLDER OUT.gguf: turn a SmolLM2 or BERT model in safetensors into 8-bit GGUF.

llama.cpp's own converter knows every architecture, but needs PyTorch and is in no package.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401 (teaches numpy bfloat16)
import numpy as np
from safetensors.numpy import load_file

Json = dict[str, Any]
EIGHT_BITS = gguf.GGMLQuantizationType.Q8_0


def vocabulary(tokenizer: Json) -> tuple[list[str], list[int]]:
    ids = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    words = sorted(ids, key=ids.get)
    return words, [gguf.TokenType.CONTROL if w in special else gguf.TokenType.NORMAL for w in words]


def describe_llama(out: Any, config: Json, tokenizer: Json, folder: Path) -> None:
    steps = [step["type"] for step in (tokenizer["pre_tokenizer"] or {}).get("pretokenizers", [])]
    if steps != ["Digits", "ByteLevel"]:
        sys.exit("convert.py: of the Llama family, only SmolLM2's tokenizer is known")
    words, kinds = vocabulary(tokenizer)
    out.add_head_count_kv(config["num_key_value_heads"])
    out.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    out.add_rope_freq_base(config["rope_theta"])
    out.add_layer_norm_rms_eps(config["rms_norm_eps"])
    out.add_tokenizer_model("gpt2")
    out.add_tokenizer_pre("smollm")
    out.add_token_list(words)
    out.add_token_types(kinds)
    out.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(out)


def describe_bert(out: Any, config: Json, tokenizer: Json) -> None:
    words, kinds = vocabulary(tokenizer)
    out.add_layer_norm_eps(config["layer_norm_eps"])
    out.add_causal_attention(False)
    out.add_pooling_type(gguf.PoolingType.MEAN)
    out.add_token_type_count(config["type_vocab_size"])
    out.add_tokenizer_model("bert")
    # WordPiece marks the pieces that continue a word, and llama.cpp those that start one.
    out.add_token_list(
        [
            word if kind == gguf.TokenType.CONTROL else ("\u2581" + word).removeprefix("\u2581##")
            for word, kind in zip(words, kinds, strict=True)
        ]
    )
    out.add_token_types(kinds)
    out.add_bos_token_id(words.index("[CLS]"))
    out.add_sep_token_id(words.index("[SEP]"))
    out.add_unk_token_id(words.index("[UNK]"))
    out.add_pad_token_id(words.index("[PAD]"))


def add_weights(out: Any, config: Json, path: Path, architecture: Any) -> None:
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    rotated = {"q_proj": "num_attention_heads", "k_proj": "num_key_value_heads"}
    for name, stored in load_file(path).items():
        if name.startswith(("pooler.", "embeddings.position_ids")):
            continue
        weights = stored.astype(np.float32)
        if heads := rotated.get(name.split(".")[-2]):
            # llama.cpp rotates neighbours, where transformers rotates the two halves of a head.
            halves = weights.reshape(config[heads], 2, -1, weights.shape[1])
            weights = halves.swapaxes(1, 2).reshape(weights.shape)
        known = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if known.startswith(("blk.", "token_embd.", "output.")) and weights.ndim == 2:
            out.add_tensor(known, gguf.quantize(weights, EIGHT_BITS), raw_dtype=EIGHT_BITS)
        else:
            out.add_tensor(known, weights)


def main(folder: Path, path: Path) -> None:
    config = json.loads((folder / "config.json").read_bytes())
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    family = config["model_type"]
    out = gguf.GGUFWriter(path, family)
    if family == "llama":
        describe_llama(out, config, tokenizer, folder)
    elif family == "bert":
        describe_bert(out, config, tokenizer)
    else:
        sys.exit(f"convert.py: {family} models are not known")
    out.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    out.add_block_count(config["num_hidden_layers"])
    out.add_context_length(config["max_position_embeddings"])
    out.add_embedding_length(config["hidden_size"])
    out.add_feed_forward_length(config["intermediate_size"])
    out.add_head_count(config["num_attention_heads"])
    add_weights(out, config, folder / "model.safetensors", gguf.MODEL_ARCH[family.upper()])
    out.write_header_to_file()
    out.write_kv_data_to_file()
    out.write_tensors_to_file()
    out.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
