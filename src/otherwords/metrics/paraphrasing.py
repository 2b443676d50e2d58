"""The set of metrics for a generator of paraphrases."""

from collections.abc import Sequence

from otherwords.errors import MissingExtraError
from otherwords.metrics import rouge
from otherwords.metrics.bleu import measure_bleu, measure_ibleu
from otherwords.metrics.bootstrap import Measure
from otherwords.metrics.copying import measure_copying
from otherwords.metrics.meteor import measure_meteor
from otherwords.metrics.ter import measure_ter
from otherwords.metrics.wordnet import find_wordnet


def measure_paraphrases(
    sources: Sequence[str], outputs: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[dict[str, Measure], list[str]]:
    """The measures by name, and a note on any that cannot be taken."""
    measures = {f"bleu{order}": measure_bleu(outputs, references, order) for order in (2, 4)}
    measures["self_bleu"] = measure_bleu(outputs, [[source] for source in sources], 4)
    measures["ibleu"] = measure_ibleu(measures["bleu4"], measures["self_bleu"])
    measures |= {kind: rouge.measure_rouge(kind, outputs, references) for kind in rouge.KINDS}
    notes = []
    try:
        measures["meteor"] = measure_meteor(outputs, references, find_wordnet())
    except MissingExtraError as error:
        notes.append(f"METEOR is left out. {error}")
    measures["ter"] = measure_ter(outputs, references)
    measures["copy_rate"] = measure_copying(sources, outputs)
    return measures, notes
