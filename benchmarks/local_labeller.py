"""How often the keyless labeller's drafts are right: `python -m benchmarks.local_labeller`."""

import argparse
import asyncio
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.local_labeller_data import MANUALS, PUBLIC, questions
from goldlist.config import Config
from goldlist.embedding import load_embedder
from goldlist.records.case import Case
from goldlist.synthesis.finding import Finder
from goldlist.synthesis.labelling import label
from goldlist.synthesis.local.labeller import LocalLabeller
from goldlist.synthesis.protocols import Candidate
from goldlist.synthesis.scenarios import Scenarios

LANGUAGES = PUBLIC | MANUALS


def verdict(question, case):
    if not case.labelled:
        return "no draft"
    if case.outcome != "answer":
        return "wrong" if question.answer or case.outcome != "abstain" else "right"
    return (
        "right" if any(question.is_answered_by(span.doc, span.quote) for span in case.evidence) else "wrong"
    )


def measure(name, part, cache):
    corpus, asked = questions(name, part)
    embedder = load_embedder(Config().embedding.model, {LANGUAGES[name]}, cache=cache)
    cases = [Case(question=question.text, language=LANGUAGES[name], source="log") for question in asked]
    found = Finder(corpus, embedder).for_labels(cases)
    candidates = [Candidate(case, tuple(passages)) for case, passages in zip(cases, found, strict=True)]
    started = time.process_time()
    drafted = asyncio.run(label(candidates, LocalLabeller(), None, Scenarios([], corpus, embedder)))
    seconds = (time.process_time() - started) / len(cases)
    results = [(q.kind, case.outcome, verdict(q, case)) for q, case in zip(asked, drafted, strict=True)]
    for kind in dict.fromkeys(question.kind for question in asked):
        counts = Counter(said for own, _, said in results if own == kind)
        cells = [name, kind, counts.total(), counts["right"], counts["wrong"], counts["no draft"]]
        print(f"| {' | '.join(map(str, cells))} |")
    for outcome in ("answer", "abstain"):
        counts = Counter(said for _, own, said in results if own == outcome and said != "no draft")
        print(f"  {outcome}: {counts['right']} right of {counts.total()} drafts")
    print(f"  {seconds:.2f} CPU seconds a question", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sets", nargs="+", choices=LANGUAGES, default=list(LANGUAGES))
    parser.add_argument("--part", choices=["fit", "test"], default="test")
    parser.add_argument("--folder", type=Path, help="keeps embeddings between runs")
    options = parser.parse_args()
    print("| Data | Questions | Count | Right | Wrong | No draft |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.sets:
            measure(name, options.part, options.folder or Path(scratch))


if __name__ == "__main__":
    main()
