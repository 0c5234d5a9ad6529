"""DeepEval writes items: python deepeval_synthesis.py SIZE FILE... The last line is the number written."""

import sys

import word_tokens
from deepeval.synthesizer import Synthesizer
from deepeval.synthesizer.config import ContextConstructionConfig, FiltrationConfig

MODEL = "gpt-4o-mini"

word_tokens.install()
size, *files = sys.argv[1:]
synthesizer = Synthesizer(model=MODEL, filtration_config=FiltrationConfig(critic_model=MODEL))
goldens = synthesizer.generate_goldens_from_docs(
    files,
    max_goldens_per_context=int(size) // len(files),
    context_construction_config=ContextConstructionConfig(critic_model=MODEL, max_contexts_per_document=1),
)
print(len(goldens))
