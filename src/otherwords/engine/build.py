"""The build process: `python -m otherwords.engine.build MODEL BASE OUTPUT DEVICE`.

A process of its own gives its memory back, and keeps the converters out of the user's process.
"""

import shutil
import sys
from pathlib import Path

from otherwords.engine.adapter import damaged_adapter, read_adapter
from otherwords.engine.cross_encoder import build_cross_encoder
from otherwords.engine.hub import CONFIG_FILE, read_config
from otherwords.engine.manifest import Manifest
from otherwords.engine.nli import entailment_index
from otherwords.engine.t5.cpu_build import build_for_cpu
from otherwords.engine.t5.cuda_build import build_for_cuda
from otherwords.engine.t5.family import check_is_t5
from otherwords.engine.tokens import TOKENIZER_FILE
from otherwords.engine.weights import MergedWeights
from otherwords.errors import OtherwordsError


def build(model: Path, base: Path, output: Path, device: str) -> None:
    manifest, config = Manifest.read(model), read_config(base)
    weights = MergedWeights(base, read_adapter(model), manifest.lora_alpha / manifest.lora_rank)
    for file in (CONFIG_FILE, TOKENIZER_FILE):
        shutil.copyfile(base / file, output / file)
    if manifest.role == "generator":
        check_is_t5(config, manifest.adapted_base().name)
        (build_for_cuda if device == "cuda" else build_for_cpu)(config, weights, output)
    else:
        entailment_index(config, manifest.adapted_base().name)
        build_cross_encoder(config, weights, output)
    if not weights.all_merged:
        raise damaged_adapter(model, f"it does not fit {manifest.adapted_base().name}")


if __name__ == "__main__":
    sys.modules["torch"] = None  # type: ignore[assignment]  # ctranslate2.specs would load it
    try:
        model, base, output = map(Path, sys.argv[1:4])
        build(model, base, output, sys.argv[4])
    except OtherwordsError as error:
        print(error)
        sys.exit(1)
