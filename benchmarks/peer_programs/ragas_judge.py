"""ragas scores five metrics: python ragas_judge.py CASES. The last line is the number of cases scored.

`evaluate` makes 11 requests a case, where the newer `collections` metrics make 13.
"""

import json
import math
import sys
from pathlib import Path

from langchain_openai import OpenAIEmbeddings
from openai import AsyncOpenAI
from ragas import EvaluationDataset, RunConfig, evaluate
from ragas.llms import llm_factory
from ragas.metrics import AnswerCorrectness, AnswerRelevancy, ContextPrecision, ContextRecall, Faithfulness

FIELDS = {
    "question": "user_input",
    "answer": "response",
    "contexts": "retrieved_contexts",
    "ground_truth": "reference",
}

rows = map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
metrics = [
    Faithfulness(),
    AnswerRelevancy(strictness=1),
    ContextPrecision(),
    ContextRecall(),
    AnswerCorrectness(),
]
result = evaluate(
    EvaluationDataset.from_list([{theirs: row[ours] for ours, theirs in FIELDS.items()} for row in rows]),
    metrics,
    llm=llm_factory("gpt-4o-mini", client=AsyncOpenAI()),
    embeddings=OpenAIEmbeddings(model="text-embedding-3-small", check_embedding_ctx_length=False),
    run_config=RunConfig(max_workers=64),
    show_progress=False,
)
print(sum(not any(map(math.isnan, scores.values())) for scores in result.scores))
