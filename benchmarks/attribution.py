"""How often `run` names the cause of a planted fault. Arguments: [JUDGE] [CASES] [SEED]"""

import asyncio
import random
import sys
import tempfile
from collections import Counter
from itertools import cycle, product
from pathlib import Path

from benchmarks.common import rows, write_rows
from goldlist.config import Config
from goldlist.records.case import Case, Span
from goldlist.text import language, sentences
from goldlist.workflows.run import run
from goldlist.workflows.session import Session
from goldlist.workspace import Workspace
from goldlist.workspace.pool import add_cases
from goldlist.workspace.runs import read_run

FAULTS = ("retrieval_miss", "generation_error", "knowledge_gap", "from_memory")


def case_of(item, doc, quoted):
    """With its answer's sentence as evidence, or with none, as an expert's case often has."""
    text, answer = item["context"], item["answers"][0]
    start, end = next((a, b) for a, b in sentences(text) if answer in text[a:b])
    evidence = [Span(doc=doc, start=start, end=end, quote=text[start:end])] if quoted else []
    return Case(question=item["question"], answer=answer, evidence=evidence, language=language(text))


def plant(items, size, judge, folder, seed=0):
    """A workspace, a system with one fault for each question, and those faults.

    The system returns BM25's best other paragraphs, so a miss still looks on topic.
    """
    docs = {
        text: f"p{number}" for number, text in enumerate(dict.fromkeys(item["context"] for item in items))
    }
    usable = [
        item
        for item in items
        if item["answers"]
        and any(item["answers"][0] in item["context"][a:b] for a, b in sentences(item["context"]))
    ]
    chance = random.Random(seed)
    chance.shuffle(usable)
    chosen = chance.sample(list({item["context"]: item for item in usable}.values()), size)
    planted = list(zip(chosen, cycle(product(FAULTS, (True, False))), strict=False))
    removed = {item["context"] for item, (fault, _) in planted if fault == "knowledge_gap"}
    write_rows(
        folder / "docs.jsonl",
        [{"id": doc, "text": text} for text, doc in docs.items() if text not in removed],
    )
    settings = {
        "corpus": {"path": "docs.jsonl"},
        "retrieval": {"method": "bm25"},
        "models": {"judge": judge},
        "logs": {"name_model": ""},
    }
    workspace = Workspace(folder, Config.model_validate(settings))
    add_cases(workspace, [case_of(item, docs[item["context"]], quoted) for item, (_, quoted) in planted])

    replies = {}
    found = Session(workspace).retriever.search([item["question"] for item in chosen], 10)
    for (item, (fault, _)), hits in zip(planted, found, strict=True):
        contexts = [hit.passage.text for hit in hits if hit.passage.doc != docs[item["context"]]][:4]
        if fault == "generation_error":
            contexts = contexts[:3]
            contexts.insert(chance.randrange(4), item["context"])
        wrong = chance.choice(["unknown", chance.choice(usable)["answers"][0]])
        replies[item["question"]] = (item["answers"][0] if fault == "from_memory" else wrong, contexts)
    return workspace, replies.get, {item["question"]: kind for item, kind in planted}


def measure(items, size, judge, folder, seed=0):
    """Counts by planted fault, whether the case had quotes, and the cause that was named."""
    workspace, system, faults = plant(items, size, judge, folder, seed)
    summary = asyncio.run(run(workspace, draft=True, target=system))
    return Counter((*faults[result.question], result.attribution) for result in read_run(summary.folder)[1])


def accuracy(counts, faults=FAULTS, quoted=(True, False)):
    kept = {key: count for key, count in counts.items() if key[0] in faults and key[1] in quoted}
    return sum(count for (fault, _, named), count in kept.items() if fault == named), sum(kept.values())


def main(judge="local", size="160", seed="1"):
    for name in ("squad2.jsonl", "cmrc.jsonl"):
        with tempfile.TemporaryDirectory() as folder:
            counts = measure(rows(name), int(size), judge, Path(folder), int(seed))
        right, total = accuracy(counts, FAULTS[:3])
        print(f"{name}, judged by {judge}: {right} of {total} failures ({right / total:.1%})")
        for fault in FAULTS:
            shares = ["{}/{}".format(*accuracy(counts, [fault], [quoted])) for quoted in (True, False)]
            mistakes = Counter(key[2] for key in counts.elements() if key[0] == fault != key[2])
            print(f"  {fault:<17} {shares[0]} with quotes, {shares[1]} without; else {dict(mistakes)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
