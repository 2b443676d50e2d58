"""Plot usable paraphrases a second against precision, from what `benchmarks.reading` wrote."""

import argparse
import json
from pathlib import Path

from otherwords.files import write_whole
from otherwords.learn.figures import as_png, new_panels


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True, help="a .png file")
    arguments = parser.parse_args()
    results = json.loads(arguments.results.read_bytes())
    figure, panels = new_panels([results["hardware"]], height=3.2, width=4.5)
    [panel] = panels.values()
    for row in results["rows"]:
        if row["data"] == "speed":
            own = row["metrics"]
            usable, rate = own["usable"], own["usable_per_second"]
            interval = [[usable - own["usable_low"]], [own["usable_high"] - usable]]
            panel.errorbar(usable, rate, xerr=interval, fmt="o", capsize=3)
            label = f"{row['variant']}: {rate:.3g}"
            panel.annotate(label, (usable, rate), (0, 7), textcoords="offset points", ha="center")
    panel.set(xlim=(0, 100), ylim=(0, 1.15 * panel.get_ylim()[1]))
    panel.set(xlabel="Precision: usable, % (95% interval)", ylabel="Usable paraphrases a second")
    write_whole(arguments.output, as_png(figure))


if __name__ == "__main__":
    main()
