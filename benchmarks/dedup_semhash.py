"""SemHash's side of the deduplication benchmarks. It runs in SemHash's own environment.

python dedup_semhash.py MODEL_FOLDER QUERIES KEPT REMOVED    removes duplicates with the default settings
"""

import json
import sys
from pathlib import Path

import numpy as np
from model2vec import StaticModel
from semhash import SemHash
from tokenizers import Tokenizer


def main(folder, source, out, removed):
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    model = StaticModel(np.load(folder / "table.npy"), tokenizer, normalize=True)
    with source.open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    result = SemHash.from_records(texts, model=model).self_deduplicate()
    with out.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps({"text": text}) + "\n" for text in result.selected)
    with removed.open("w", encoding="utf-8") as lines:
        for gone in result.filtered:
            lines.write(json.dumps({"text": gone.record, "duplicate_of_question": gone.duplicate_of}) + "\n")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
