"""How well `stale` follows a year of real edits, and how well it notices new answers.

The truth comes from a CommonMark renderer and an HTML parser, and shares no code with the product: a quote is
unchanged if a reader sees the same letters and digits, word for word, somewhere in the new documents.
"""

import json
import random
import re
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt

from benchmarks.common import DATA, GOLDLIST, rows, timed
from goldlist.corpus import Corpus
from goldlist.records.case import Case, Span
from goldlist.records.document import Document
from goldlist.retrieval.arrivals import possible_answers, rule_out
from goldlist.text import language
from goldlist.workspace.files import read_records, write_records

MARKDOWN = MarkdownIt("commonmark")


def seen(markdown):
    """The words on the rendered page. Lines are rendered alone, so indentation makes no code block."""
    lines = (re.sub(r"\{\s*[.#][^}]*\}", "", line).strip() for line in markdown.split("\n"))
    text = BeautifulSoup("".join(map(MARKDOWN.render, lines)), "html.parser").get_text()
    return " " + " ".join(re.findall(r"[^\W_]+", text.casefold())) + " "


def prose_cases(folder):
    """One case for each prose line of over 80 characters."""
    for path in sorted(folder.rglob("*.md")):
        doc = path.relative_to(folder).as_posix()
        for line in re.finditer(
            r"^(?![ \t]*[{<|#!])[ \t]*(\S.{80,}?)[ \t]*$", path.read_text("utf-8"), re.MULTILINE
        ):
            if len(seen(line[1]).split()) >= 5:
                evidence = Span(doc=doc, start=line.start(1), end=line.end(1), quote=line[1])
                yield Case(question=f"{doc} at {line.start(1)}?", answer="yes", evidence=[evidence])


def drift():
    cases = list(prose_cases(DATA / "docs_en_old"))
    new = {
        path.relative_to(DATA / "docs_en").as_posix(): seen(path.read_text("utf-8"))
        for path in (DATA / "docs_en").rglob("*.md")
    }
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        shutil.copytree(DATA / "docs_en", root / "docs", copy_function=shutil.copyfile)
        (root / "goldlist.toml").write_text('[corpus]\npath = "docs"\n')
        write_records(root / "data" / "pool.jsonl", cases)
        timing = timed([*GOLDLIST, "stale", "--json"], cwd=root)
        timed([*GOLDLIST, "stale", "--fix", "--json"], cwd=root)
        after = json.loads(timed([*GOLDLIST, "stale", "--json"], cwd=root).stdout)["counts"]
        fixed = {case.id: case.content_hash for case in read_records(root / "data" / "pool.jsonl", Case)}
    status = {case["id"]: case["status"] for case in json.loads(timing.stdout)["cases"]}
    tally = {True: Counter(), False: Counter()}
    for case in cases:
        wanted = seen(case.evidence[0].quote)
        unchanged = any(wanted in text for text in new.values())
        tally[unchanged][status[case.id]] += 1
        if unchanged != (status[case.id] in ("fresh", "moved")):
            print(f"  disagreement, {status[case.id]}: {case.question} {case.evidence[0].quote[:70]}")
    kept = (tally[True]["fresh"] + tally[True]["moved"]) / tally[True].total()
    moved = [case for case in cases if status[case.id] == "moved"]
    print(f"{len(cases):,} quotes in {timing.cpu_s:.1f} CPU seconds")
    print(f"wording changed:   {dict(tally[False])}")
    print(f"wording unchanged: {dict(tally[True])}, {kept:.2%} fresh or moved")
    same = sum(fixed[case.id] == case.content_hash for case in moved)
    print(f"after --fix: {after}; {same:,} of {len(moved):,} moved cases keep their approval")


def arrivals(name):
    """Questions whose paragraph is withheld are unanswerable. Then half of those paragraphs arrive."""
    items = [item for item in rows(name) if not item["unanswerable"]]
    texts = {item["context"]: item["title"] for item in items}
    documents = [
        Document(str(at), text, title, language(text)) for at, (text, title) in enumerate(texts.items())
    ]
    random.Random(0).shuffle(documents)
    third = len(documents) // 3
    before, arriving, absent = documents[:third], documents[third : 2 * third], documents[2 * third :]
    for label, group in (("now answered", arriving), ("still unanswered", absent)):
        own = {document.text for document in group}
        cases = [
            Case(question=item["question"], type="unanswerable") for item in items if item["context"] in own
        ]
        rule_out(cases, Corpus(before))
        quiet = len(possible_answers(cases, Corpus(before)))
        flagged = len(possible_answers(cases, Corpus(before + arriving)))
        print(
            f"{name}, {label}: {flagged / len(cases):.1%} of {len(cases)} flagged; {quiet} before the change"
        )


if __name__ == "__main__":
    drift()
    arrivals("squad2.jsonl")
    arrivals("cmrc.jsonl")
