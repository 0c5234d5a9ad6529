"""Questions with known answers, and with none, for measuring a labeller. Each set has two parts."""

import random
import re
from dataclasses import dataclass
from pathlib import Path

from benchmarks.common import DATA, ROOT, rows
from benchmarks.local_judge_data import half
from goldlist.corpus import Corpus
from goldlist.records.document import Document
from goldlist.text import sentences

PUBLIC = {"squad2": "en", "cmrc": "zh"}
MANUALS = {"handbook": "en", "docs_en": "en", "docs_zh": "zh"}
SIZES = {"answerable": 150, "answer removed": 75, "made to mislead": 75}


@dataclass(frozen=True)
class Question:
    kind: str
    text: str
    answer: str = ""
    """A pattern that a right quote holds."""
    doc: str | None = None

    def is_answered_by(self, doc, quote):
        return bool(self.answer and re.search(self.answer, quote)) and self.doc in (None, doc)


def questions(name, part):
    """A corpus, and its questions of the part `fit` or `test`."""
    return _public(name, part) if name in PUBLIC else _manual(name, part)


def _manual(name, part):
    folder = (ROOT / "data" if name == "handbook" else DATA) / name
    documents = [
        Document(str(path.relative_to(folder)), path.read_text(encoding="utf-8"), language=MANUALS[name])
        for path in sorted(folder.rglob("*.md"))
    ]
    listing = Path(__file__).with_name("local_labeller_questions.txt").read_text(encoding="utf-8")
    lines = listing.partition(f"[{name} {part}]\n")[2].partition("\n\n")[0].splitlines()
    pairs = [line.split(" |", 1) for line in lines]
    return Corpus(documents), [
        Question("answerable" if answer else "not covered", text, answer.strip()) for text, answer in pairs
    ]


def _public(name, part):
    """Each paragraph is a document. Every third loses the sentences that answer one of its questions."""
    paragraphs = {}
    for row in rows(f"{name}.jsonl"):
        paragraphs.setdefault(row["context"], []).append(row)
    chance, documents, asked = random.Random(0), [], []
    for number, (text, group) in enumerate(paragraphs.items()):
        doc, title = f"p{number}", group[0]["title"].replace("_", " ")
        answerable = [row for row in group if row["answers"]]
        if number % 3 == 0 and answerable:
            row = chance.choice(answerable)
            text = _without(text, row["answers"])
            own = [Question("answer removed", row["question"])]
        else:
            own = [
                Question("answerable", row["question"], "|".join(map(re.escape, row["answers"])), doc)
                for row in answerable
            ]
            own += [Question("made to mislead", row["question"]) for row in group if not row["answers"]]
        documents.append(Document(doc, f"# {title}\n\n{text}", language=PUBLIC[name]))
        asked += own if half(title) == part else []
    chance.shuffle(asked)
    chosen = [
        [question for question in asked if question.kind == kind][:size] for kind, size in SIZES.items()
    ]
    return Corpus(documents), [question for group in chosen for question in group]


def _without(text, answers):
    places = [(at, at + len(a)) for a in answers for at in range(len(text)) if text.startswith(a, at)]
    kept = [(s, e) for s, e in sentences(text) if not any(s < end and start < e for start, end in places)]
    return " ".join(text[start:end] for start, end in kept)
