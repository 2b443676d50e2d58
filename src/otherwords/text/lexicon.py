"""Which words are ordinary English, and which are names."""

import gzip
from functools import cache
from importlib.resources import files

import regex

FUNCTION_WORDS = frozenset(
    """a an the this that these those my your his her its our their i you he she it we they me him
    us them is are was were be been am do does did have has had can could may might must shall
    should will would what when where which who whom whose why how and or but if so as at by for
    from in into of on to with not no yes there here please""".split()
)
# Chat spellings and recent words that the list lacks, or has only as names.
_INFORMAL = frozenset(
    """ok okay tv id pls plz thx ty u ur r im ive dont doesnt didnt isnt arent wasnt hasnt havent
    couldnt wouldnt shouldnt whats thats hows wheres youre theres idk asap btw info ya yo nah yep
    yup lemme gimme wanna gotta kinda cya wifi internet signup login logout""".split()
)
_CLITIC = regex.compile(r"['’](?:s|d|ll|ve|re|m)$")


@cache
def _entries() -> frozenset[str]:
    packed = files(__package__).joinpath("lexicon.txt.gz").read_bytes()
    return frozenset(gzip.decompress(packed).decode().split()) | _INFORMAL


def without_clitic(word: str) -> str:
    """`O'Neill` for `O'Neill's`."""
    return str(_CLITIC.sub("", word))


def is_common(word: str) -> bool:
    """Whether English has this word, in any case, as something other than a name."""
    return without_clitic(word.lower()).replace("’", "'") in _entries()


def is_listed_name(word: str) -> bool:
    """Whether English has this word, in any case, as a name or an acronym."""
    stem = without_clitic(word)
    return stem.capitalize() in _entries() or stem.upper() in _entries()


def is_known(word: str) -> bool:
    return is_common(word) or is_listed_name(word)
