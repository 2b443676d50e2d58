"""How a recipe's batches are chosen."""

from typing import Literal

from otherwords.learn.recipe.section import Count, Section


class ShuffleSampler(Section):
    kind: Literal["shuffle"] = "shuffle"
    batch_size: Count = 8
