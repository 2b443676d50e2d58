"""Building a CTranslate2 model from T5 weights, with numpy alone."""

from pathlib import Path
from typing import Any

import numpy as np

from otherwords.engine.t5 import family
from otherwords.engine.tokens import load_tokenizer
from otherwords.engine.weights import MergedWeights


def build_for_cuda(config: dict[str, Any], weights: MergedWeights, folder: Path) -> None:
    """Write an int8 model into `folder`, which already holds the tokenizer."""
    from ctranslate2 import specs  # imports torch if it can, so only the build process loads it

    spec = specs.TransformerSpec.from_config(
        (config["num_layers"], family.decoder_layers(config)),
        config["num_heads"],
        pre_norm=True,
        activation=specs.Activation["GELUTanh" if family.is_gated(config) else "RELU"],
        ffn_glu=family.is_gated(config),
        relative_attention_bias=True,
        rms_norm=True,
    )
    embeddings = weights["shared.weight"]
    spec.encoder.embeddings[0].weight = spec.decoder.embeddings.weight = embeddings
    for side in ("encoder", "decoder"):
        _fill_stack(getattr(spec, side), side, config, weights)
    spec.decoder.projection.weight = weights[family.head_name(weights)]
    if (scale := family.output_scale(config)) != 1:
        spec.decoder.scale_outputs = scale

    tokenizer = load_tokenizer(folder)  # the embeddings are padded past its last token
    tokens = [tokenizer.id_to_token(i) or f"<unused_{i}>" for i in range(len(embeddings))]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = family.START
    spec.config.layer_norm_epsilon = family.norm_epsilon(config)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(folder))


def _fill_stack(stack: Any, side: str, config: dict[str, Any], weights: MergedWeights) -> None:
    def stacked(prefix: str, names: str) -> np.ndarray:
        return np.concatenate([weights[f"{prefix}.{name}.weight"] for name in names])

    stack.scale_embeddings = False
    stack.layer_norm.gamma = weights[f"{side}.final_layer_norm.weight"]
    positions = weights[f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    max_distance = np.int32(family.max_distance(config))
    for index, layer in enumerate(stack.layer):
        block = f"{side}.block.{index}.layer"
        attentions = [(layer.self_attention, "SelfAttention", ["qkv", "o"])]
        if side == "decoder":
            attentions.append((layer.attention, "EncDecAttention", ["q", "kv", "o"]))
        for position, (attention, name, groups) in enumerate(attentions):
            attention.queries_scale = np.float32(1)
            attention.layer_norm.gamma = weights[f"{block}.{position}.layer_norm.weight"]
            for linear, group in zip(attention.linear, groups, strict=True):
                linear.weight = stacked(f"{block}.{position}.{name}", group)
        layer.self_attention.relative_attention_bias = positions
        layer.self_attention.relative_attention_max_distance = max_distance

        last = f"{block}.{len(attentions)}"
        layer.ffn.layer_norm.gamma = weights[f"{last}.layer_norm.weight"]
        layer.ffn.linear_1.weight = weights[f"{last}.DenseReluDense.wo.weight"]
        if hasattr(layer.ffn, "linear_0_noact"):
            layer.ffn.linear_0.weight = weights[f"{last}.DenseReluDense.wi_0.weight"]
            layer.ffn.linear_0_noact.weight = weights[f"{last}.DenseReluDense.wi_1.weight"]
        else:
            layer.ffn.linear_0.weight = weights[f"{last}.DenseReluDense.wi.weight"]
