"""What a second pass can be asked to do to a draft, and how it is shown one."""

# Each revision, and the move whose token asks for it. A reviser's moves start from the draft.
REVISIONS = {"mend": "light", "reword": "words", "reorder": "order"}
# By the value of `change`.
ALLOWED: dict[str, tuple[str, ...]] = {
    "words": ("mend", "reword"),
    "order": ("mend", "reorder"),
    "any": tuple(REVISIONS),
}


def with_source(draft: str, source: str) -> str:
    """The draft leads, so that a paraphraser with no further training would reword it."""
    return f"{draft} Original: {source}"
