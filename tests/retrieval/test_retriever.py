import pytest

from goldlist.config.retrieval import CHUNKINGS, METHODS, RetrievalSettings
from goldlist.corpus import Corpus
from goldlist.embedding import load_embedder
from goldlist.errors import InputError
from goldlist.records.document import Document
from goldlist.retrieval import Retriever

TEXTS = {
    "refunds": "# Refunds\n\nWe return your money within five days.",
    "password": "# Passwords\n\nChoose Forgot password on the sign-in page.",
    "shipping": "# Shipping\n\nParcels leave the warehouse on Mondays.",
}


class Counting:
    def __init__(self):
        self.real, self.texts = load_embedder("auto", {"en"}), []

    def encode(self, texts):
        self.texts.extend(texts)
        return self.real.encode(texts)


def retriever(name, texts=TEXTS, embedder=None):
    corpus = Corpus(Document(doc, text) for doc, text in texts.items())
    return Retriever(corpus, RetrievalSettings().named(name), embedder or Counting())


@pytest.mark.parametrize("name", [*METHODS, "bm25-rerank"])
def test_finds_the_passage(name):
    found = retriever(name).search(["When is a parcel shipped?", "I forgot my password"], 1)
    assert [[hit.passage.doc for hit in hits] for hits in found] == [["shipping"], ["password"]]


def test_embeddings_find_what_shares_no_word():
    assert retriever("bm25").search(["reimbursement"]) == [[]]
    [hits] = retriever("hybrid").search(["reimbursement"])
    assert hits[0].passage.doc == "refunds"
    assert hits[0].similarity > hits[1].similarity


def test_chinese_terms():
    texts = {"a": "购买后七天内可以申请退款。", "b": "如何重置密码：点击忘记密码。"}
    assert [hit.passage.doc for hit in retriever("bm25", texts).search(["如何退款"])[0]] == ["a"]


def test_a_cheap_search_embeds_only_its_shortlist():
    embedder = Counting()
    texts = TEXTS | {f"n{n}": f"Warehouse {n} holds parcel {n}." for n in range(1000)}
    found = retriever("hybrid", texts, embedder).search(["Which day do parcels leave?", "zzz"], cheap=True)
    assert (found[0][0].passage.doc, found[1]) == ("shipping", [])
    assert len(embedder.texts) == 22


def test_nothing_to_search():
    assert retriever("hybrid", {}).search(["a"]) == [[]]
    assert retriever("bm25", {"a": "..."}).search(["a", ""]) == [[], []]
    assert retriever("hybrid").search([]) == []


@pytest.mark.parametrize("chunking", CHUNKINGS)
def test_chunks_cover_the_text_at_their_offsets(chunking):
    texts = {"long": "\n\n".join([*TEXTS.values()] * 8), "short": "One line", "blank": " "}
    passages = retriever(chunking, texts).passages
    assert len(passages) > 2
    assert all(texts[item.doc][item.start : item.end] == item.text for item in passages)
    covered = {(item.doc, at) for item in passages for at in range(item.start, item.end)}
    assert all((doc, at) in covered for doc in texts for at, char in enumerate(texts[doc]) if char.strip())


def test_short_names():
    settings = RetrievalSettings().named("Fixed512-bm25-k8-rerank")
    assert (settings.chunking, settings.method, settings.top_k, settings.rerank) == (
        "fixed512",
        "bm25",
        8,
        True,
    )
    assert settings.named("k2").name == "fixed512-bm25-k2"
    with pytest.raises(InputError, match="'k0' in 'bm25-k0' is no retrieval setting"):
        settings.named("bm25-k0")
