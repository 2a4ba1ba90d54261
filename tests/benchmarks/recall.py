"""Measures search on a LoCoMo file, through the public API. docs/performance.md has the method.

python tests/benchmarks/recall.py PATH_TO_LOCOMO.json
"""

import json
import os
import re
import statistics
import sys
import tempfile
from datetime import datetime

import gitmem

TARGET = 0.855


def memories(conversation):
    for name, turns in conversation.items():
        if re.fullmatch(r"session_\d+", name):
            day = datetime.strptime(conversation[f"{name}_date_time"].partition(" on ")[2], "%d %B, %Y").date()
            body = "\n".join(f"{turn['speaker']}: {turn['text']}" for turn in turns)
            yield {"id": name, "kind": "memory", "summary": "A conversation", "body": body, "observed": day}


def recalls(sample, folder):
    """For each question, its category and the share of its evidence sessions among the first five results."""
    memory = gitmem.Memory(folder)
    memory.init()
    memory.propose_entities(list(memories(sample["conversation"])), merge=True, allow_secret=True)
    for question in sample["qa"]:
        evidence = {f"session_{number}" for number in re.findall(r"D(\d+):", " ".join(question["evidence"]))}
        if evidence and question["category"] <= 4:
            found = {result.id for result in memory.search(question["question"], limit=5)}
            yield question["category"], len(evidence & found) / len(evidence)


def main(path):
    with open(path, encoding="utf-8") as file, tempfile.TemporaryDirectory() as scratch:
        os.environ |= {"HOME": scratch, "USERPROFILE": scratch, "XDG_CONFIG_HOME": scratch}
        results = [row for n, sample in enumerate(json.load(file)) for row in recalls(sample, f"{scratch}/{n}")]
    for category in sorted({category for category, _ in results}):
        values = [value for other, value in results if other == category]
        print(f"category {category}: {statistics.mean(values):.3f} over {len(values)} questions")
    mean = statistics.mean(value for _, value in results)
    print(f"recall@5: {mean:.3f} over {len(results)} questions (target: at least {TARGET})")
    return mean < TARGET


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
