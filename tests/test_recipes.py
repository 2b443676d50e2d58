import json
from pathlib import Path

import pytest

from otherwords import RecipeError
from otherwords.engine.hub import BUNDLED as MODELS
from otherwords.learn.recipe.file import BUNDLED, load_recipe, recipe_text

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("path", sorted(BUNDLED.glob("*-[0-9].toml")), ids=lambda path: path.stem)
def test_a_shipped_recipe_uses_only_committed_data(path):
    data = load_recipe(path.stem).data
    for file in data.train + data.dev:
        assert file.path.startswith("data/written/")
        assert (ROOT / file.path).is_file()


@pytest.mark.parametrize("model", ["paraphraser", "fast", "fast-judge", "judge", "reviser"])
def test_a_shipped_model_was_made_by_its_last_recipe(model):
    last = max(BUNDLED.glob(f"{model}-[0-9].toml"))
    assert load_recipe(MODELS / model / "recipe.toml") == load_recipe(last)


@pytest.mark.parametrize("model", ["paraphraser", "fast"])
def test_the_shipped_pass_mark_is_stated_not_inherited(model):
    stated = load_recipe(MODELS / model / "recipe.toml").model.min_meaning
    assert (
        json.loads((MODELS / model / "otherwords.json").read_bytes())["drafting"]["min_meaning"]
        == stated
    )
    assert f"| Pass mark | {stated} " in (MODELS / model / "README.md").read_text("utf-8")


def test_overrides_are_typed_and_survive_a_round_trip(tmp_path):
    recipe = load_recipe("generator", ["data.train=my pairs.csv", "training.epochs=2", "seed=7"])
    assert (recipe.data.train[0].path, recipe.training.epochs, recipe.seed) == (
        "my pairs.csv",
        2,
        7,
    )
    (tmp_path / "again.toml").write_text(recipe_text(recipe), encoding="utf-8-sig")
    assert load_recipe(tmp_path / "again.toml") == recipe


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("training.learning_rat=1", "`training.learning_rat` is not a key. .* `learning_rate`"),
        ("model.rnak=1", "`model.rnak` is not a key. Did you mean `rank`"),
        ("trainig.epochs=1", "Did you mean `training`"),
        ("training.epochs=many", r"`training.epochs` \(it is 'many'\)"),
        ("sampler.batch_size=0", "`sampler.batch_size`"),
        ("model.kind=lstm", "pretrained-generator"),
        ("objective={kind='matching'}", "needs objective.kind = 'likelihood'"),
        ("model.rank=4", "brings its own"),
        ("format=2", "`format`"),
        ("format.x=1", "not a section"),
        ("epochs", "key=value"),
    ],
)
def test_a_mistake_gets_one_clear_message(override, message):
    with pytest.raises(RecipeError, match=message):
        load_recipe("generator", ["data.train=a.csv", override])


def test_missing_things_are_named(tmp_path):
    with pytest.raises(RecipeError, match=r"--set data\.train="):
        load_recipe("judge")
    with pytest.raises(RecipeError, match=r"one of: .*generator"):
        load_recipe("absent")
    (tmp_path / "bad.toml").write_text("[data\n")
    with pytest.raises(RecipeError, match="not valid TOML"):
        load_recipe(tmp_path / "bad.toml")
