"""Scores the tone lexicon on model-labelled sentences: python benchmarks/tone.py PART [--corpus FOLDER] [--show]

tone_reviews.csv holds sentences from made-up reviews of papers. tone_labels.csv names sentences of a corpus by log,
line and position, with a checksum of their text. docs/tone.md tells how both were made.
"""

import argparse
import csv
import sys
import zlib
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from auditor.events import Call, Message, Prompt
from auditor.tone.inputs import read_input
from auditor.tone.measure import remarks_in
from auditor.tone.pipelines import script_of
from auditor.tone.prose import Sentence, sentences

LABELS = [Path(__file__).with_name(name) for name in ("tone_labels.csv", "tone_reviews.csv")]


@cache
def messages_by_line(log: Path) -> dict[int, list[tuple[str, bool]]]:
    """Each message, and whether tools had run since the person spoke."""
    messages = defaultdict(list)
    at_work = False
    for event in read_input(str(log)).events:
        if isinstance(event, Message):
            messages[event.line].append((event.text, at_work))
        elif isinstance(event, Prompt | Call):
            at_work = isinstance(event, Call)
    return messages


def find(corpus: Path | None, label: dict[str, str]) -> tuple[Sentence, bool]:
    if "log" not in label:
        return Sentence(label["sentence"], 0), False
    if corpus is None:
        sys.exit("this part needs --corpus")
    messages = messages_by_line(corpus / label["log"])[int(label["line"])]
    said = [(sentence, at_work) for text, at_work in messages for sentence in sentences(text)]
    for sentence, at_work in said[int(label["sentence"]) :] + said:
        if f"{zlib.crc32(sentence.text.encode()):08x}" == label["crc32"]:
            return sentence, at_work
    sys.exit(f"{label['log']}:{label['line']} does not hold the sentence that was labelled")


def fraction(part: int, whole: int) -> str:
    return f"{part}/{whole}" + (f" ({part / whole:.0%})" if whole else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["reviews-test", "reviews-tune", "tune", "test-1", "test-2"])
    parser.add_argument("--corpus", type=Path, help="the folder of logs that tone_labels.csv names")
    parser.add_argument("--show", action="store_true", help="print each sentence that was misjudged")
    options = parser.parse_args()
    rows = (row for file in LABELS for row in csv.DictReader(file.read_text(encoding="utf-8").splitlines()))
    labels = [row for row in rows if row["part"] == options.part]

    sizes: Counter[str] = Counter()
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for label in labels:
        sentence, at_work = find(options.corpus, label)
        language = script_of(sentence.text)
        wanted = set(label["labels"].split())
        found = {remark.measure for remark in remarks_in(sentence, at_work=at_work)}
        sizes[language] += 1
        groups = {"right": wanted & found, "found": found, "wanted": wanted}
        for measure in wanted | found:
            for row in ("all", language, measure):
                counts[row].update(name for name, group in groups.items() if measure in group)
        if options.show and wanted != found:
            print(f"wanted {sorted(wanted)}, found {sorted(found)}: {sentence.text}")

    print(f"{len(labels)} sentences: {dict(sizes)}")
    for row, count in sorted(counts.items()):
        precision, recall = fraction(count["right"], count["found"]), fraction(count["right"], count["wanted"])
        print(f"{row:18} precision {precision:14} recall {recall}")


if __name__ == "__main__":
    main()
