"""The second pass's model."""

from pathlib import Path

from otherwords.engine.cache import built_model
from otherwords.engine.generator import Int8Generator
from otherwords.engine.hardware import Hardware
from otherwords.engine.runtimes import choose_device
from otherwords.errors import ModelError
from otherwords.pipeline.interfaces import Drafter
from otherwords.pipeline.model import LazyModel
from otherwords.pipeline.protect import check_stand_ins
from otherwords.text.revisions import ALLOWED, REVISIONS


class Reviser:
    def __init__(self, model: str | Path, hardware: Hardware) -> None:
        self._model = LazyModel[Drafter](model, "generator")
        drafting = self._model.manifest.drafting
        if not (drafting and drafting.revises):
            raise ModelError(f"{model} is no reviser. Train one with `otherwords train reviser`.")
        check_stand_ins(model, drafting)
        self._drafting, self._hardware = drafting, hardware

    @property
    def folder(self) -> Path:
        return self._model.folder

    def revisions(self, change: str) -> list[str]:
        known = [name for name in ALLOWED[change] if REVISIONS[name] in self._drafting.moves]
        if not known:
            raise ModelError(
                f"The reviser {self.folder} was not trained to change {change}. "
                "Use the change any, or train it on such pairs."
            )
        return known

    def load(self) -> Drafter:
        """Only when a sentence is short, so that the rest never pay for a second generator."""
        return self._model.engine(self._new_engine)

    def _new_engine(self) -> Drafter:
        built = built_model(self.folder, self._model.manifest, choose_device(self._hardware))
        return Int8Generator(built, self._drafting, self._hardware)
