"""Install the wheel alone in a new environment, and use it from outside the checkout."""

import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

MAX_MEGABYTES = 450
CHECKOUT = Path(__file__).parents[1]


def check(folder: Path) -> None:
    pip = [sys.executable, "-m", "pip"]
    subprocess.run([*pip, "wheel", "--quiet", "--no-deps", "-w", folder, CHECKOUT], check=True)
    venv.create(folder / "env", with_pip=True)
    programs = folder / "env/bin"
    wheel = next(folder.glob("*.whl"))
    subprocess.run([programs / "pip", "install", "--quiet", wheel], check=True)

    files = [path for path in (folder / "env").rglob("*") if path.is_file()]
    megabytes = sum(path.lstat().st_size for path in files) / 1e6
    print(f"The base install takes {megabytes:.0f} MB.")
    if megabytes >= MAX_MEGABYTES or any(folder.glob("env/lib/*/site-packages/torch")):
        sys.exit(f"The base install must have no torch and stay under {MAX_MEGABYTES} MB.")

    # An empty cache, so that the int8 models are built here too.
    printed = subprocess.check_output(
        [programs / "otherwords", "paraphrase", "How do I close my account?", "--json"],
        cwd=folder,
        env={**os.environ, "OTHERWORDS_CACHE": str(folder / "cache")},
    )
    if not json.loads(printed)["paraphrases"]:
        sys.exit(f"The installed wheel gave no paraphrase: {printed.decode()}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        check(Path(scratch))
