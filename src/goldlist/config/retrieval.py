"""The [retrieval] table of goldlist.toml."""

import re
from typing import Literal, Self, get_args

from pydantic import Field

from goldlist.errors import InputError
from goldlist.records.base import Record

Chunking = Literal["structure", "fixed256", "fixed512", "fixed1024", "paragraph", "sentence", "semantic"]
Method = Literal["bm25", "dense", "hybrid"]

CHUNKINGS: tuple[Chunking, ...] = get_args(Chunking)
METHODS: tuple[Method, ...] = get_args(Method)


class RetrievalSettings(Record):
    """How the reference system finds passages."""

    top_k: int = Field(default=4, ge=1)
    """Passages per question."""
    chunking: Chunking = "structure"
    """structure, fixed256, fixed512, fixed1024 (characters), paragraph, sentence or semantic."""
    method: Method = "hybrid"
    """bm25, dense (embeddings) or hybrid (both, fused by rank)."""
    rerank: bool = False
    """Whether the reranker orders the best 20 passages again."""
    reranker: str = "cross-encoder/ms-marco-MiniLM-L6-v2"
    """A cross-encoder model or folder. The default reads English only."""

    @property
    def name(self) -> str:
        """The short name that `sweep` prints and `run` takes, such as `fixed512-hybrid-k4-rerank`."""
        return f"{self.chunking}-{self.method}-k{self.top_k}" + ("-rerank" if self.rerank else "")

    def named(self, name: str) -> Self:
        """These settings with the parts of a short name applied. A name with no `rerank` turns it off."""
        changes: dict[str, object] = {"rerank": False}
        for part in name.strip().lower().split("-"):
            if part in CHUNKINGS:
                changes["chunking"] = part
            elif part in METHODS:
                changes["method"] = part
            elif re.fullmatch(r"k[1-9][0-9]{0,3}", part):
                changes["top_k"] = int(part[1:])
            elif part == "rerank":
                changes["rerank"] = True
            else:
                raise InputError(
                    f"'{part}' in '{name}' is no retrieval setting. A name such as fixed512-hybrid-k4 joins "
                    f"a chunking ({', '.join(CHUNKINGS)}), a method ({', '.join(METHODS)}), kN and rerank."
                )
        return self.model_copy(update=changes)
