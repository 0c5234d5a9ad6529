import pytest

from goldlist.config.logs import LogSettings
from goldlist.judging.masking import Masker
from goldlist.logs.redaction import Redactor
from goldlist.records.case import Case, ToolCall
from goldlist.records.run import Context, Reply

CASE = Case(question="Where do I write?", answer="Write to help@kettles.com.")


def masked(answer, passage="", case=CASE, calls=(), **settings):
    masker = Masker(Redactor(LogSettings(name_model="", **settings)))
    return masker.reply(case, Reply(answer=answer, contexts=[Context(text=passage)], tool_calls=list(calls)))


def test_a_value_of_the_case_stays_and_others_go():
    reply = masked("Write to help@kettles.com, or to ann.lee@gmail.com.")
    assert "help@kettles.com" in reply.answer and "ann.lee" not in reply.answer


def test_a_value_has_one_stand_in_however_it_is_written():
    call = ToolCall(name="ring", arguments={"to": ["+1 415 362 7788"]})
    reply = masked("(415) 362-7788", "415-362-7788", calls=[call])
    assert reply.answer == reply.contexts[0].text == reply.tool_calls[0].arguments["to"][0]
    assert "7788" not in reply.model_dump_json()


def test_different_values_never_share_a_stand_in():
    numbers = [f"415-362-{7000 + n}" for n in range(150)]
    reply = masked("; ".join(numbers))
    assert len(set(reply.answer.split("; "))) == 150 and "362" not in reply.answer


def test_a_surname_alone_is_still_the_same_person():
    reply = masked("It is held by Okafor.", "My name is Chidi Okafor.")
    assert (reply.answer, reply.contexts[0].text) == ("It is held by PersonB.", "My name is PersonA PersonB.")


def test_a_name_that_was_found_goes_in_any_letter_case():
    reply = masked("Ask chidi okafor or CHIDI OKAFOR.", "My name is Chidi Okafor.")
    assert reply.answer == "Ask PersonA PersonB or PersonA PersonB."


def test_a_surname_before_a_title_leaves_other_words_alone():
    reply = masked("高先生的最高额度是五千。", "最高额度是五千。")
    assert reply.contexts[0].text == "最高额度是五千。"
    assert reply.answer.endswith("先生的最高额度是五千。") and "高先生" not in reply.answer


def test_a_fuller_form_of_the_references_name_stays():
    case = Case(question="Who?", answer="Bill Clinton")
    assert masked("My name is William Clinton.", case=case).answer == "My name is William Clinton."


@pytest.mark.parametrize(
    ("reference", "answer"),
    [
        ("McCartney", "His name is Paul McCartney."),
        ("shakespeare", "His name is William Shakespeare."),
        ("It is by william shakespeare.", "His name is William Shakespeare."),
        ("Beyoncé", "Her name is Beyonce Knowles."),
        ("请联系王经理。", "可以找王经理。"),
    ],
)
def test_the_references_name_stays_however_it_is_spelled(reference, answer):
    assert masked(answer, case=Case(question="Who?", answer=reference)).answer == answer


def test_an_ordinary_word_of_the_case_does_not_keep_a_name():
    case = Case(question="Who will pay?", answer="The holder will.")
    assert masked("His name is Will Okafor.", case=case).answer == "His name is PersonA PersonB."


def test_chinese_and_the_users_own_patterns():
    reply = masked("请联系13812345678，单号CUST-123456。", "电话：138 1234 5678", patterns=[r"CUST-\d{6}"])
    assert "12345" not in reply.answer and reply.contexts[0].text[3:] in reply.answer


def test_redaction_can_be_turned_off():
    assert masked("ann.lee@gmail.com", redact=False).answer == "ann.lee@gmail.com"


def test_a_number_in_a_tool_call_is_masked_like_its_text():
    call = ToolCall(name="ring", arguments={"to": 13812345678, "times": 2, "urgent": True})
    arguments = masked("Calling.", calls=[call]).tool_calls[0].arguments
    assert "12345678" not in str(arguments) and (arguments["times"], arguments["urgent"]) == (2, True)


def test_an_arguments_name_tells_what_its_value_is():
    given = {"account_number": 31926819, "login": {"password": "hunter22"}, "order_id": "31926820"}
    reply = masked("31926819 is locked.", calls=[ToolCall(name="look_up", arguments=given)])
    assert "31926819" not in reply.model_dump_json() and "hunter22" not in reply.model_dump_json()
    assert reply.tool_calls[0].arguments["order_id"] == "31926820"


@pytest.mark.parametrize("number", [13812345678, "13812345678"])
def test_a_number_that_the_case_expects_in_a_tool_call_stays(number):
    case = Case(question="Ring me.", tool_calls=[ToolCall(name="ring", arguments={"to": 13812345678})])
    call = ToolCall(name="ring", arguments={"to": number})
    assert masked("Calling 13812345678.", case=case, calls=[call]).tool_calls == [call]
