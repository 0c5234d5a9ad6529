import asyncio

import pytest

from goldlist.records.document import Document, Passage
from goldlist.synthesis.local.writer import LocalWriter
from goldlist.synthesis.protocols import Assignment, Draft, Fault
from goldlist.text import language


def passage(text, title="Backups"):
    return Passage("a.md", 0, len(text), text, (title,), language(text))


def writer(title="Backups"):
    return LocalWriter({"a.md": Document("a.md", "", title)})


def write(type, *passages):
    return asyncio.run(
        writer(passages[0].headings[0]).write([Assignment(type, (source,)) for source in passages])
    )


@pytest.mark.parametrize(
    ("type", "text", "question"),
    [
        (
            "operational",
            "## Resetting Your Password\n\n1. Open Settings.\n2. Select Reset.",
            "How do I reset my password?",
        ),
        ("operational", "To pause your backups, run `cairn pause`.", "How do I pause my backups?"),
        ("operational", "You can verify backups by running\n`cairn check`.", "How do I verify backups?"),
        (
            "factual",
            "## Where are backups kept?\n\nBackups are kept in Oslo and Rome.",
            "Where are backups kept?",
        ),
        ("factual", "A backup is a copy of your files at one time.", "What is a backup?"),
        ("factual", "If a backup fails, the agent sends an email.", "What happens if a backup fails?"),
        ("factual", "Only an owner can delete old backups.", "Who can delete old backups?"),
        ("factual", "The Solo plan costs $6 per device each month.", "How much does the Solo plan cost?"),
        ("factual", "## Where data is stored\n\nBackups are kept in Oslo and Rome.", "Where is data stored?"),
        ("factual", "The default backup interval is 4 hours.", "What is the default backup interval?"),
        ("operational", "If you want to throttle backups you can set `rate`.", "How do I throttle backups?"),
        (
            "operational",
            "To mount backups, first install `fuse`.",
            "What do I need to install to mount backups?",
        ),
        (
            "factual",
            "## `dns.lookup(name)`\n\nIf `name` is not a valid host, an error will be thrown.",
            "With `dns.lookup()`, what happens if `name` is not a valid host?",
        ),
        ("operational", "## 重置密码\n\n1. 打开设置。\n2. 点击重置。", "如何重置密码？"),
        ("operational", "要暂停你的备份，请运行 `cairn pause`。", "如何暂停我的备份？"),
        ("operational", "你可以使用 `cairn check` 来校验备份。", "如何校验备份？"),
        ("factual", "## 一、备份存在哪里\n\n备份保存在上海和北京的数据中心。", "备份存在哪里？"),
        ("factual", "## 快照\n\n快照是指磁盘在某一时刻的完整副本。", "什么是快照？"),
        ("factual", "## 团队版\n\n团队版每台设备每月收费80元。", "团队版每台设备每月收费多少元？"),
        ("factual", "## 退款\n\n退款会在10个工作日内到账。", "退款会在多长时间内到账？"),
        ("factual", "## 备份\n\n如果备份失败，客户端会发送一封邮件。", "如果备份失败，会怎样？"),
    ],
)
def test_questions_come_with_their_quote(type, text, question):
    (draft,) = write(type, passage(text))
    assert draft.question == question
    assert draft.quotes[0].text in text
    assert text.endswith(draft.quotes[0].text)


def test_a_prohibition_is_answered_with_no():
    (draft,) = write("factual", passage("You cannot restore expired backups."))
    assert (draft.question, draft.answer) == (
        "Can I restore expired backups?",
        "No. You cannot restore expired backups.",
    )


@pytest.mark.parametrize(
    "text",
    [
        "To do this, run `cairn pause`.",
        "To change the value, use `cairn set`.",
        "To restore backups, see the guide for more.",
        "But to pause your backups, run `cairn pause`.",
        "If set to true, the agent pauses backups.",
        "If the `--json` flag is given, the output will be JSON.",
        "As shown above, it lasts 30 days.",
        "## Next steps\n\n- Pricing\n- Security",
        "## 安装说明\n\n1. 打开设置。\n2. 点击安装。",
        "| Name | Type |\n|---|---|\n| `title` | `str` |",
        "| Question | Answer |\n|---|---|\n| Can I pay by card? | |",
        "Index: 1; Name: Roy Berry; City: Oslo",
        "In Cairn it can be used to restore backups.",
        "## Type casting\n\n- Use a static cast.\n- Avoid other casts.",
        "## 气象局\n\n气象局是海洋署属下的6个部门之一。",
        "要关闭它，请运行 `cairn stop`。",
        "要了解 Cairn 的备份，请阅读用户指南。",
        "如果你需要 Gzip 支持，可以使用 `GzipMiddleware`。",
        "## 团队版\n\n这个团队版每月收费80元。",
        "要备份数据库，例如 `orders` 表，请运行 `cairn dump`。",
        "如需系统安装信息，请见 Cairn 网站。",
        "要获得有关指引，请运行 `cairn help`。",
        "## Build process\n\n- Create an environment.\n- Generate a wheel.",
        "## Why are old backups kept? How do I purge backups?\n\nOld backups protect files from slow damage.",
        "## What is a backup manifest?\n\nFor the contents of a backup manifest, see Section 12.1.",
        "## 快照存在哪里？\n\n快照保存在上海的数据中心。恢复时 Cairn\n会读取快照。",
        "## How do I install Cairn from disc?\n\nBoot from the disc. Read the [Cairn\n\nManual](m.html).",
        "To find backups, run either:\n\n* `cairn find`\n\n  It is slow.\n\n* `cairn grep`",
        "| Value | Meaning |\n|---|---|\n| x | The password is kept elsewhere |",
        "## 什么是容器镜像\n\n容器都从容器镜像开始运行起来。",
    ],
)
def test_nothing_is_asked_that_needs_the_page(text):
    for type in ("factual", "operational"):
        assert writer().prospect(passage(text), type) == 0
        assert [fault.reason for fault in write(type, passage(text))] == ["unsuitable_passage"]


def test_what_two_pages_both_say_is_asked_once():
    """ragas#789"""
    first, again, other = write(
        "operational",
        passage("To pause backups, run `cairn pause`."),
        passage("You can use `cairn pause` to pause backups in Cairn."),
        passage("To resume backups, run `cairn resume`."),
    )
    assert [type(result) for result in (first, again, other)] == [Draft, Fault, Draft]


def test_a_reference_page_lends_its_name():
    text = "This command removes unused packages. If the `--json` flag is given, the output will be JSON."
    asked = [draft.question for draft in write("factual", *[passage(text, "npm-prune")] * 2)]
    assert asked == [
        "What does npm-prune do?",
        "With npm-prune, what happens if the `--json` flag is given?",
    ]


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("| Plan | Price |\n|---|---|\n| Solo | $6 |", "What is the price of the Solo plan?", "$6"),
        ("## In Europe\n\nPlan: Solo; Seats: 3", "How many seats does the Solo plan have (In Europe)?", "3"),
        ("| 套餐 | 月费 |\n|---|---|\n| 团队版 | 80元 |", "团队版的月费是多少？", "80元"),
        (
            "Question: Can I pay by bank transfer?; Answer: Yes; ask us. It takes a week",
            "Can I pay by bank transfer?",
            "Yes; ask us. It takes a week",
        ),
        (
            "## A.2.1. In Europe\n\nPlan: Solo; Seats: 3",
            "How many seats does the Solo plan have (In Europe)?",
            "3",
        ),
        (
            "Owners need Multi-Factor Authentication (MFA).",
            "What does MFA stand for?",
            "Multi-Factor Authentication",
        ),
        ("#### `retries`\n\n* Default: 2\n* Type: Number", "What is the default of `retries`?", "Default: 2"),
        (
            "`Client` takes these options:\n\n* `retries` - How often a request is sent again.",
            "What is `retries` in `Client`?",
            "`retries` - How often a request is sent again.",
        ),
    ],
)
def test_cells_options_and_abbreviations_have_short_answers(text, question, answer):
    (draft,) = write("factual", passage(text))
    assert (draft.question, draft.answer) == (question, answer)
    assert answer in draft.quotes[0].text


def test_an_answer_takes_the_command_that_it_leads_into():
    text = "## How do I list old backups?\n\nTo list old backups, run the command\n\n```\ncairn ls --old\n```"
    (draft,) = write("operational", passage(text))
    assert draft.answer == "To list old backups, run the command\ncairn ls --old"


def test_a_long_table_is_not_asked_about_row_after_row():
    rows = "".join(
        f"| {name} | ${len(name)} |\n" for name in ("Solo", "Team", "Business", "School", "Charity")
    )
    drafts = write("factual", *[passage(f"| Plan | Price |\n|---|---|\n{rows}")] * 5)
    assert [type(draft) for draft in drafts] == [Draft] * 3 + [Fault] * 2


def test_the_models_question_keeps_what_narrows_its_sentence_and_speaks_as_the_user():
    shortest = passage("The shortest backup interval is 15 minutes.")
    kept = passage("Cairn keeps your backups for 60 days.")
    asked = [
        draft.question for draft in write("factual", shortest, shortest, kept) if isinstance(draft, Draft)
    ]
    assert asked == ["What is the shortest backup interval?", "How long does Cairn keep my backups?"]


def test_it_says_what_it_cannot_write():
    assert writer().supports("factual", "en", "en")
    assert writer().supports("operational", "zh", "zh")
    assert not writer().supports("factual", "zh", "en")
    assert not writer().supports("factual", "de", "de")
    assert not writer().supports("multi_hop", "en", "en")
