"""Recall of the reference retriever, span scores against a direct count, and the time to load a corpus."""

import argparse
import random
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import fmean

from benchmarks.common import rows
from goldlist.config import Config
from goldlist.config.retrieval import METHODS, RetrievalSettings
from goldlist.corpus import Corpus, load_corpus
from goldlist.embedding import load_embedder
from goldlist.records.case import Span
from goldlist.records.document import Document
from goldlist.records.run import Context
from goldlist.retrieval import Retriever
from goldlist.retrieval.spans import span_scores
from goldlist.text import language, sentences
from goldlist.workspace import Workspace


def hotpot():
    """Documents, and questions with one hop for each supporting sentence."""
    documents, questions = {}, []
    for item in rows("hotpotqa.jsonl"):
        context = dict(item["context"])
        for title, parts in context.items():
            documents.setdefault(title, Document(title, "".join(parts), title))
        facts = [
            (title, context[title][at].strip())
            for title, at in item["supporting_facts"]
            if at < len(context[title])
        ]
        questions.append(
            (
                item["question"],
                [span(documents[title], quote, hop) for hop, (title, quote) in enumerate(facts, 1)],
            )
        )
    return list(documents.values()), questions


def squad(name):
    """Documents, and up to 500 answerable questions whose evidence is the sentence with the answer."""
    documents, questions = {}, []
    for item in rows(name):
        text = item["context"]
        document = documents.setdefault(
            text, Document(f"p{len(documents)}", text, item["title"], language(text))
        )
        holding = [
            text[a:b] for a, b in sentences(text) if item["answers"] and item["answers"][0] in text[a:b]
        ]
        if holding:
            questions.append((item["question"], [span(document, quote, 1) for quote in holding]))
    return list(documents.values()), random.Random(0).sample(questions, min(500, len(questions)))


def span(document, quote, hop):
    start = document.text.index(quote)
    return Span(doc=document.id, start=start, end=start + len(quote), quote=quote, hop=hop)


def recall_by_offsets(evidence, hits):
    """The same figure from offsets, which a real system does not reveal."""
    returned = {(hit.passage.doc, at) for hit in hits for at in range(hit.passage.start, hit.passage.end)}
    found = {
        item.hop
        for item in evidence
        if all(
            (item.doc, item.start + at) in returned for at, char in enumerate(item.quote) if char.isalnum()
        )
    }
    return len(found) / len({item.hop for item in evidence})


def measure(retriever, name, questions, cheap=False):
    found = retriever.search_with(
        retriever.settings.named(name), [text for text, _ in questions], 4, cheap=cheap
    )
    pairs = []
    for (_, evidence), hits in zip(questions, found, strict=True):
        contexts = [Context(text=hit.passage.text) for hit in hits]
        pairs.append((span_scores(evidence, contexts, 4)["recall_at_k"], recall_by_offsets(evidence, hits)))
    return fmean(by_text for by_text, _ in pairs), fmean(a == b for a, b in pairs)


def recall(cache):
    for title, (documents, questions) in {
        "HotpotQA": hotpot(),
        "SQuAD": squad("squad2.jsonl"),
        "CMRC": squad("cmrc.jsonl"),
    }.items():
        corpus = Corpus(documents)
        embedder = load_embedder("auto", corpus.languages, cache=cache)
        retriever = Retriever(corpus, RetrievalSettings(), embedder)
        figures = {method: measure(retriever, method, questions) for method in METHODS}
        figures["cheap"] = measure(retriever, "hybrid", questions, cheap=True)
        print(f"{title}: {len(questions)} questions, {len(corpus.passages):,} passages")
        print("  recall@4:", ", ".join(f"{name} {value:.3f}" for name, (value, _) in figures.items()))
        agreement = {"structure": figures["bm25"][1]}
        for chunking in ("fixed256", "sentence"):
            other = Retriever(corpus, RetrievalSettings(chunking=chunking), embedder)
            agreement[chunking] = measure(other, "bm25", questions)[1]
        print("  same as by offsets:", ", ".join(f"{name} {value:.3f}" for name, value in agreement.items()))


def loading():
    texts = [row["text"] for row in rows("synth_workload.jsonl")]
    for count in (1000, 10_000):
        with tempfile.TemporaryDirectory() as folder:
            for at in range(count):
                path = Path(folder, "docs", str(at % 50), f"{at}.md")
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(f"# Page {at}\n\n{texts[at % len(texts)]}", encoding="utf-8")
            workspace = Workspace(Path(folder), Config(corpus={"path": "docs"}))
            marks = [time.process_time()]
            for _ in range(2):
                corpus = load_corpus(workspace)
                marks.append(time.process_time())
            retriever = Retriever(corpus, RetrievalSettings(method="bm25"), None)
            retriever.search(["refund"])
            marks.append(time.process_time())
            first, second, indexing = (after - before for before, after in pairwise(marks))
            print(f"{count:,} files, CPU s: first {first:.2f}, again {second:.2f}, index {indexing:.2f}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder that keeps embeddings between runs")
    recall(parser.parse_args().cache)
    loading()
