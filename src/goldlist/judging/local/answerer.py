"""The keyless answerer: it quotes the sentences or steps that answer the question."""

import asyncio
from collections.abc import Sequence

from goldlist.config.models import LOCAL
from goldlist.judging.protocols import UNKNOWN
from goldlist.local.extraction import find_answer
from goldlist.local.questions import in_context
from goldlist.records.case import Case
from goldlist.records.run import Context


class LocalAnswerer:
    name = LOCAL

    async def answer(self, case: Case, contexts: Sequence[Context], sample: str) -> str:
        question = in_context(case.question, case.history)
        found = await asyncio.to_thread(find_answer, question, [context.text for context in contexts])
        return found.text if found and found.confidence > 0 else UNKNOWN
