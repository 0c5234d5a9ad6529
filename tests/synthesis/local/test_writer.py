import asyncio

import pytest

from goldlist.records.document import Passage
from goldlist.synthesis.local.writer import LocalWriter
from goldlist.synthesis.protocols import Assignment, Draft, Fault


def passage(text, title="Backups"):
    return Passage("a.md", 0, len(text), text, (title,))


def write(type, *passages):
    return asyncio.run(LocalWriter().write([Assignment(type, (source,)) for source in passages]))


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
    ],
)
def test_nothing_is_asked_that_needs_the_page(text):
    for type in ("factual", "operational"):
        assert LocalWriter().prospect(passage(text), type) == 0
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


def test_it_says_what_it_cannot_write():
    writer = LocalWriter()
    assert writer.supports("factual", "en")
    assert not writer.supports("factual", "zh")
    assert not writer.supports("multi_hop", "en")
