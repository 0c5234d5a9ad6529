"""Measures any judge against human labels: `python -m benchmarks.local_judge [--judge MODEL]`.

Rows go through `goldlist judge`, so the figures are those of the product. The local judge's weights were
fitted to the other half of the questions.
"""

import argparse
import json
import random
from pathlib import Path

import numpy as np
from sklearn.metrics import cohen_kappa_score, roc_auc_score

from benchmarks.common import GOLDLIST, ROOT, timed, write_rows
from benchmarks.local_judge_data import correctness, faithfulness
from goldlist.judging.metrics import THRESHOLDS
from goldlist.text import words

DRAWS = 300


def judged(rows, metric, options):
    """The judge's score for each row, or None, and the CPU seconds that it took."""
    folder = options.out / metric
    folder.mkdir(parents=True, exist_ok=True)
    file = write_rows(options.out / f"{metric}.jsonl", map(as_input, rows))
    command = [*GOLDLIST, "judge", file, "--out", folder, "--judge", options.judge, "--metrics", metric]
    if options.max_usd is not None:
        command += ["--max-usd", options.max_usd / 2]
    timing = timed(command, ok=(0, 3))
    with (folder / "results.jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line)["scores"].get(metric) for line in lines], timing.cpu_s


def as_input(row):
    if "references" in row:
        return {"question": row["question"], "answer": row["candidate"], "ground_truth": row["references"]}
    return {name: row[name] for name in ("question", "answer", "contexts")}


def half_the_words(row):
    said = set(words(row["candidate"]))
    references = [found for found in map(words, row["references"]) if found]
    return float(any(sum(word in said for word in found) >= len(found) / 2 for found in references))


def few_new_words(row):
    return -len(set(words(row["answer"])) - set(words(" ".join(row["contexts"]))))


def kappa(labels, scores):
    return cohen_kappa_score(labels, scores >= THRESHOLDS["correctness"])


def report(name, rows, scores, label, measure, rule):
    """The interval resamples whole questions. Rows without a score are counted, and left out of both."""
    kept = [(row, score) for row, score in zip(rows, scores, strict=True) if score is not None]
    labels = np.array([row[label] for row, _ in kept])
    if len(set(labels)) < 2:
        print(f"{name}: too few of {len(rows)} rows were scored")
        return
    values = np.array([score for _, score in kept])
    _, groups = np.unique([row.get("group", row["question"]) for row, _ in kept], return_inverse=True)
    members = [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]
    chance = random.Random(0)
    draws = [np.concatenate(chance.choices(members, k=len(members))) for _ in range(DRAWS)]
    low, high = np.percentile(
        [measure(labels[d], values[d]) for d in draws if len(set(labels[d])) > 1], [2.5, 97.5]
    )
    simple = measure(labels, np.array([rule(row) for row, _ in kept]))
    print(
        f"{name}: {measure(labels, values):.3f} ({low:.2f} to {high:.2f}); simple rule {simple:.3f}; "
        f"{len(kept)} scored, {len(rows) - len(kept)} without a score"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", default="local", help="as for `goldlist judge`")
    parser.add_argument("--rows", type=int, help="a random sample of this many rows for each metric")
    parser.add_argument("--half", choices=["test", "fit", "all"], default="test")
    parser.add_argument("--one-reference", action="store_true", help="give only the first of the references")
    parser.add_argument("--max-usd", type=float, help="the spend cap of the whole measurement")
    parser.add_argument(
        "--out", type=Path, default=ROOT / "build" / "judge-benchmark", help="keeps paid replies"
    )
    options = parser.parse_args()

    for metric, rows, label, title, measure, rule in (
        ("correctness", correctness(options.half), "correct", "kappa", kappa, half_the_words),
        ("faithfulness", faithfulness(options.half), "faithful", "AUC", roc_auc_score, few_new_words),
    ):
        if options.rows and options.rows < len(rows):
            rows = random.Random(0).sample(rows, options.rows)
        if options.one_reference and metric == "correctness":
            rows = [{**row, "references": row["references"][:1]} for row in rows]
        scores, cpu_s = judged(rows, metric, options)
        print(f"{metric}: {len(rows)} rows in {cpu_s:.0f} CPU seconds")
        if metric == "correctness":
            report(f"  {title}, all", rows, scores, label, measure, rule)
        for source in sorted({row["source"] for row in rows}):
            part = [(row, score) for row, score in zip(rows, scores, strict=True) if row["source"] == source]
            report(f"  {title}, {source}", *zip(*part, strict=True), label, measure, rule)


if __name__ == "__main__":
    main()
