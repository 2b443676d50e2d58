"""The labelled rows that a recipe for trees reads or generates."""

from otherwords.errors import InputError
from otherwords.formats.labelled import Labelled, labelled_pairs, read_labelled
from otherwords.formats.pairs.skipping import Skipped
from otherwords.learn.data import load_records, sampled
from otherwords.learn.expressions import expressions
from otherwords.learn.recipe.data import Data, DataFile
from otherwords.learn.recipe.trees import GENERATED, OF_PAIRS, TreeObjective
from otherwords.text.listops import listops_tokens

Files = list[tuple[DataFile, list[Labelled]]]

_PAPERS_LONGEST = 130


def load_labelled(data: Data, settings: TreeObjective, seed: int) -> tuple[Files, Files]:
    """Those of `data.train` and of `data.dev`. Generated rows repeat none of any other file."""
    train, dev = (
        {file: _read(file, phrases, seed) for file in files if file.path not in GENERATED}
        for files, phrases in ((data.train, settings.phrases), (data.dev, False))
    )
    made = _generated(data, settings, seed, [*train.values(), *dev.values()])
    train = {file: _short(file, rows, settings.max_tokens) for file, rows in train.items()}

    def listed(files: list[DataFile], read: dict[DataFile, list[Labelled]]) -> Files:
        return [(f, read[f] if f in read else sampled(made[f.path], f, seed)) for f in files]

    return listed(data.train, train), listed(data.dev, dev)


def _read(file: DataFile, phrases: bool, seed: int) -> list[Labelled]:
    if any(getattr(file, key) for key in OF_PAIRS):
        return labelled_pairs(load_records(file, seed))
    return sampled(read_labelled(file.path, file.encoding, phrases), file, seed)


def _short(file: DataFile, rows: list[Labelled], longest: int | None) -> list[Labelled]:
    skipped, kept = Skipped(), []
    for row in rows:
        if longest and any(len(text.split()) > longest for text in row.texts):
            skipped.add(f"of over {longest} tokens", row.where)
        else:
            kept.append(row)
    skipped.warn(file.path)
    if not kept:
        raise InputError(
            f"{file.path} has no row that is short enough. Raise objective.max_tokens."
        )
    return kept


def _generated(
    data: Data, settings: TreeObjective, seed: int, read: list[list[Labelled]]
) -> dict[str, list[Labelled]]:
    wanted, listops = {file.path for file in data.train + data.dev} & {*GENERATED}, settings.listops
    if not wanted:
        return {}
    others = [*read, *map(read_labelled, listops.exclude)]
    taken = {" ".join(listops_tokens(row.texts[0])) for rows in others for row in rows}
    train, dev = GENERATED
    made = {}
    if dev in wanted:  # the same for every seed, so that their curves can be compared
        made[dev] = expressions(listops.dev, dev, listops.max_dev_tokens, exclude=taken)
        taken |= {row.texts[0] for row in made[dev]}
    if train in wanted:
        longest = settings.max_tokens or _PAPERS_LONGEST
        made[train] = expressions(listops.train, f"{train}/{seed}", longest, exclude=taken)
    return made
