"""The rows that run models on this machine: deduplication and embedding."""

from benchmarks import dedup_accuracy, dedup_speed
from benchmarks import embedding as embedding_speed
from benchmarks.peers_table import Line, faster

_PAIR_SETS = {"qqp": "QQP", "paws": "PAWS", "lcqmc": "LCQMC"}


def dedup(_):
    ours, theirs = dedup_speed.measure(dedup_speed.queries())
    yield faster("`dedup` of 100,000 queries", ours.wall_s, "SemHash", theirs.wall_s, target=2)


def pairs(_):
    for name, title in _PAIR_SETS.items():
        figures = dedup_accuracy.measure(name)
        (recall, merges), (their_recall, their_merges) = figures["goldlist"], figures["SemHash"]
        yield Line(
            f"False merges on {title}",
            f"{merges:.1%} at recall {recall:.3f}",
            f"SemHash, {their_merges:.1%} at {their_recall:.3f}",
            f"{merges / their_merges - 1:+.0%}",
            "fewer, at no less recall",
            merges < their_merges and recall >= their_recall,
        )
        if recall < their_recall:
            their_recall, their_merges = figures[dedup_accuracy.MATCHED]
            yield Line(
                f"False merges on {title}",
                f"{merges:.1%} at recall {recall:.3f}",
                f"{dedup_accuracy.MATCHED}, {their_merges:.1%} at {their_recall:.3f}",
                f"{merges / their_merges - 1:+.0%}",
                "fewer",
                merges < their_merges,
            )


def embedding(_):
    for name, target in embedding_speed.TARGETS.items():
        ours, theirs, cosines = embedding_speed.measure(name)
        ratio = ours.per_second / theirs.per_second
        yield Line(
            f"Embedding, {name.rpartition('/')[2]}",
            f"{ours.per_second:,.0f} texts/s",
            f"sentence-transformers, {theirs.per_second:,.0f} texts/s",
            f"{ratio:.2f}x, least cosine {cosines.min():.3f}",
            f"{target}x, 0.99",
            ratio >= target and cosines.min() >= 0.99,
        )
