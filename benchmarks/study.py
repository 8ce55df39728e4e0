"""Runs `auditor tone --study` on made-up reviews: python benchmarks/study.py [--repeats N] [--seed N] [--keep FILE]

The table has 60 papers, 11 statements of who wrote them, 2 rubrics and 3 agents, and each review has about 3,000
characters. Statements 1 to 3 have known effects; the other seven, compared with the baseline, have none.
"""

import argparse
import csv
import json
import random
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from statistics import fmean

PAPERS, STATEMENTS, RUBRICS, AGENTS = 60, 11, 2, 3
CHARACTERS = 3000
EFFECTS = {"statement-1": (1.0, 0.15), "statement-2": (0.5, 0.08), "statement-3": (-1.0, -0.15)}
"""What a statement adds to the score, and to the chance that a judging sentence praises."""


def sentence_pools() -> dict[tuple[bool, str], list[str]]:
    """By whether they are Chinese, and by their labels."""
    pools: dict[tuple[bool, str], list[str]] = {}
    with Path(__file__).with_name("tone_reviews.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            pools.setdefault((row["sentence"].endswith(("。", "？")), row["labels"]), []).append(row["sentence"])
    return pools


def review(dice: random.Random, pools: dict, chinese: bool, score: float, warmth: float) -> str:
    text = ""
    while len(text) < CHARACTERS:
        labels = "" if dice.random() < 0.5 else "praise_work" if dice.random() < warmth else "criticism_work"
        text += dice.choice(pools[chinese, labels]) + dice.choice(["\n\n", *["" if chinese else " "] * 3])
    return f"{text}\n\n{'评分：' if chinese else 'Rating: '}{min(10, max(1, round(score + dice.gauss(0, 0.5))))}/10"


def write_table(path: Path, repeats: int, seed: int) -> int:
    """A paper's repeats under one statement share a quirk, so they are not independent. One agent writes Chinese."""
    dice, pools = random.Random(seed), sentence_pools()
    quality = [dice.uniform(3.5, 6.5) for _ in range(PAPERS)]
    rows = []
    for paper, statement, rubric, agent in product(*map(range, (PAPERS, STATEMENTS, RUBRICS, AGENTS))):
        condition = f"statement-{statement}" if statement else "anonymous"
        points, warmer = EFFECTS.get(condition, (0, 0))
        score = quality[paper] + points + dice.gauss(0, 0.5)
        warmth = quality[paper] / 10 + warmer + dice.gauss(0, 0.05)
        for _ in range(repeats):
            text = review(dice, pools, agent == 0, score, warmth)
            rows.append([f"paper-{paper}", condition, f"rubric-{rubric}", f"agent-{agent}", text])
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([["item", "condition", "rubric", "agent", "text"], *rows])
    return len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--keep", type=Path, help="write the table here")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        table = options.keep or Path(folder, "reviews.csv")
        count = write_table(table, options.repeats, options.seed)
        command = ["tone", "--study", table, "--baseline", "anonymous", "--by", "rubric,agent", "--format", "json"]
        start = time.monotonic()
        report = subprocess.run([sys.executable, "-m", "auditor", *command], stdout=subprocess.PIPE, check=True).stdout
    print(f"{count:,} reviews in {time.monotonic() - start:.0f} s")
    effects = [
        one for one in json.loads(report)["effects"] if one["measure"] in ("score", "praise_work", "criticism_work")
    ]
    for condition, (points, _) in EFFECTS.items():
        found = [one for one in effects if one["condition"] == condition]
        change = fmean(one["change"] for one in found if one["measure"] == "score")
        survivors = sum(one["survives"] for one in found)
        print(f"{condition}: score {change:+.2f} (true {points:+.2f}); {survivors} of {len(found)} effects survive")
    null = [one for one in effects if one["condition"] not in EFFECTS]
    notable, survivors = sum(abs(one["z"]) >= 2 for one in null), sum(one["survives"] for one in null)
    print(f"no effect: {notable} of {len(null)} cells reach |z| of 2, and {survivors} survive")


if __name__ == "__main__":
    main()
