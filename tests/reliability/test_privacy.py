"""Keys, and the personal data of a log, reach no file, message or model."""

import json

import pytest

from goldlist.tables import write_rows
from tests.reliability.processes import Command
from tests.reliability.workspaces import KEY, MODEL, configure, holders

PERSONAL = {
    "Please send my invoice to {}, how do I change the billing address?": "zofia.wren@postbox.example.net",
    "Can support call me on {} about a failed restore?": "+44 7911 123456",
    "Why was my card {} charged twice this month?": "4539 1488 0343 6467",
    "Can I pay the yearly plan from {} by bank transfer?": "DE89 3704 0044 0532 0130 00",
    "The agent at {} cannot reach the servers, what do I check?": "81.2.69.142",
    "Why is my token {} refused by the API?": "ghp_Zr81kQw0Lm2Xc9Vb7Nn4Tt6Yy3Uu5Ii1Oo8P",
    "My name is {} and I cannot restore my files, what now?": "Zofia Wrenfield",
    "我的手机号是{}，怎么恢复删除的文件？": "13812345678",
    "我的身份证号是{}，怎么开发票？": "11010519491231002X",
}
USER = "quentin.marsh@postbox.example.net"


def rows():
    for number, (question, value) in enumerate(PERSONAL.items()):
        for repeat in range(3):
            yield {
                "time": f"2026-11-0{repeat + 1}T10:0{number}:00Z",
                "session": f"{USER}/{number}/{repeat}",
                "user": USER,
                "question": question.format(value),
                "answer": f"You wrote: {question.format(value)} I do not know.",
                "contexts": [f"Account note: {question.format(value)}"],
                "history": [{"role": "user", "content": question.format(value)}] * (repeat == 2),
                "feedback": "down",
                "comment": f"Again: {question.format(value)}",
            }


def test_personal_data_of_a_log_is_nowhere(copy_of, server):
    root = copy_of("new")
    log = root.parent / "log.jsonl"
    write_rows(log, rows())
    write_rows(root.parent / "replies.jsonl", rows())
    with log.open("a") as out:
        out.write(f'{{"question": "cut off, {USER}\n["{USER}"]\n{{"time": "{USER}", "question": "Why?"}}\n')
        out.write((root / "sample" / "log.jsonl").read_text())
    configure(root, "logs", files=[str(log)])
    said = " ".join(question.format(value) for question, value in PERSONAL.items())
    (root.parent / "system.py").write_text(
        f"def ask(question):\n    if len(question) % 7 == 0: raise ValueError({said!r})\n"
        f"    return {said!r}, [{said!r}]\n"
    )
    printed = ""
    for line in [
        "sample --size 12",
        "build --size 24",
        "coverage --draft",
        "fill",
        "reflow",
        "run --draft --target ../system.py:ask",
        "judge ../replies.jsonl --out judged",
        "review export sheet.xlsx",
    ]:
        outcome = Command(root, *line.split(), "--json").wait()
        assert outcome.status in (0, 3), outcome.stderr
        printed += outcome.stdout + outcome.stderr
    sent = " ".join(call.system + call.user for call in server.calls)
    assert "charged twice" in sent and holders(root, "charged twice")
    assert '"origin":"log.jsonl, line 28"' in (root / "data" / "rejected.jsonl").read_text()
    leaks = {
        value: [*holders(root, value), *["a request"] * (value in sent), *["a message"] * (value in printed)]
        for value in [*PERSONAL.values(), USER, KEY]
    }
    assert {value: places for value, places in leaks.items() if places} == {}


@pytest.mark.parametrize("status", [400, 401, 404, 429, 500])
def test_a_key_that_a_server_repeats_goes_no_further(copy_of, server, status):
    root = copy_of("scored")
    configure(root, "llm", attempts=1)
    server.fault = lambda call: (status, f"Bad request from {call.headers['authorization']}", {})
    for line in ("synth --size 2", "run --repeats 2", f"run --target {MODEL}"):
        outcome = Command(root, *line.split(), "--json").wait()
        assert outcome.status in (2, 3)
        assert KEY not in outcome.stdout + outcome.stderr
    assert holders(root, KEY) == []


@pytest.mark.parametrize(
    "pasted", ["{}\n", "{}\nmore", "“{}”"], ids=["line end", "two lines", "curly quotes"]
)
def test_a_badly_pasted_key_is_not_shown(copy_of, monkeypatch, pasted):
    root = copy_of("scored")
    monkeypatch.setenv("OPENAI_API_KEY", pasted.format(KEY))
    outcome = Command(root, "run", "--repeats", 2, "--json").wait()
    assert outcome.status == 0 or "OPENAI_API_KEY" in outcome.document["error"]
    assert KEY not in outcome.stdout + outcome.stderr
    assert holders(root, KEY) == []


def test_keys_in_a_targets_address_or_error_are_not_kept(copy_of, server, monkeypatch):
    root, plain = copy_of("scored"), "plainwordsecret"
    monkeypatch.setenv("SYSTEM_TOKEN", plain)
    (root.parent / "system.py").write_text(
        "import os\ndef ask(question):\n"
        "    raise OSError('refused: ' + os.getenv('OPENAI_API_KEY') + ' and ' + os.getenv('SYSTEM_TOKEN'))\n"
    )
    address = server.url.replace("//", f"//me:{plain}@")
    for target in ("../system.py:ask", f"{address}/ask?key={plain}", server.url + "/${SYSTEM_TOKEN}/ask"):
        outcome = Command(root, "run", "--target", target, "--json").wait()
        assert outcome.status in (2, 3)
        seen = outcome.stdout + outcome.stderr + json.dumps([call.body for call in server.calls])
        assert KEY not in seen and plain not in seen, target
    assert holders(root, KEY) == holders(root, plain) == []
