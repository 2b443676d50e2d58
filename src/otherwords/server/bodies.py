"""The shapes of requests and answers. Their values are checked by the library."""

from typing import Annotated, Any

from pydantic import Base64Bytes, BaseModel, ConfigDict, Field, model_validator

from otherwords.augment.summary import Summary
from otherwords.errors import InputError
from otherwords.pipeline.options import MAX_N, Options, as_text
from otherwords.pipeline.results import Result
from otherwords.text.moves import Change
from otherwords.text.spans import Span, Text


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class SpanBody(Body):
    start: int = Field(description="In code points, from 0.")
    end: int
    label: str = ""


class TextBody(Body):
    """A text whose spans must come back exactly. A bare string will do for one with none."""

    text: str
    spans: list[SpanBody] = []

    @model_validator(mode="before")
    @classmethod
    def _from_a_string(cls, given: Any) -> Any:
        if not isinstance(given, str | dict):
            raise ValueError('give a string, or {"text": "...", "spans": [...]}')
        return {"text": given} if isinstance(given, str) else given

    def checked(self, where: str) -> Text:
        try:
            text = Text(self.text, [Span(span.start, span.end, span.label) for span in self.spans])
        except InputError as error:
            raise InputError(f"{where}: {error}") from None
        as_text("".join(span.label for span in self.spans), f"A label in {where}")
        return as_text(text, where)


class Asking(Body):
    n: int = Field(3, description=f"Paraphrases wanted, 1 to {MAX_N}.")
    change: Change = "any"
    keep: list[str] = Field([], description="Keep these exactly.")
    min_meaning: float | None = Field(None, description="The judge's pass mark, 0 to 1.")
    seed: int | None = Field(None, description="Pick among good drafts by chance, not by rank.")

    def options(self, explain: bool = False) -> Options:
        return Options(self.n, self.change, self.keep, self.min_meaning, self.seed, explain)


class ParaphraseBody(Asking):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"texts": ["How do I reset my password?"], "n": 3}]}
    )

    texts: list[TextBody]
    explain: bool = Field(False, description="List each draft, and what became of it.")


class Paraphrased(BaseModel):
    results: list[Result]


class Pair(Body):
    """`[source, target]` will do too."""

    source: str
    target: str

    @model_validator(mode="before")
    @classmethod
    def _from_a_list(cls, given: Any) -> Any:
        if isinstance(given, list) and len(given) == 2:
            return {"source": given[0], "target": given[1]}
        if not isinstance(given, dict):
            raise ValueError('give {"source": "...", "target": "..."}, or a list of the two')
        return given


class JudgeBody(Body):
    pairs: list[Pair]


class JudgedPair(BaseModel):
    source: str
    target: str
    meaning: float


class Judged(BaseModel):
    results: list[JudgedPair]


class SentencesBody(Body):
    text: str


class Sentences(BaseModel):
    """The text is `gaps[0] + sentences[0] + gaps[1] + ... + gaps[-1]`."""

    sentences: list[str]
    gaps: list[str]


class Upload(Body):
    name: str = Field(description="The file's name, which tells its format.")
    content: Annotated[Base64Bytes, Field(strict=False)]
    text_column: str | None = None
    label_column: str | None = None
    encoding: str | None = None


class ProposeBody(Asking):
    file: Upload


class Addition(Body):
    example: int = Field(ge=0, description="Its source's place among the examples, from 0.")
    wording: TextBody = Field(description="Its spans are the source's slots, in their order.")


class Proposal(BaseModel):
    intent: str | None
    source: TextBody
    additions: list[Addition]


class Proposals(BaseModel):
    summary: Summary
    sources: list[Proposal]
    notes: list[str]


class WriteBody(Body):
    file: Upload
    additions: list[Addition]


class Health(BaseModel):
    status: str
    version: str
    waiting: int = Field(description="Texts and pairs in the queue.")


class Refusal(BaseModel):
    detail: str
