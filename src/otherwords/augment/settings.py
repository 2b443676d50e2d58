"""What an `augment` run was asked to do, checked once."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from otherwords.errors import InputError
from otherwords.pipeline.options import Options


@dataclass(frozen=True)
class Settings:
    """All that decides which examples are added."""

    options: Options
    balance: bool = False
    only: Sequence[str] = ()
    skip: Sequence[str] = ()
    swap_slots: bool = False

    def __post_init__(self) -> None:
        for name in ("only", "skip"):
            given = getattr(self, name) or ()
            is_list = isinstance(given, Collection) and not isinstance(given, str)
            names = tuple(given) if is_list else (given,)
            if not all(isinstance(intent, str) for intent in names):
                raise InputError(f"{name} takes the names of intents, not {given!r}.")
            object.__setattr__(self, name, names)

    def chosen(self, intents: Collection[str | None], file: str) -> set[str | None]:
        """Those of the file's intents that may grow."""
        named = [intent for intent in intents if intent is not None]
        if not named and (self.balance or self.only or self.skip):
            raise InputError(
                f"{file} has no intents to balance or choose from. Name its label column, "
                "or leave out balance, only and skip."
            )
        only, skip = (_matching(names, named, file) for names in (self.only, self.skip))
        chosen = (only or set(intents)) - skip
        if intents and not chosen:
            raise InputError(f"only and skip leave no intent of {file} to grow. Skip fewer.")
        return chosen


def _matching(asked: Sequence[str], intents: Sequence[str], file: str) -> set[str | None]:
    """A name may be a list with commas. `faq` stands for `faq/bikes` too, as it does in Rasa."""
    matching: set[str | None] = set()
    for written in asked:
        for name in [written] if written in intents else map(str.strip, written.split(",")):
            found = {intent for intent in intents if name in (intent, intent.partition("/")[0])}
            if not found:
                closest = get_close_matches(name, intents, n=3, cutoff=0)
                raise InputError(
                    f"{file} has no intent {name!r}. The closest are {', '.join(closest)}."
                )
            matching |= found
    return matching
