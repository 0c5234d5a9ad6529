"""The keyless verdicts on retrieved passages, and on whether a reply addresses its question."""

from collections.abc import Sequence

from goldlist.judging.protocols import Fact, Grade, Item, Verdicts
from goldlist.local import questions, ranker, support
from goldlist.local.agreement import facts, is_statement, polarity
from goldlist.local.content import content, length, share
from goldlist.local.extraction import find_answer
from goldlist.local.matching import Agreement, closest, key_words
from goldlist.local.nli import Nli
from goldlist.local.premises import premise
from goldlist.local.statements import statements
from goldlist.records.case import Case
from goldlist.retrieval.spans import span_scores
from goldlist.text import wording, words
from goldlist.text.counts import counted

_ON_TOPIC = 0.6
"""A passage with less than this share of a fact's words is not read for it."""
_MENTIONED = 0.75
_TELLING_WORDS = 3
"""A phrase with this many words that the question lacks does not stand in a passage by chance."""
_ANSWERS = -4.0
"""Text that holds the reference needs less confidence than text found from the question alone."""


def judge_context(
    item: Item, sheet: Verdicts, agreement: Agreement | None, claims: Sequence[support.Support], nli: Nli
) -> None:
    """With a reference, a passage is relevant when it states one of its facts; else when it answers."""
    passages = [context.text for context in item.reply.contexts or []]
    question = questions.in_context(item.case.question, item.case.history)
    drawn_on = {number for claim in claims if claim.verdict == "supported" for number in claim.passages}
    reference = item.case.answer or ""
    if agreement and not (polarity(reference) is not None and len(words(reference)) < 3):
        texts = facts(reference) if is_statement(reference) else [reference]
        given = (
            agreement.stated
            if len(agreement.stated) == len(texts)
            else [agreement.grade == "yes"] * len(texts)
        )
        sources = _sources(item, texts, passages, nli)
        sheet.facts = list(map(Fact, texts, given, map(bool, sources)))
        relevant = set[int]().union(*sources)
        used = drawn_on.union(*(found for found, stated in zip(sources, given, strict=True) if stated))
        enough: Grade = "yes" if all(sources) else "partly" if any(sources) else "no"
        reason = (
            f"The passages state {sum(map(bool, sources))} of the reference's {counted(len(texts), 'fact')}."
        )
        if enough == "yes" and _lacks_a_hop(item):
            enough, reason = "partly", "The passages state the answer, but not every step to it."
        if sheet.correctness == "yes" and claims and all(claim.verdict == "supported" for claim in claims):
            relevant, enough, reason = relevant or drawn_on, "yes", "They support a correct reply."
    else:
        answers = [find_answer(question, [passage]) for passage in passages]
        scores = {number: found.confidence for number, found in enumerate(answers) if found}
        best = max(scores.values(), default=0)
        relevant = {n for n, score in scores.items() if score > (-3 if n in drawn_on else max(0, best - 2))}
        used, enough = drawn_on, "yes" if relevant else "no"
        reason = f"{'A' if relevant else 'No'} passage seems to answer the question."
    if passages:
        sheet.sufficiency, sheet.reasons["sufficiency"] = enough, reason
        sheet.passages = [
            "irrelevant" if number not in relevant else "used" if number in used else "unused"
            for number in range(len(passages))
        ]


def _lacks_a_hop(item: Item) -> bool:
    evidence, contexts = item.case.evidence, item.reply.contexts or []
    several = len({span.hop for span in evidence}) > 1
    return several and not span_scores(evidence, contexts, len(contexts))["all_hops"]


def _sources(item: Item, texts: Sequence[str], passages: Sequence[str], nli: Nli) -> list[set[int]]:
    """For each fact of the reference, the passages that state it."""
    question, reference = item.case.question, item.case.answer or ""
    if not is_statement(reference):
        return [{number for number, passage in enumerate(passages) if _states_answer(item.case, passage)}]
    places = [
        (fact, number)
        for fact, text in enumerate(texts)
        for number, passage in enumerate(passages)
        if share(content(text).distinct, content(premise(text, [passage]).narrow).distinct) >= _ON_TOPIC
    ]
    alone = support.check(
        [support.Assertion(texts[fact], (passages[n],), question, len(texts)) for fact, n in places], nli
    )
    sources: list[set[int]] = [set() for _ in texts]
    for (fact, number), found in zip(places, alone, strict=True):
        if found.is_entailed:
            sources[fact].add(number)
    rest = [fact for fact, found in enumerate(sources) if not found]
    together = support.check(
        [support.Assertion(texts[fact], tuple(passages), question, len(texts)) for fact in rest], nli
    )
    for fact, found in zip(rest, together, strict=True):
        if found.is_entailed:
            sources[fact] = set(found.passages)
    return sources


def _states_answer(case: Case, passage: str) -> bool:
    """A passage may mention a short answer, such as a year or a name, and say nothing on the question."""
    references = [case.answer or "", *case.alternatives]

    def mentions(text: str) -> bool:
        return closest(case.question, references, text).recall >= _MENTIONED

    if not mentions(passage):
        return False
    phrases = [text for text in references if length(key_words(case.question, text)) >= _TELLING_WORDS]
    if any(wording(text) in wording(passage) for text in (*phrases, *(span.quote for span in case.evidence))):
        return True
    texts = [statement.text for statement in statements(passage)]
    places = [place for place, text in enumerate(texts) if mentions(text)]
    question = questions.in_context(case.question, case.history)
    found = find_answer(question, ["\n\n".join(" ".join(texts[max(at - 1, 0) : at + 1]) for at in places)])
    if found and not mentions(found.titled):  # The sentence before a mention gave some other answer.
        found = find_answer(question, ["\n\n".join(texts[at] for at in places)])
    return bool(found and found.confidence > _ANSWERS)


def judge_relevance(item: Item, sheet: Verdicts, claims: Sequence[support.Support]) -> None:
    """No verdict is given on a few bare words that neither the reference nor a passage vouches for."""
    question, reply = questions.in_context(item.case.question, item.case.history), item.reply.answer
    if sheet.behaviour != "answer":
        sheet.relevance, sheet.reasons["relevance"] = "partly", "The reply responds without answering."
    elif sheet.correctness == "yes":
        sheet.relevance, sheet.reasons["relevance"] = "yes", "The reply is correct."
    elif polarity(reply) is not None and questions.kind(question) == "yes_no":
        sheet.relevance, sheet.reasons["relevance"] = "yes", "The reply says yes or no."
    else:
        passages = [context.text for context in item.reply.contexts or []]
        texts = [] if support.is_fragment(reply) else [reply]
        if claims and all(claim.verdict == "supported" for claim in claims):
            texts.append(premise(f"{reply} {question}" if not texts else reply, passages).narrow)
        if texts:
            model = ranker.model_for(question, *texts)
            score = max(ranker.relevance([(question, text) for text in texts], model))
            sheet.relevance = "yes" if score > -2 else "partly" if score > -5 else "no"
            sheet.reasons["relevance"] = f"A ranking model gives it log-odds of {score:.1f} as an answer."
