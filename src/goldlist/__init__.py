"""Build, review, version and score the evaluation set of a RAG system or agent."""

import os

__version__ = "0.1.0"

# Hugging Face libraries report usage unless told not to.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
