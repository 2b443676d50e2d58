"""Rebuild the word list from SCOWL, as packaged in Debian's `wamerican` and `wbritish`."""

import gzip
from pathlib import Path

LISTS = [Path("/usr/share/dict/american-english"), Path("/usr/share/dict/british-english")]
OUTPUT = Path(__file__).parents[1] / "src/otherwords/text/lexicon.txt.gz"

if __name__ == "__main__":
    words = {word for path in LISTS for word in path.read_text(encoding="utf-8").split()}
    listed = sorted(word for word in words if not word.endswith("'s"))
    OUTPUT.write_bytes(gzip.compress("\n".join(listed).encode(), mtime=0))
