"""Flags that several commands share."""

from typing import Annotated

from typer import Option

Device = Annotated[str, Option(metavar="auto|cpu|cuda", help="Where the model runs.")]
Threads = Annotated[int | None, Option(metavar="N", help="CPU threads to use.")]
Input = Annotated[
    str | None,
    Option(
        "--input",
        "-i",
        metavar="FILE",
        help="Read plain lines, .jsonl, .csv or .tsv; - is standard input.",
    ),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The input's encoding, if it is not told rightly.")
]
TextColumn = Annotated[
    str | None, Option(metavar="NAME", help="The column or field with the text.")
]
Json = Annotated[bool, Option("--json", help="Print one JSON line for each input row.")]
Change = Annotated[str, Option(metavar="words|order|any", help="What may change.")]
Keep = Annotated[
    list[str] | None, Option(metavar="TEXT", help="Keep this exactly. May be repeated.")
]
MinMeaning = Annotated[
    float | None, Option(metavar="P", help="The judge's pass mark, 0 to 1, if not the model's.")
]
Seed = Annotated[
    int | None, Option(metavar="N", help="Pick among good drafts by chance, not by rank.")
]
Generator = Annotated[str, Option(metavar="NAME", help="A bundled name, a folder or a hub name.")]
OtherJudge = Annotated[
    str | None, Option(metavar="NAME", help="A judge other than the model's own.")
]
SecondPass = Annotated[
    bool, Option("--second-pass", help="Revise the drafts of a sentence that has too few.")
]
OtherReviser = Annotated[
    str | None, Option(metavar="NAME", help="Run the second pass with this model.")
]
Vectors = Annotated[
    str | None, Option(metavar="FILE", help="GloVe or word2vec vectors, in place of fitted ones.")
]
Overwrite = Annotated[bool, Option("--overwrite", help="Let the output replace the input.")]
