"""How wide a whole model's beam may be."""

from otherwords.errors import InputError

MAX_BEAMS = 64


def check_beams(beams: int) -> None:
    if not (type(beams) is int and 1 <= beams <= MAX_BEAMS):
        raise InputError(f"beams must be a whole number from 1 to {MAX_BEAMS}, not {beams!r}.")
