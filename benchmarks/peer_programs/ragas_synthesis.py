"""ragas writes items: python ragas_synthesis.py SIZE FILE... The last line is the number written."""

import sys
from pathlib import Path

import word_tokens
from langchain_core.documents import Document
from openai import AsyncOpenAI
from ragas import RunConfig
from ragas.embeddings import OpenAIEmbeddings
from ragas.llms import llm_factory
from ragas.testset import TestsetGenerator

word_tokens.install()
size, *files = sys.argv[1:]
# ragas starts several event loops, and fails when one of them reuses a connection of another.
client = AsyncOpenAI(default_headers={"Connection": "close"})
generator = TestsetGenerator(llm_factory("gpt-4o-mini", client=client), OpenAIEmbeddings(client))
documents = [Document(Path(file).read_text(encoding="utf-8")) for file in files]
print(len(generator.generate_with_langchain_docs(documents, int(size), run_config=RunConfig(max_workers=64))))
