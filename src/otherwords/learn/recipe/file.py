"""Recipes as files, bundled or the user's own."""

from collections.abc import Sequence
from pathlib import Path

import tomli_w

from otherwords.learn.recipe import Recipe
from otherwords.learn.recipe.toml import read_settings

BUNDLED = Path(__file__).parents[2] / "recipes"


def load_recipe(name: str | Path, overrides: Sequence[str] = ()) -> Recipe:
    """Read a recipe file or a bundled recipe, then apply `key=value` overrides."""
    return read_settings(Recipe, name, BUNDLED, "recipe", overrides)


def recipe_text(recipe: Recipe) -> str:
    """The recipe as TOML, with every default filled in."""
    return tomli_w.dumps(recipe.model_dump(exclude_none=True))
