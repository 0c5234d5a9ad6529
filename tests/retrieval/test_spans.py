from math import log2

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goldlist.records.case import Span
from goldlist.records.run import Context
from goldlist.retrieval.spans import span_scores

REFUND = "Refunds are paid within **30 days** of [the purchase](https://shop.example/terms)."
SEATS = "团队版最多包含二十个席位，超出部分按月另行收费。"
OTHER = "Invoices come monthly."


def span(quote, hop=1):
    return Span(doc="guide/a.md", start=0, end=len(quote), quote=quote, hop=hop)


def scores(evidence, texts, k=4):
    return span_scores(evidence, [Context(text=text) for text in texts], k)


def test_each_metric():
    assert scores([span(REFUND), span(SEATS, 2)], [OTHER, f"Note. {REFUND}", OTHER, OTHER, SEATS]) == {
        "recall_at_k": 0.5,
        "precision_at_k": 0.25,
        "mrr": 0.5,
        "ndcg": pytest.approx((1 / log2(3)) / (1 + 1 / log2(3))),
        "all_hops": 0.0,
    }


def test_one_passage_may_hold_every_hop():
    assert set(scores([span(REFUND), span(SEATS, 2)], [REFUND + SEATS]).values()) == {1.0}


def test_any_span_satisfies_its_hop():
    assert set(scores([span(REFUND), span(SEATS)], [SEATS]).values()) == {1.0}


def test_a_repeated_passage_gains_nothing():
    assert (
        scores([span(REFUND), span(SEATS, 2)], [REFUND] * 4)["ndcg"]
        == scores([span(REFUND), span(SEATS, 2)], [REFUND])["ndcg"]
    )


def test_nothing_to_find_and_nothing_returned():
    assert scores([], [OTHER]) == {}
    assert set(scores([span(REFUND)], []).values()) == {0.0}


@pytest.mark.parametrize(
    ("texts", "recall"),
    [
        (["refunds are paid within 30 days of the purchase"], 1),
        (["30 days of the purchase. More.", "Billing. Refunds are paid within"], 1),
        (["Source: a.md\nRefunds are paid within", "Source: a.md\n30 days of the purchase."], 1),
        (["Refunds are paid within 30 days of the", "purchase. Invoices come monthly."], 1),
        (["Billing. Refunds are paid within"], 0),
        (["Refunds are paid within 14 days of the purchase."], 0),
        (["Refunds are paid within 3.0 days of the purchase."], 0),
        (["Refunds are paid within", "14 days of the purchase."], 0),
    ],
)
def test_the_whole_quote_must_be_returned(texts, recall):
    assert scores([span(REFUND)], texts)["recall_at_k"] == recall


def test_a_very_short_quote_counts_only_in_its_own_document():
    for doc, recall in {"https://site.example/guide/a/": 1, None: 1, "shipping.md": 0}.items():
        assert span_scores([span("30 days")], [Context(text=REFUND, doc=doc)], 4)["recall_at_k"] == recall


@settings(derandomize=True)
@given(st.sampled_from([REFUND, SEATS]), st.integers(15, 200), st.integers(0, 10), st.integers(0, 40))
def test_any_chunking_that_returns_everything_has_full_recall(quote, size, overlap, lead):
    text = f"{'x' * lead} {OTHER} {quote} {OTHER}"
    chunks = [text[at : at + size + overlap] for at in range(0, len(text), size)]
    assert scores([span(quote)], chunks[::-1], k=len(chunks))["recall_at_k"] == 1
