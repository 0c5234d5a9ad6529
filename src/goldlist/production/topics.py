"""Groups a few hundred failed questions by what they are about."""

import re
from collections.abc import Sequence

from goldlist.embedding import Embedder

_SAME_TOPIC = 0.55
_SAME_QUESTION = 0.6
_NUMBER = re.compile(r"\d+")


def topic_leaders(questions: Sequence[str], embedder: Embedder) -> list[int]:
    """For each question, the position of the one that names its topic. Put the weightiest first."""
    if not questions:
        return []
    vectors = embedder.encode(questions)
    leaders, leader_of = [0], [0]
    for position in range(1, len(questions)):
        similarity = vectors[leaders] @ vectors[position]
        if similarity.max() < _SAME_TOPIC:
            leaders.append(position)
        leader_of.append(position if leaders[-1] == position else leaders[int(similarity.argmax())])
    return leader_of


def rephrasings(pairs: Sequence[tuple[str, str]], embedder: Embedder) -> list[bool]:
    """Asking about error 101 and then about error 204 is not asking again."""
    rows = {text: row for row, text in enumerate(dict.fromkeys(text for pair in pairs for text in pair))}
    vectors = embedder.encode(list(rows))
    before, after = (vectors[[rows[text] for text in side]] for side in zip(*pairs, strict=True))
    numbers = [[set(_NUMBER.findall(text)) for text in pair] for pair in pairs]
    similar = (before * after).sum(axis=1) >= _SAME_QUESTION
    return [bool(near) and (a <= b or b <= a) for near, (a, b) in zip(similar, numbers, strict=True)]
