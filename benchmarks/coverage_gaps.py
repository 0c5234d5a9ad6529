"""Does the audit find what a list leaves out? python -m benchmarks.coverage_gaps [gaps|blind] [SEEDS]

gaps: lists of 670 Banking77 queries that leave out 10 of its 77 intents, audited and filled through the CLI.
blind: SQuAD questions about articles that the corpus holds, and about articles that it does not.
"""

import json
import random
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.common import GOLDLIST, rows, timed, write_rows
from goldlist.coverage import blind_spots
from goldlist.coverage.saved import saved_audit
from goldlist.coverage.topics import nearest
from goldlist.embedding import load_embedder
from goldlist.records.case import Case, case_id
from goldlist.workspace import Workspace
from goldlist.workspace.pool import add_cases, read_pool

LEFT_OUT, EACH, LARGEST = 10, 10, 15


def one_list(queries, seed, root):
    """A gap stands for an intent when that intent holds most of the three questions that it shows."""
    intent_of = {case_id(query["text"]): query["intent"] for query in queries}
    texts = defaultdict(list)
    for query in queries:
        texts[query["intent"]].append(query["text"])
    chance = random.Random(seed)
    left_out = set(chance.sample(sorted(texts), LEFT_OUT))
    write_rows(root / "log.jsonl", ({"query": query["text"]} for query in queries))
    (root / "goldlist.toml").write_text(f'seed = {seed}\n[logs]\nfiles = ["log.jsonl"]\n')
    workspace = Workspace(root)
    kept = [text for name in sorted(texts.keys() - left_out) for text in chance.sample(texts[name], EACH)]
    add_cases(workspace, (Case(question=text, source="log") for text in kept))

    def intents(topics):
        shown = [Counter(intent_of.get(case_id(text)) for text in topic["examples"]) for topic in topics]
        return {name for counts in shown for name, count in counts.items() if count * 2 > counts.total()}

    timing = timed([*GOLDLIST, "coverage", "--json"], cwd=root)
    before = json.loads(timing.stdout)["traffic"]
    filled = json.loads(timed([*GOLDLIST, "fill", "--only", "topic", "--json"], cwd=root, ok=(0, 3)).stdout)
    after = saved_audit(workspace, ()).traffic.model_dump()
    held = Counter(intent_of.get(case.id) for case in read_pool(workspace))
    return {
        "left-out intents among the 15 largest gaps": len(intents(before["topics"][:LARGEST]) & left_out),
        "topics": len(before["topics"]),
        "gaps before fill": sum(bool(topic["missing"]) for topic in before["topics"]),
        "cases added": filled["sampled"],
        "gaps after fill": sum(bool(topic["missing"]) for topic in after["topics"]),
        "left-out intents with a case after fill": sum(held[name] > 0 for name in left_out),
        "cases of each left-out intent after fill": fmean(held[name] for name in left_out),
        "% of traffic with no case near, before": 100 * before["far_share"],
        "% of traffic with no case near, after": 100 * after["far_share"],
        "CPU seconds of the first audit": timing.cpu_s,
    }


def gaps(seeds):
    queries, figures = rows("queries_intents.jsonl"), []
    for seed in range(seeds):
        with tempfile.TemporaryDirectory() as scratch:
            figures.append(one_list(queries, seed, Path(scratch)))
        print(f"seed {seed}:", *(f"{value:.3g}" for value in figures[-1].values()), flush=True)
    for name in figures[0]:
        values = [entry[name] for entry in figures]
        print(f"{name}: {fmean(values):.1f} ({min(values):.3g} to {max(values):.3g})")


def blind(seeds):
    items = [item for item in rows("squad2.jsonl") if not item["unanswerable"]]
    embedder = load_embedder("auto", ["en"])
    contexts = {item["context"]: item["title"] for item in items}
    passages, asked = embedder.encode(list(contexts)), embedder.encode([item["question"] for item in items])
    titles, flagged = sorted(set(contexts.values())), defaultdict(list)
    for seed in range(seeds):
        chance = random.Random(seed)
        held = set(chance.sample(titles, len(titles) // 2))
        similarity = nearest(asked, passages[[title in held for title in contexts.values()]])[1]
        inside = [at for at, item in enumerate(items) if item["title"] in held]
        outside = [at for at, item in enumerate(items) if item["title"] not in held]
        chance.shuffle(inside)
        listed, others = similarity[inside[:100]], similarity[inside[100:]]
        limits = {
            "fixed 0.5": 0.5,
            "calibrated on 100 cases": blind_spots.threshold(listed, blind_spots.MISFILED),
        }
        for name, limit in limits.items():
            flagged[name].append(((others < limit).mean(), (similarity[outside] < limit).mean()))
    for name, shares in flagged.items():
        misfiled, found = map(fmean, zip(*shares, strict=True))
        print(f"{name}: flags {misfiled:.1%} of answerable questions, {found:.1%} of the others")


if __name__ == "__main__":
    for part in sys.argv[1:2] or ["gaps", "blind"]:
        {"gaps": gaps, "blind": blind}[part](int(sys.argv[2]) if len(sys.argv) > 2 else 10)
