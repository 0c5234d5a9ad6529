import pytest

from goldlist.corpus import Corpus
from goldlist.corpus.drift import check_case
from goldlist.records.case import Case, Span
from goldlist.records.document import Document

QUOTE = "Refunds are paid within 30 days of the purchase."
OLD = f"# Billing\n\n{QUOTE}\n\nInvoices come monthly."


def span(quote=QUOTE, text=OLD, doc="a.md", hop=1):
    return Span(doc=doc, start=text.index(quote), end=text.index(quote) + len(quote), quote=quote, hop=hop)


def check(texts, *evidence, answer="30 days"):
    case = Case(question="When?", answer=answer, evidence=list(evidence or [span()]))
    return check_case(case, Corpus(Document(doc, text) for doc, text in texts.items()))


@pytest.mark.parametrize(
    ("texts", "status"),
    [
        ({"a.md": OLD + " More."}, "fresh"),
        ({"a.md": "New opening.\n\n" + OLD}, "moved"),
        ({"a.md": OLD.replace("30 days of", "**30 days**\nof")}, "moved"),
        (
            {"a.md": "* Refunds are paid within [30 days](t.md) of the purchase\n* Invoices come monthly"},
            "moved",
        ),
        ({"renamed.md": OLD}, "moved"),
        ({"a.md": "Invoices come monthly.", "b.md": QUOTE}, "moved"),
        ({"a.md": OLD.replace("30", "14")}, "changed"),
        ({"a.md": OLD.replace("30", "3.0")}, "changed"),
        ({"a.md": OLD.replace("are paid", "are not paid")}, "changed"),
        ({"a.md": OLD.replace("Refunds", "No refunds")}, "changed"),
        ({"a.md": OLD.replace("Refunds", "Partial refunds")}, "changed"),
        ({"a.md": OLD.replace("purchase.", "purchase, unless it was a gift.")}, "changed"),
        ({"renamed.md": OLD.replace("30", "14")}, "changed"),
        ({"a.md": OLD.replace("30", "14"), "archive.md": OLD}, "changed"),
        ({"a.md": OLD.replace("30", "14") + f"\n\n# Old plans\n\n{QUOTE}"}, "changed"),
        ({"a.md": "# Billing\n\nInvoices come monthly."}, "gone"),
        ({"b.md": "Invoices come monthly."}, "gone"),
    ],
)
def test_status(texts, status):
    drift = check(texts)
    assert drift.status == status
    if new := drift.spans[0].new:
        assert texts[new.doc][new.start : new.end] == new.quote
        assert check(texts, new).status == "fresh"


@pytest.mark.parametrize(
    ("old", "quote", "new"),
    [
        ("The limit is 5 a day.", "The limit is 5", "The limit is 50 a day."),
        ("It is written in C now.", "It is written in C", "It is written in C++ now."),
        ("会员可以申请退款。", "可以申请退款。", "会员不可以申请退款。"),
        ("购买后七天内可以申请退款。", "购买后七天内可以申请退款。", "购买后十四天内可以申请退款。"),
    ],
)
def test_a_change_at_the_edge_of_a_quote(old, quote, new):
    drift = check({"a.md": new}, span(quote, old))
    assert (drift.status, drift.spans[0].new.quote) == ("changed", new)


def test_a_quote_that_was_cut_inside_a_word_is_fresh_in_unchanged_text():
    assert check({"a.md": OLD}, span("funds are paid wi")).status == "fresh"


def test_a_quote_that_several_documents_share_follows_its_renamed_one():
    quoted = span(doc="Pets guide.md")
    other = f"# Cabins\n\nCabins sleep four.\n\n{QUOTE}"
    assert check({"Cabins guide.md": other, "zoo.md": OLD}, quoted).spans[0].new.doc == "zoo.md"
    assert check({"cabins.md": other, "pets.md": f"New.\n\n{OLD}"}, quoted).spans[0].new.doc == "pets.md"


def test_a_short_quote_is_not_followed_into_another_document():
    assert check({"a.md": "Nothing.", "b.md": "Parcels take 30 days."}, span("30 days")).status == "gone"


def test_a_link_target_matters_when_the_answer_gives_it():
    old = "Sign in at [the portal](https://a.example/in)."
    texts = {"a.md": old.replace("a.example", "b.example")}
    assert check(texts, span(old, old), answer="At the portal.").status == "moved"
    assert check(texts, span(old, old), answer="At https://a.example/in.").status == "changed"


def test_hops_and_alternatives():
    other = "退款在购买后三十天内支付。"
    alternative, second_hop = span(other, other, "zh.md"), span(other, other, "zh.md", hop=2)
    assert check({"a.md": OLD}, span(), alternative).status == "fresh"
    assert check({"a.md": OLD}, span(), second_hop).status == "gone"
    assert check({"a.md": OLD, "zh.md": other.replace("三十", "七")}, span(), alternative).status == "changed"
