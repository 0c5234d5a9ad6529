"""DeepEval scores five metrics: python deepeval_judge.py CASES. The last line is the number of cases scored.

Leaving out the reasons and giving GEval its steps takes it from 13 requests a case to 8.
"""

import json
import sys
from pathlib import Path

from deepeval import evaluate
from deepeval.evaluate import AsyncConfig, CacheConfig, DisplayConfig
from deepeval.metrics import (
    AnswerRelevancyMetric,
    ContextualPrecisionMetric,
    ContextualRecallMetric,
    FaithfulnessMetric,
    GEval,
)
from deepeval.test_case import LLMTestCase, SingleTurnParams

MODEL = "gpt-4o-mini"
FIELDS = {
    "question": "input",
    "answer": "actual_output",
    "contexts": "retrieval_context",
    "ground_truth": "expected_output",
}

rows = map(json.loads, Path(sys.argv[1]).read_text(encoding="utf-8").splitlines())
kinds = FaithfulnessMetric, AnswerRelevancyMetric, ContextualPrecisionMetric, ContextualRecallMetric
correctness = GEval(
    name="Correctness",
    evaluation_steps=["Check that the actual output states the facts of the expected output."],
    evaluation_params=[SingleTurnParams.ACTUAL_OUTPUT, SingleTurnParams.EXPECTED_OUTPUT],
    model=MODEL,
)
result = evaluate(
    [LLMTestCase(**{theirs: row[ours] for ours, theirs in FIELDS.items()}) for row in rows],
    [*(kind(model=MODEL, include_reason=False) for kind in kinds), correctness],
    async_config=AsyncConfig(max_concurrent=20),
    display_config=DisplayConfig(show_indicator=False, print_results=False, inspect_after_run=False),
    cache_config=CacheConfig(write_cache=False),
)
print(sum(all(metric.score is not None for metric in case.metrics_data) for case in result.test_results))
