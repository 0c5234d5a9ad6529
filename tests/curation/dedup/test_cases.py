import pytest

from goldlist.config.dedup import DedupSettings
from goldlist.curation.dedup import CaseIndex, dedup_cases
from goldlist.errors import InputError
from goldlist.records.case import Case, Provenance, Span, ToolCall, Turn
from goldlist.records.traffic import Draw

SETTINGS = DedupSettings()
ASKED, REWORDED = "How long does a refund take?", "How long does the refund usually take?"


def quoted(doc, start=0):
    return [Span(doc=doc, start=start, end=start + 20, quote="x" * 20)]


def logged(question, count):
    draw = Draw(window="March", stratum="head", count=count)
    return Case(question=question, source="log", weight=count, provenance=Provenance(draws=[draw]))


def relation(one, other):
    [match] = CaseIndex(SETTINGS, [Case(question=ASKED, **one)]).admit(
        [Case(**{"question": REWORDED} | other)]
    )
    return "different" if match is None else "conflict" if match.conflict else "same"


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ({"answer": "5 days"}, {}, "same"),
        ({"answer": "5 days"}, {"answer": "A refund takes five days."}, "same"),
        ({"answer": "A week", "alternatives": ["7 days"]}, {"answer": "7 days"}, "same"),
        ({"answer": "5 days"}, {"answer": "5 days, not counting holidays"}, "same"),
        ({"answer": "5 days"}, {"answer": "10 days"}, "conflict"),
        ({"answer": "5 days"}, {"answer": "5 weeks"}, "conflict"),
        ({"answer": "Yes, at once."}, {"answer": "No, not at once."}, "conflict"),
        ({"answer": "It is instant."}, {"answer": "It is not instant."}, "conflict"),
        ({"answer": "It goes back to your card."}, {"answer": "It goes back to your wallet."}, "conflict"),
        ({"answer": "五个工作日"}, {"answer": "需要5个工作日"}, "same"),
        ({"answer": "5 days"}, {"outcome": "abstain"}, "conflict"),
        ({"tool_calls": [ToolCall(name="a")]}, {"tool_calls": [ToolCall(name="b")]}, "conflict"),
        (
            {"answer": "5 days", "evidence": quoted("a")},
            {"answer": "9 days", "evidence": quoted("b")},
            "conflict",
        ),
        (
            {"answer": "Ask the bank", "evidence": quoted("a")},
            {"answer": "Instant", "evidence": quoted("b")},
            "different",
        ),
        (
            {"answer": "5 days", "evidence": quoted("a")},
            {"answer": "5 days", "evidence": quoted("b")},
            "same",
        ),
        ({}, {"question": ASKED, "history": [Turn(role="user", content="I paid by card")]}, "different"),
    ],
)
def test_what_is_expected_decides_between_duplicate_conflict_and_new(one, other, expected):
    assert relation(one, other) == expected


def test_only_new_candidates_join_the_index():
    index = CaseIndex(SETTINGS)
    first, conflicting = Case(question=ASKED, answer="5 days"), Case(question=ASKED, answer="9 days")
    new, conflict = index.admit([first, conflicting])
    assert (new, conflict.case, conflict.conflict) == (None, first, True)
    again, other = index.admit([conflicting, Case(question="Do you ship abroad?")])
    assert (again.case, again.conflict, other) == (first, True, None)


def test_twenty_candidates_with_two_questions_count_as_two():
    """ragas#789"""
    candidates = [Case(question=question) for question in (ASKED, "Do you ship abroad?") * 10]
    assert CaseIndex(SETTINGS).admit(candidates).count(None) == 2


@pytest.mark.parametrize(
    ("sources", "approved", "winner"),
    [
        (("synthetic", "log"), (), 1),
        (("log", "expert"), (), 1),
        (("expert", "synthetic"), (1,), 1),
        (("log", "log"), (), 0),
    ],
)
def test_approved_beats_expert_beats_log_beats_synthetic(sources, approved, winner):
    cases = [
        Case(question=text, source=source) for text, source in zip((ASKED, REWORDED), sources, strict=True)
    ]
    result = dedup_cases(cases, SETTINGS, approved=[cases[n].id for n in approved])
    assert result.kept == [cases[winner]]
    [rejection] = result.rejections
    assert (rejection.reason, rejection.duplicate_of) == ("duplicate", cases[winner].id)


def test_approved_and_reflowed_cases_are_never_pushed_out():
    cases = [Case(question=ASKED), Case(question=REWORDED, source="reflow")]
    assert dedup_cases(cases, SETTINGS, approved=[cases[0].id]).kept == cases


def test_repeat_counts_add_up_and_the_approval_stands():
    expert = Case(question=ASKED, answer="5 days")
    [kept] = dedup_cases([logged(REWORDED, 30), logged(ASKED.lower(), 12), expert], SETTINGS).kept
    assert sorted(draw.count for draw in kept.provenance.draws) == [12, 30]
    assert (kept.weight, kept.content_hash) == (42, expert.content_hash)


def test_the_same_case_twice_is_counted_once():
    """deepeval#1925"""
    assert dedup_cases([logged(ASKED, 30)] * 2, SETTINGS).kept == [logged(ASKED, 30)]


def test_both_sides_of_a_conflict_stay_and_name_the_other_answer():
    cases = [Case(question=ASKED, answer="5 days"), Case(question=REWORDED, answer="10 days")]
    result = dedup_cases(cases, SETTINGS)
    assert [case.provenance.doubts[0].rpartition(": ")[2] for case in result.kept] == ["10 days", "5 days"]
    assert result.conflicts.keys() == {case.id for case in cases}


def test_a_conflict_under_one_id_keeps_both_answers_in_sight():
    result = dedup_cases(
        [Case(question=ASKED, answer="5 days"), Case(question=ASKED, answer="9 days")], SETTINGS
    )
    [kept], [rejection] = result.kept, result.rejections
    assert (kept.answer, rejection.reason, rejection.answer) == ("5 days", "conflict", "9 days")
    assert "9 days" in result.conflicts[kept.id]


def test_two_questions_under_one_id_are_an_error():
    with pytest.raises(InputError, match="id 7"):
        dedup_cases([Case(id="7", question=ASKED), Case(id="7", question="Do you ship abroad?")], SETTINGS)
