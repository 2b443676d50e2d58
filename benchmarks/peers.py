"""Print the docs' table of what nlpaug and otherwords return for the same inputs."""

from benchmarks import nlpaug_baseline
from otherwords import Paraphraser

TEXTS = (
    "How do I reset my password?",
    "Why was I charged $1,250.50 for order ZK-4471?",
    "We could not send the invoice to {email} because the address is invalid.",
)
N = 2

if __name__ == "__main__":
    results = Paraphraser().paraphrase_many(TEXTS, N)
    ours = [[paraphrase.text for paraphrase in result.paraphrases] for result in results]
    theirs = nlpaug_baseline.augment("distilbert-substitute", TEXTS, N, seed=0)
    print("| Input | nlpaug | otherwords |\n|---|---|---|")
    for text, *outputs in zip(TEXTS, theirs, ours, strict=True):
        cells = ["<br>".join(f"`{own}`" for own in texts) for texts in ([text], *outputs)]
        print(f"| {' | '.join(cells)} |")
