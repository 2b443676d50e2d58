"""A Dialogflow training phrase: a list of chunks, some of them annotated."""

import uuid
from dataclasses import dataclass
from typing import Any

from otherwords.formats.datasets.interface import Slot, Utterance
from otherwords.formats.datasets.json_shapes import as_text, objects_in

# Changing this would make earlier additions look like originals.
_ID_NAMESPACE = uuid.uuid5(uuid.NAMESPACE_OID, "otherwords")


def addition_id(intent: str, text: str) -> str:
    return str(uuid.uuid5(_ID_NAMESPACE, f"{intent}\n{text}"))


@dataclass(frozen=True)
class Phrase:
    fields: dict[str, Any]
    utterance: Utterance
    slot_chunks: tuple[dict[str, Any], ...]  # one for each slot
    plain_chunk: dict[str, Any]

    @classmethod
    def read(cls, fields: dict[str, Any], where: str) -> "Phrase":
        text, slots, slot_chunks, plain_chunks = "", [], [], []
        for chunk, place in objects_in(fields.get("data"), f"{where}.data"):
            words = as_text(chunk.get("text"), f"{place}.text")
            meta = as_text(chunk.get("meta") or "", f"{place}.meta")
            alias = as_text(chunk.get("alias") or "", f"{place}.alias")
            if not (meta or alias):
                plain_chunks.append(chunk)
            elif words.strip():  # a hand-made selection often takes in a space
                start = len(text) + len(words) - len(words.lstrip())
                slots.append(Slot(start, start + len(words.strip()), meta or alias, alias or None))
                slot_chunks.append(chunk)
            text += words
        plain = plain_chunks[0] if plain_chunks else {"text": "", "userDefined": False}
        return cls(fields, Utterance(text, tuple(slots)), tuple(slot_chunks), plain)

    def spell(self, new: Utterance, intent: str) -> dict[str, Any]:
        """The fields of a phrase like this one, which says `new`."""
        chunks, done = [], 0
        annotated = zip(new.slots, self.slot_chunks, strict=True)
        for slot, chunk in sorted(annotated, key=lambda pair: pair[0].start):
            chunks.append({**self.plain_chunk, "text": new.text[done : slot.start]})
            chunks.append({**chunk, "text": new.words_of(slot)})
            done = slot.end
        chunks.append({**self.plain_chunk, "text": new.text[done:]})
        fields = {**self.fields, "id": addition_id(intent, new.text)}
        fields["data"] = [chunk for chunk in chunks if chunk["text"]]
        if "count" in fields:  # how many more times the phrase was entered
            fields["count"] = 0
        return fields
