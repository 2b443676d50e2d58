"""Building an int8 ONNX model from a DeBERTa-v3 or RoBERTa classifier, with numpy alone."""

from pathlib import Path
from typing import Any

import numpy as np

from otherwords.engine.graph import Graph
from otherwords.engine.nli import GRAPH_FILE, is_deberta
from otherwords.engine.sessions import save_embeddings
from otherwords.engine.weights import MergedWeights


def build_cross_encoder(config: dict[str, Any], weights: MergedWeights, folder: Path) -> None:
    builder = _Builder(config, weights)
    save_embeddings(weights[f"{builder.root}.embeddings.word_embeddings.weight"], folder)
    builder.graph.save([builder.logits()], folder / GRAPH_FILE)


class _Builder:
    def __init__(self, config: dict[str, Any], weights: MergedWeights) -> None:
        self.config, self.weights, self.graph = config, weights, Graph()
        self.op = self.graph.op
        self.is_deberta = is_deberta(config)
        self.root = "deberta" if self.is_deberta else "roberta"
        self.heads = config["num_attention_heads"]
        self.lookups: dict[str, str] = {}

    def logits(self) -> str:
        """[pairs, classes]"""
        hidden = self._embedded(self.graph.input("words", np.float32, 3))  # [pairs, tokens, width]
        self.graph.input("padding", np.float32, 4)  # [pairs, 1, 1, tokens], added to the scores
        self.graph.input("positions", np.int64, 1)  # the rows of the position table in use
        if self.is_deberta:
            batch = self.op("Concat", self.op("Shape", hidden, end=1), [self.heads, 1], axis=0)
            for name in ("by_query", "by_key"):  # [tokens * tokens], for each pair and head
                self.lookups[name] = self.op("Expand", self.graph.input(name, np.int64, 1), batch)
        layers = self.config["num_hidden_layers"]
        for index in range(layers):
            layer = f"{self.root}.encoder.layer.{index}"
            context = self._attention(hidden, f"{layer}.attention.self")
            if index == layers - 1:  # only the first token is classified
                context, hidden = (self.op("Gather", x, [0], axis=1) for x in (context, hidden))
            hidden = self._residual(hidden, context, f"{layer}.attention.output")
            inner = self._linear(hidden, f"{layer}.intermediate.dense", add="BiasGelu")
            hidden = self._residual(hidden, inner, f"{layer}.output")
        first = self.op("Gather", hidden, 0, axis=1)
        if self.is_deberta:
            pooled = self._linear(first, "pooler.dense", add="BiasGelu", exact=True)
            return self._linear(pooled, "classifier", exact=True)
        pooled = self.op("Tanh", self._linear(first, "classifier.dense", exact=True))
        return self._linear(pooled, "classifier.out_proj", exact=True)

    def _embedded(self, words: str) -> str:
        name = f"{self.root}.embeddings"
        if not self.is_deberta:
            table = self.weights[f"{name}.position_embeddings.weight"]
            table = table + self.weights[f"{name}.token_type_embeddings.weight"][0]
            words = self.op("Add", words, self.op("Gather", table, "positions"))
        return self._norm(words, f"{name}.LayerNorm")

    def _attention(self, hidden: str, name: str) -> str:
        def by_head(part: str, order: list[int]) -> str:
            projected = self._linear(hidden, f"{name}.{part}{'_proj' * self.is_deberta}")
            split = self.op("Reshape", projected, [0, 0, self.heads, -1])
            return self.op("Transpose", split, perm=order)

        # Each is [pairs, heads, tokens, head width].
        query, key, value = (by_head(part, [0, 2, 1, 3]) for part in ("query", "key", "value"))
        scores = self.op("MatMul", query, self.op("Transpose", key, perm=[0, 1, 3, 2]))
        terms = [scores]
        if self.is_deberta:  # content to position, and position to content
            by_query = self._against_positions(query, f"{name}.key_proj", "by_query")
            by_key = self._against_positions(key, f"{name}.query_proj", "by_key")
            terms += [self.op("Reshape", x, self.op("Shape", scores)) for x in (by_query, by_key)]
        scale = np.float32((len(terms) * self.config["hidden_size"] / self.heads) ** -0.5)
        scores = self.op("Add", self.op("Mul", self.op("Sum", *terms), scale), "padding")
        context = self.op("MatMul", self.op("Softmax", scores, axis=-1), value)
        return self.op("Reshape", self.op("Transpose", context, perm=[0, 2, 1, 3]), [0, 0, -1])

    def _against_positions(self, content: str, projection: str, lookup: str) -> str:
        """[pairs, heads, tokens * tokens]. The positions' projection is fixed, so it is stored."""
        name = f"{self.root}.encoder"
        table = self.weights[f"{name}.rel_embeddings.weight"]
        table = table - table.mean(axis=1, keepdims=True)
        table /= np.sqrt(table.var(axis=1, keepdims=True) + self.config["layer_norm_eps"])
        table *= self.weights[f"{name}.LayerNorm.weight"]
        table += self.weights[f"{name}.LayerNorm.bias"]
        table = table @ self.weights[f"{projection}.weight"].T + self.weights[f"{projection}.bias"]
        used = self.op("Gather", table.reshape(len(table), self.heads, -1), "positions")
        scores = self.op("MatMul", content, self.op("Transpose", used, perm=[1, 2, 0]))
        flat = self.op("Reshape", scores, [0, 0, -1])
        return self.op("GatherElements", flat, self.lookups[lookup], axis=2)

    def _residual(self, hidden: str, update: str, name: str) -> str:
        summed = self.op("Add", self._linear(update, f"{name}.dense"), hidden)
        return self._norm(summed, f"{name}.LayerNorm")

    def _linear(self, rows: str, name: str, add: str = "Add", exact: bool = False) -> str:
        weight = self.weights[f"{name}.weight"]
        if exact:
            product = self.op("MatMul", rows, weight.T)
        else:
            product = self.graph.int8_product(rows, weight)
        return self.op(add, product, self.weights[f"{name}.bias"])

    def _norm(self, rows: str, name: str) -> str:
        scale, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        epsilon = float(self.config["layer_norm_eps"])
        return self.op("LayerNormalization", rows, scale, shift, epsilon=epsilon)
