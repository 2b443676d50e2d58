"""The baseline: Parrot's design in plain transformers, with stock models."""

import torch
from transformers import AutoModelForSeq2SeqLM, AutoModelForSequenceClassification, AutoTokenizer

from otherwords.text.distance import change, words

GENERATOR = ("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2")
NLI = ("cross-encoder/nli-MiniLM2-L6-H768", "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d")
MIN_ENTAILMENT = 0.9


class UsualRecipe:
    """fp32, one sentence at a time: ten sampled drafts, each distinct one scored singly."""

    def __init__(self, seed: int) -> None:
        torch.manual_seed(seed)
        self.tokenizer = AutoTokenizer.from_pretrained(GENERATOR[0], revision=GENERATOR[1])
        self.generator = AutoModelForSeq2SeqLM.from_pretrained(
            GENERATOR[0], revision=GENERATOR[1], use_safetensors=True
        )
        self.nli_tokenizer = AutoTokenizer.from_pretrained(NLI[0], revision=NLI[1])
        self.nli = AutoModelForSequenceClassification.from_pretrained(
            NLI[0], revision=NLI[1], use_safetensors=True
        )

    @torch.no_grad()
    def paraphrase(self, text: str, n: int) -> list[str]:
        prompt = self.tokenizer(f"paraphrase: {text}", return_tensors="pt")
        sampled = self.generator.generate(
            **prompt,
            do_sample=True,
            top_k=50,
            top_p=0.95,
            num_return_sequences=10,
            max_new_tokens=prompt.input_ids.shape[1] + 4,
        )
        drafts = dict.fromkeys(self.tokenizer.batch_decode(sampled, skip_special_tokens=True))
        passed = [draft for draft in drafts if self._entailment(text, draft) >= MIN_ENTAILMENT]
        reworded = [draft for draft in passed if words(draft) != words(text)]
        return sorted(reworded, key=lambda draft: -change(text, draft))[:n]

    def _entailment(self, source: str, draft: str) -> float:
        logits = self.nli(**self.nli_tokenizer(source, draft, return_tensors="pt")).logits[0]
        return float(logits.softmax(0)[self.nli.config.label2id["entailment"]])
