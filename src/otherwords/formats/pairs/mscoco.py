"""MSCOCO's caption files. The captions of one image are a set."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from otherwords.errors import InputError
from otherwords.formats.datasets.json_shapes import as_text, objects_in
from otherwords.formats.pairs.skipping import Skipped
from otherwords.formats.row import Row


def is_mscoco(document: Any) -> bool:
    match document:
        case {"annotations": [{"image_id": _}, *_]}:
            return True
    return False


def mscoco_rows(document: dict[str, Any], name: str, skipped: Skipped) -> Iterator[Row]:
    captions: dict[str, list[str]] = defaultdict(list)
    for annotation, where in objects_in(document["annotations"], f"{name}, annotations"):
        if not annotation.keys() >= {"image_id", "caption"}:
            raise InputError(
                f"{where}: expected an 'image_id' and a 'caption'. "
                "Give one of MSCOCO's captions_*.json files."
            )
        # Some captions hold line breaks and runs of spaces.
        if caption := " ".join(as_text(annotation["caption"], f"{where}.caption").split()):
            captions[str(annotation["image_id"])].append(caption)
        else:
            skipped.add("with an empty caption", where)
    for image, texts in captions.items():
        if len(texts) > 1:
            yield Row({"texts": texts}, f"{name}, image {image}")
        else:
            skipped.add("with an image's only caption", f"{name}, image {image}")
