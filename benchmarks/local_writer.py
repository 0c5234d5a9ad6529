"""Writes questions with no key and prints them to be read: `python -m benchmarks.local_writer`."""

import argparse
import json
import tempfile
from pathlib import Path

import tomlkit

from benchmarks.common import DATA, GOLDLIST, rows, timed, write_rows
from goldlist.corpus import load_corpus
from goldlist.workspace import Workspace


def paragraphs(name, folder):
    titles = {row["context"]: row["title"].replace("_", " ") for row in rows(f"{name}.jsonl")}
    documents = [
        {"id": str(n), "title": title, "text": text} for n, (text, title) in enumerate(titles.items())
    ]
    return write_rows(folder / f"{name}.jsonl", documents)


def measure(docs, root, size, seed):
    timed([*GOLDLIST, "init", root, "--docs", docs, "--model", "local"])
    settings = tomlkit.parse((root / "goldlist.toml").read_text(encoding="utf-8"))
    settings["seed"] = seed
    (root / "goldlist.toml").write_text(tomlkit.dumps(settings), encoding="utf-8")
    timing = timed([*GOLDLIST, "synth", "--size", size], cwd=root, ok=(0, 3))

    lines = (root / "data" / "pool.jsonl").read_text(encoding="utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    for number, case in enumerate(cases, start=1):
        print(f"{number:3} {case['question']}\n      {' '.join(case['answer'].split())}")
    documents = load_corpus(Workspace(root)).documents
    spans = [span for case in cases for span in case["evidence"]]
    in_place = sum(
        documents[span["doc"]].text[span["start"] : span["end"]] == span["quote"] for span in spans
    )
    print(
        f"{len(cases)} cases from {len({span['doc'] for span in spans})} documents; "
        f"{in_place} of {len(spans)} quotes at their offsets; {timing.cpu_s:.0f} CPU seconds"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--docs", default=DATA / "docs_en", help="a folder of documents, `squad2` or `cmrc`")
    parser.add_argument("--size", type=int, default=30)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        public = options.docs in ("squad2", "cmrc")
        docs = paragraphs(options.docs, Path(folder)) if public else Path(options.docs).resolve()
        measure(docs, Path(folder) / "workspace", options.size, options.seed)


if __name__ == "__main__":
    main()
