"""The searches that synthesis and labelling make, whatever the reference system's settings are."""

from collections.abc import Sequence

from goldlist.config.retrieval import RetrievalSettings
from goldlist.corpus import Corpus
from goldlist.embedding import Embedder
from goldlist.records.case import Case
from goldlist.records.document import Passage
from goldlist.retrieval import build_retriever
from goldlist.retrieval.retriever import query_of
from goldlist.synthesis.evidence import overlaps

FOR_A_GAP = 6
FOR_A_LABEL = 6

_WORTH_EMBEDDING = 3000
_SHORTLIST = 20
_FOR_A_REWORDING = 2
_KEYWORDS = RetrievalSettings(method="bm25")


class Finder:
    def __init__(self, corpus: Corpus, embedder: Embedder) -> None:
        self._corpus = corpus
        self._retriever = build_retriever(corpus, RetrievalSettings(), embedder)

    def by_terms(self, queries: Sequence[str], k: int) -> list[list[Passage]]:
        """BM25 alone, which loads no model."""
        return [[hit.passage for hit in hits] for hits in self._retriever.search_with(_KEYWORDS, queries, k)]

    def search(self, queries: Sequence[str], k: int, *, cheap: bool = False) -> list[list[Passage]]:
        return [[hit.passage for hit in hits] for hits in self._retriever.search(queries, k, cheap=cheap)]

    def for_labels(self, cases: Sequence[Case]) -> list[list[Passage]]:
        """Real questions often share no word with their answer, so all but a large corpus is embedded."""
        large = len(self._retriever.passages) > max(_WORTH_EMBEDDING, _SHORTLIST * len(cases))
        one_language = len(self._corpus.languages | {case.language for case in cases}) == 1
        return self.search([query_of(case) for case in cases], FOR_A_LABEL, cheap=large and one_language)

    def against(
        self, question: str, language: str, rewording: str = "", sources: Sequence[Passage] = ()
    ) -> list[Passage]:
        """The passages likeliest to answer a question that is said to be unanswerable.

        Only keyword matches are embedded, unless some documents are in another language than the question.
        """
        found = self.search([question], FOR_A_GAP, cheap=self._corpus.languages == {language})[0]
        if rewording:
            more = self.by_terms([rewording], FOR_A_GAP)[0]
            found += [passage for passage in more if passage not in found][:_FOR_A_REWORDING]
        return [
            *(passage for passage in found if not any(overlaps(passage, own) for own in sources)),
            *sources,
        ]
