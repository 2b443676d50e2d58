"""A toy language, and randomly initialised models small enough to learn it in seconds."""

import itertools
import json
import random

import tomli_w
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors

VERBS = {"open": "unlock", "close": "shut", "find": "locate", "fix": "repair"}
THINGS = ["door", "gate", "box", "window", "safe"]
TIMES = ["today", "tomorrow", "tonight"]
SPECIAL = ["<pad>", "</s>", "<unk>", "<s>", *(f"<extra_id_{n}>" for n in (10, 20, 30, 40))]
WORDS = [*VERBS, *VERBS.values(), *THINGS, *TIMES, "the", "never", "paraphrase", ":"]
NLI_LABELS = {0: "contradiction", 1: "entailment", 2: "neutral"}


def sets():
    """(train, held out)"""
    rows = [
        {
            "source": f"{verb} the {thing} {time}",
            "words": f"{VERBS[verb]} the {thing} {time}",
            "order": f"{time} {verb} the {thing}",
        }
        for verb, thing, time in itertools.product(VERBS, THINGS, TIMES)
    ]
    random.Random(0).shuffle(rows)
    return rows[8:], rows[:8]


def labelled(rows):
    """A pair is a paraphrase unless it says never."""
    return [
        {"source": row["source"], "target": target, "label": int("never" not in target)}
        for row in rows
        for move in ("words", "order")
        for target in (row[move], row[move].replace("the", "never"))
    ]


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


class Workshop:
    def __init__(self, folder):
        self.folder = folder

    def base(self, kind):
        import torch

        folder = self.folder / f"base-{kind}"
        if not folder.exists():
            torch.manual_seed(0)
            _network(kind).save_pretrained(folder)
            _tokenizer(kind).save(str(folder / "tokenizer.json"))
        return str(folder)

    def generator_recipe(self, kind="flan"):
        model = {"kind": "pretrained-generator", "base": self.base(kind)}
        return self._recipe(kind, model, "likelihood", sets(), epochs=45, learning_rate=6e-3)

    def judge_recipe(self, kind):
        model = {"kind": "pretrained-judge", "base": self.base(kind)}
        return self._recipe(kind, model, "matching", map(labelled, sets()), epochs=6)

    def train(self, recipe, name, *overrides):
        from otherwords.learn.run import train

        return train(recipe, self.folder / name, set=overrides, device="cpu").folder

    def _recipe(self, name, model, objective, splits, **training):
        data = {
            split: write_jsonl(self.folder / f"{name}-{split}.jsonl", rows)
            for split, rows in zip(("train", "dev"), splits, strict=True)
        }
        training = {"learning_rate": 3e-3, "evaluate_every": 10_000, **training}
        fields = {"data": data, "model": model, "objective": {"kind": objective}}
        path = self.folder / f"{name}.toml"
        path.write_text(tomli_w.dumps({**fields, "training": training}))
        return path


def _tokenizer(kind):
    vocabulary = {token: index for index, token in enumerate(SPECIAL + WORDS)}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token="<unk>"))
    tokenizer.add_special_tokens(SPECIAL)
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.post_processor = processors.TemplateProcessing(
        single="$A </s>", pair="<s> $A </s> $B </s>", special_tokens=[("</s>", 1), ("<s>", 3)]
    )
    return tokenizer


def _network(kind):
    import torch
    import transformers

    size = len(SPECIAL + WORDS) + 2  # real embeddings are padded past the tokenizer too
    if kind in ("flan", "t5"):
        config = transformers.T5Config(
            vocab_size=size,
            d_model=64,
            d_kv=16,
            d_ff=64,
            num_layers=2,
            num_heads=4,
            decoder_start_token_id=0,
            feed_forward_proj="gated-gelu" if kind == "flan" else "relu",
            tie_word_embeddings=kind == "t5",
        )
        network = transformers.T5ForConditionalGeneration(config)
        for name, weight in network.named_parameters():
            if name.endswith((".o.weight", ".wo.weight")):
                weight.data /= 4  # so few dimensions make int8 noise loud; keep the layers gentle
        if kind == "flan":
            network.lm_head.weight = torch.nn.Parameter(torch.randn(size, 64) / 5)
        return network
    shape = {
        "vocab_size": size,
        "hidden_size": 32,
        "intermediate_size": 64,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "pad_token_id": 0,
        "initializer_range": 0.2,
        "id2label": NLI_LABELS,
    }
    if kind == "roberta":
        config = transformers.RobertaConfig(**shape, max_position_embeddings=514, type_vocab_size=1)
        return transformers.RobertaForSequenceClassification(config)
    config = transformers.DebertaV2Config(
        **shape,
        pooler_hidden_size=32,
        relative_attention=True,
        position_buckets=16,  # few, so that short pairs reach the logarithmic buckets
        position_biased_input=False,
        share_att_key=True,
        norm_rel_ebd="layer_norm",
        pos_att_type=["p2c", "c2p"],
    )
    return transformers.DebertaV2ForSequenceClassification(config)


def tiny(kind, **more):
    """Overrides that shrink a bundled recipe's recurrent model."""
    sizes = {"embedding": 16, "hidden": 32, "encoder_hidden": 16, "max_tokens": 8, **more}
    return [f"model.kind={kind}", *(f"model.{key}={value}" for key, value in sizes.items())]


def logged(folder):
    rows = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
    return [{key: value for key, value in row.items() if key != "seconds"} for row in rows]
