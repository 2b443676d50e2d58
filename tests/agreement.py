"""The same model's numbers from the int8 engine and from torch."""

import torch

from otherwords import Judge, Paraphraser
from otherwords.learn.evaluators.pretrained import PretrainedJudge
from otherwords.learn.generators.interface import Output
from otherwords.learn.generators.pretrained import PretrainedGenerator
from otherwords.learn.recipe.models import GeneratorModel, JudgeModel


class NoJudge(Judge):
    def __init__(self):
        pass

    def load(self):
        return None


@torch.no_grad()
def generator_log_probabilities(model, requests, device="cpu"):
    engine, _ = Paraphraser(model, judge=NoJudge(), device=device).load()
    reference = PretrainedGenerator(
        GeneratorModel(kind="pretrained-generator", start_from=str(model))
    ).eval()
    scored = reference.log_probabilities(
        [source for source, _, _ in requests], [[Output(*request[1:])] for request in requests]
    )
    return list(map(sum, engine.log_probabilities(requests))), scored.log_probability.tolist()


@torch.no_grad()
def judge_probabilities(model, pairs):
    reference = PretrainedJudge(JudgeModel(kind="pretrained-judge", start_from=str(model))).eval()
    return Judge(model).score(pairs), reference.logits(pairs).sigmoid().tolist()
