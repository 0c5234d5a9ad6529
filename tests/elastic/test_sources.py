"""An index as the corpus, the log and the retriever, on a real OpenSearch."""

from datetime import UTC, date, datetime, timedelta

import pytest

from goldlist.corpus import load_corpus
from goldlist.elastic.documents import IndexRetriever
from goldlist.elastic.indices import searchable
from goldlist.elastic.logs import IndexLog
from goldlist.errors import InputError
from goldlist.logs.events import read_events
from goldlist.workspace.pool import read_pool
from goldlist.workspace.runs import read_run

MODEL = "anthropic:claude-sonnet-5-6"
MODELS = {"answerer": MODEL, "judge": MODEL, "writer": MODEL}
SHARDS = {"settings": {"number_of_shards": 3}}


def test_a_corpus_is_complete_past_ten_thousand_hits(opensearch, make_workspace):
    pages = {f"p{n:05}": {"content": f"Page {n} 的内容", "title": f"T{n}"} for n in range(12_345)}
    index = opensearch.add("kb", pages | {"blank": {"title": "No text"}}, **SHARDS)

    corpus = load_corpus(make_workspace(elastic=opensearch.settings, corpus={"path": f"elastic:{index}"}))

    assert list(corpus.documents) == list(pages)
    assert (corpus.documents["p12344"].text, corpus.documents["p12344"].title) == (
        "Page 12344 的内容",
        "T12344",
    )
    assert [("blank" in name, cause) for name, cause in corpus.skipped] == [(True, "no text")]


def test_a_text_field_with_no_usual_name_is_asked_for(opensearch, make_workspace):
    index = opensearch.add("kb", {"1": {"page": {"prose": "Line one.\r\nLine two."}, "author": "Ops"}})
    corpus = {"path": f"elastic:{index}"}
    with pytest.raises(InputError, match=r"Set text_field .* author, page\.prose"):
        load_corpus(make_workspace(elastic=opensearch.settings, corpus=corpus))
    named = make_workspace(elastic=opensearch.settings | {"text_field": "page.prose"}, corpus=corpus)
    assert load_corpus(named).documents["1"].text == "Line one.\nLine two."


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("{}-missing", "has no index"),
        ("{}-none-*", "has no index"),
        ("", "no index name"),
        ("_all", "no index"),
    ],
)
def test_a_wrong_index_is_named(opensearch, make_workspace, cli, name, message):
    make_workspace(elastic=opensearch.settings, corpus={"path": "elastic:" + name.format(opensearch.prefix)})
    assert message in cli("documents", status=2)


def test_a_log_is_read_whole_and_oldest_first(opensearch, make_workspace):
    start = datetime(2026, 3, 1, tzinfo=UTC)
    events = {
        f"e{n:05}": {"@timestamp": (start + timedelta(hours=n // 10)).isoformat(), "question": f"Plan {n}?"}
        for n in reversed(range(10_500))
    }
    opensearch.add("logs-a", dict(list(events.items())[::2]), **SHARDS)
    opensearch.add("logs-b", dict(list(events.items())[1::2]))
    workspace = make_workspace(elastic=opensearch.settings)
    log, settings = IndexLog.named(f"elastic:{opensearch.prefix}-logs-*", workspace), workspace.config.logs

    read = list(read_events(log, settings))

    assert sorted(event.question for event in read) == sorted(row["question"] for row in events.values())
    assert [event.time for event in read] == sorted(event.time for event in read)
    day = start.date() + timedelta(10)
    near = list(read_events(log, settings.model_copy(update={"since": day, "until": day})))
    assert sum(event.time.date() == day for event in near) == 240 and len(near) == 720


def test_shards_that_the_window_rules_out_are_no_failure(opensearch, make_workspace):
    for month in (3, 4):
        events = {f"e{n}": {"@timestamp": f"2026-0{month}-10", "question": f"Plan {n}?"} for n in range(1001)}
        opensearch.add(f"logs-{month}", events)
    workspace = make_workspace(elastic=opensearch.settings, logs={"since": date(2026, 4, 1)})
    log = IndexLog.named(f"elastic:{opensearch.prefix}-logs-*", workspace)
    assert len(list(read_events(log, workspace.config.logs))) == 1001


def test_sample_reads_an_index_and_keeps_no_raw_text(opensearch, make_workspace, cli):
    asked = ["How do I restore a deleted folder?"] * 3 + ["Send my invoice to jo.doe@corp-mail.com please"]
    index = opensearch.add("logs", {f"e{n}": {"request": {"text": text}} for n, text in enumerate(asked)})
    logs = {"files": [f"elastic:{index}"], "columns": {"question": "request.text"}, "name_model": ""}
    workspace = make_workspace(elastic=opensearch.settings, logs=logs)

    summary = cli("sample", "--size", 2, "--no-label", "--json")

    assert (summary["queries"], summary["distinct"], summary["added"]) == (4, 2, 2)
    assert all(case.provenance.origin.startswith(f"elastic:{index}, hit ") for case in read_pool(workspace))
    assert not any(b"jo.doe" in path.read_bytes() for path in workspace.root.rglob("*") if path.is_file())
    assert cli("sample", f"elastic:{index}", "--size", 2, "--no-label", "--json")["added"] == 0


def test_the_target_searches_pushed_passages_only_while_they_are_current(
    opensearch, released, cli, llm_server
):
    workspace = released(opensearch.settings, models=MODELS)
    assert "goldlist elastic push" in cli("run", "--target", "elastic", status=2)
    cli("elastic", "push")

    summary = cli("run", "--target", "elastic", "--json")

    run, results = read_run(workspace.runs / summary["id"])
    assert run.target == f"elastic:{opensearch.prefix}-passages bm25-k4 ({MODEL})"
    assert [result.reply.contexts[0].doc for result in results] == [r.case.evidence[0].doc for r in results]
    (workspace.root.parent / "docs" / "new.md").write_text("# New\n\nRefunds now take a week.\n")
    assert "goldlist elastic push" in cli("run", "--target", "elastic", status=2)


def test_the_target_searches_an_index_of_the_users(opensearch, released, cli, llm_server):
    index = opensearch.add("kb", {"c1": {"body": "Refunds are paid within 14 days of a cancellation."}})
    workspace = released(opensearch.settings, models=MODELS)
    results = read_run(workspace.runs / cli("run", "--target", f"elastic:{index}", "--json")["id"])[1]
    assert [result.scores["recall_at_k"] for result in results] == [1, 0, 0]


def test_a_question_is_never_query_syntax_and_never_too_long(opensearch, released, cli):
    workspace = released(opensearch.settings)
    cli("elastic", "push")
    filler = " ".join(f"w{n}" for n in range(3000)) + "".join(map(chr, range(0x5000, 0x5800)))
    queries = ['-refunds AND title:(" /* ~ \\', f"{filler} refunds", "？！"]
    found = IndexRetriever(workspace, searchable(workspace)).search(queries, 1)
    assert [[hit.passage.doc for hit in hits] for hits in found] == [["billing.md"], ["billing.md"], []]


def test_a_corpus_that_is_an_index_is_not_copied_or_changed(opensearch, released, make_workspace, cli):
    released(opensearch.settings)
    cli("elastic", "push")
    own = opensearch.held("passages")
    make_workspace(elastic=opensearch.settings, corpus={"path": f"elastic:{opensearch.prefix}-passages"})
    assert "not copied" in cli("elastic", "push")
    assert opensearch.held("passages") == own

    index = opensearch.add("kb", {"1": {"text": "Theirs."}})
    make_workspace(elastic=opensearch.settings, corpus={"path": f"elastic:{index}"})
    cli("elastic", "push")
    assert (opensearch.held("passages"), opensearch.held("kb")) == ({}, {"1": {"text": "Theirs."}})


def test_semantic_text_and_workflows_need_elasticsearch(opensearch, released, make_workspace, cli):
    released(opensearch.settings | {"kibana_url": opensearch.settings["url"]})
    assert "is OpenSearch" in cli("elastic", "workflow", "--upload", status=2)
    make_workspace(elastic=opensearch.settings | {"inference_id": "elser"})
    assert "no semantic_text" in cli("elastic", "push", status=2)


def test_reflow_reads_an_index(opensearch, released, cli, llm_server):
    bad = {
        "question": "How do I move my backups to another region?",
        "answer": "No idea.",
        "feedback": "down",
    }
    index = opensearch.add("logs", {"e1": bad, "e2": {"question": "What does it cost?", "feedback": "up"}})
    released(opensearch.settings, models=MODELS, logs={"name_model": ""}, retrieval={"method": "bm25"})
    summary = cli("reflow", f"elastic:{index}", "--json")
    assert (summary["events"], [case["question"] for case in summary["cases"]]) == (2, [bad["question"]])
