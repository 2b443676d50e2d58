"""Building T5 as three int8 ONNX graphs, with numpy alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from otherwords.engine.graph import Graph
from otherwords.engine.sessions import MASKED, save_embeddings
from otherwords.engine.t5 import family
from otherwords.engine.tokens import load_tokenizer
from otherwords.engine.weights import MergedWeights


def build_for_cpu(config: dict[str, Any], weights: MergedWeights, folder: Path) -> None:
    """Write the graphs into `folder`, which already holds the tokenizer."""
    save_embeddings(weights["shared.weight"], folder)
    _Builder(config, weights).encoder(folder / family.ENCODER_FILE)
    _Builder(config, weights).memory(folder / family.MEMORY_FILE)
    unknown = load_tokenizer(folder).token_to_id(family.UNKNOWN)
    _Builder(config, weights).decoder(folder / family.DECODER_FILE, unknown)


class _Builder:
    def __init__(self, config: dict[str, Any], weights: MergedWeights) -> None:
        self.config, self.weights, self.graph = config, weights, Graph()
        self.op, self.heads = self.graph.op, config["num_heads"]
        self.blocks = [f"decoder.block.{i}.layer" for i in range(family.decoder_layers(config))]

    def encoder(self, path: Path) -> None:
        """Gives [sources, tokens, width]."""
        hidden = self.graph.input("words", np.float32, 3)  # [sources, tokens, width]
        padding = self.graph.input("padding", np.float32, 4)  # [sources, 1, 1, tokens]
        buckets = self.graph.input("buckets", np.int64, 2)  # [tokens, tokens]
        bias = self.op(
            "Add", self.op("Gather", self._positions("encoder"), buckets, axis=1), padding
        )
        for index in range(self.config["num_layers"]):
            block = f"encoder.block.{index}.layer"
            parts = self._projected(hidden, f"{block}.0", "SelfAttention", "qkv")
            query, keys, values = map(self._by_head, parts)
            context = self._attended(query, keys, values, bias)
            context = self.op("Reshape", context, [0, 0, -1])
            hidden = self._residual(hidden, context, f"{block}.0.SelfAttention.o")
            hidden = self._feed_forward(hidden, f"{block}.1")
        self.graph.save([self._norm(hidden, "encoder.final_layer_norm")], path)

    def memory(self, path: Path) -> None:
        """Gives each decoder layer's keys and values, as [sources, heads, tokens, head width]."""
        encoded = self.graph.input("encoded", np.float32, 3)
        names = [f"{block}.1.EncDecAttention.{part}" for block in self.blocks for part in "kv"]
        self.graph.save(list(map(self._by_head, self._products(encoded, names))), path)

    def decoder(self, path: Path, unknown: int | None) -> None:
        """One step. Products run on the live rows alone, and attention on their grid of lanes.

        Gives the likeliest tokens' log-probabilities and ids, the log-probabilities of the tokens
        asked about, and each layer's new keys and values, as [rows, inner width].
        """
        hidden = self.graph.input("words", np.float32, 2)  # [rows, width]
        self.graph.input("grid", np.int64, 2)  # [tasks, lanes]: each lane's row
        self.graph.input("places", np.int64, 1)  # [rows]: each row's place in the flattened grid
        padding = self.graph.input("padding", np.float32, 4)  # [tasks, 1, 1, source tokens]
        buckets = self.graph.input("buckets", np.int64, 3)  # [tasks, lanes, 1 + slots]
        table = np.pad(self._positions("decoder"), [(0, 0), (0, 1)], constant_values=MASKED)
        bias = self.op("Transpose", self.op("Gather", table, buckets, axis=1), perm=[1, 0, 2, 3])
        fresh = []
        for index, block in enumerate(self.blocks):
            past, memory = (
                [self.graph.input(f"{name}_{2 * index + part}", np.float32, 4) for part in (0, 1)]
                for name in ("past", "memory")
            )
            query, *own = self._projected(hidden, f"{block}.0", "SelfAttention", "qkv")
            fresh += own
            context = self._attended_with_own(self._in_lanes(query), past, own, bias)
            hidden = self._residual(hidden, self._in_rows(context), f"{block}.0.SelfAttention.o")
            [query] = self._projected(hidden, f"{block}.1", "EncDecAttention", "q")
            context = self._attended(self._in_lanes(query), memory[0], memory[1], padding)
            hidden = self._residual(hidden, self._in_rows(context), f"{block}.1.EncDecAttention.o")
            hidden = self._feed_forward(hidden, f"{block}.2")
        outputs = self._choices(self._norm(hidden, "decoder.final_layer_norm"), unknown)
        self.graph.save([*outputs, *fresh], path, integers=outputs[1:2])

    def _choices(self, hidden: str, unknown: int | None) -> list[str]:
        head = self.weights[family.head_name(self.weights)] * family.output_scale(self.config)
        barred = np.where(np.arange(len(head)) == unknown, MASKED, np.float32(0))
        log_p = self.op("LogSoftmax", self.graph.int8_product(hidden, head), axis=-1)
        count, asked = (
            self.graph.input("count", np.int64, 1),
            self.graph.input("asked", np.int64, 2),
        )
        best = self.graph.ops("TopK", 2, self.op("Add", log_p, barred), count)
        return [*best, self.op("GatherElements", log_p, asked, axis=1)]

    def _attended(self, query: str, keys: str, values: str, bias: str) -> str:
        """[batch, queries, heads, head width], from three with the heads second."""
        scores = self.op("Add", self.op("FusedMatMul", query, keys, transB=1), bias)
        return self._swapped(self.op("MatMul", self.op("Softmax", scores, axis=-1), values))

    def _attended_with_own(
        self, query: str, past: Sequence[str], own: Sequence[str], bias: str
    ) -> str:
        """The new token is kept apart from the cache, which a join would copy at every step."""
        key, value = map(self._in_lanes, own)
        on_own = self.op("ReduceSum", self.op("Mul", query, key), [-1])
        scores = self.op("Concat", on_own, self.op("FusedMatMul", query, past[0], transB=1), axis=3)
        shares = self.op("Softmax", self.op("Add", scores, bias), axis=-1)
        of_past = self.op("MatMul", self.op("Slice", shares, [1], [2**31], [3]), past[1])
        of_own = self.op("Mul", self.op("Gather", shares, [0], axis=3), value)
        return self._swapped(self.op("Add", of_past, of_own))

    def _feed_forward(self, hidden: str, layer: str) -> str:
        if family.is_gated(self.config):
            gate, inner = self._projected(hidden, layer, "DenseReluDense", ["wi_0", "wi_1"])
            inner = self.op("Mul", self.op("FastGelu", gate), inner)
        else:
            inner = self.op("Relu", *self._projected(hidden, layer, "DenseReluDense", ["wi"]))
        return self._residual(hidden, inner, f"{layer}.DenseReluDense.wo")

    def _projected(self, hidden: str, layer: str, name: str, parts: Sequence[str]) -> list[str]:
        normed = self._norm(hidden, f"{layer}.layer_norm")
        return self._products(normed, [f"{layer}.{name}.{part}" for part in parts])

    def _residual(self, hidden: str, update: str, name: str) -> str:
        return self.op("Add", hidden, *self._products(update, [name]))

    def _products(self, rows: str, names: Sequence[str]) -> list[str]:
        return [self.graph.int8_product(rows, self.weights[f"{name}.weight"]) for name in names]

    def _norm(self, rows: str, name: str) -> str:
        scale, epsilon = self.weights[f"{name}.weight"], family.norm_epsilon(self.config)
        return self.op("SimplifiedLayerNormalization", rows, scale, epsilon=epsilon)

    def _positions(self, side: str) -> np.ndarray:
        """[heads, buckets]"""
        name = f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        return self.weights[name].T

    def _by_head(self, rows: str) -> str:
        return self._swapped(self.op("Reshape", rows, [0, 0, self.heads, -1]))

    def _in_lanes(self, rows: str) -> str:
        return self._by_head(self.op("Gather", rows, "grid"))

    def _in_rows(self, lanes: str) -> str:
        return self.op("Gather", self.op("Flatten", lanes, axis=2), "places")

    def _swapped(self, value: str) -> str:
        return self.op("Transpose", value, perm=[0, 2, 1, 3])
