"""Elasticsearch's real client against a fake server: credentials, TLS, failures and semantic_text."""

import ssl
from base64 import b64encode

import pytest
import trustme

from goldlist.corpus import load_corpus
from goldlist.elastic.documents import IndexRetriever
from goldlist.elastic.indices import searchable
from goldlist.elastic.server import Server
from goldlist.errors import IncompleteError, InputError
from goldlist.workspace import Workspace
from tests.fakes.elasticsearch_server import KEY, ApiError, FakeElasticsearch

TEXT = {"text": {"type": "text"}}


def test_push_is_idempotent_through_the_elasticsearch_client(elasticsearch, released, cli):
    released(elasticsearch.settings)
    cli("elastic", "push")
    assert elasticsearch.documents["eval-cases"].keys() == {"q1", "q2", "q3"}
    assert "goldlist" in elasticsearch.mappings["eval-executions"]["_meta"]
    elasticsearch.requests.clear()
    cli("elastic", "push")
    assert not [path for method, path in elasticsearch.requests if method == "PUT" or "_bulk" in path]
    assert not elasticsearch.scrolls


def test_a_busy_item_is_sent_again_and_a_refused_one_loses_its_old_text(elasticsearch, released, cli):
    workspace = released(elasticsearch.settings)
    busy = {"q2"}

    def refuse(name, source):
        if name in busy:
            busy.clear()
            raise ApiError(429, "es_rejected_execution_exception", "the queue is full")
        if name == "billing.md" and "30 days" in source["text"]:
            raise ApiError(400, "document_parsing_exception", "failed to parse")

    elasticsearch.refuse = refuse
    cli("elastic", "push")
    assert not busy and "q2" in elasticsearch.documents["eval-cases"]
    (workspace.root.parent / "docs" / "billing.md").write_text("# Billing\n\nRefunds take 30 days.\n")
    shown = cli("elastic", "push", status=3)
    assert "Failed in eval-documents: billing.md: document_parsing_exception: failed to parse" in shown
    assert "billing.md" not in elasticsearch.documents["eval-documents"]


def test_an_inference_endpoint_remaps_only_the_passages(elasticsearch, released, make_workspace, cli):
    released(elasticsearch.settings)
    cli("elastic", "push")
    workspace = make_workspace(
        elastic=elasticsearch.settings | {"inference_id": "elser"}, corpus={"path": "../docs"}
    )
    elasticsearch.requests.clear()
    cli("elastic", "push")

    dropped = [path for method, path in elasticsearch.requests if method == "DELETE" and "scroll" not in path]
    assert dropped == ["/eval-passages"]
    semantic = elasticsearch.mappings["eval-passages"]["properties"]["semantic"]
    assert semantic == {"type": "semantic_text", "inference_id": "elser"}
    ((hit,),) = IndexRetriever(workspace, searchable(workspace)).search(["refunds"], 4)
    assert hit.passage.doc == "billing.md"
    assert elasticsearch.queries[-1] == {"semantic": {"field": "semantic", "query": "refunds"}}


def test_a_key_that_only_reads_can_search_the_passages(elasticsearch, released, cli, llm_server):
    released(elasticsearch.settings, models=dict.fromkeys(("answerer", "judge"), "openai:gpt-4o-mini"))
    cli("elastic", "push")
    elasticsearch.fault = lambda request: (403, {}) if {"_refresh", "_bulk"} & set(request.steps) else None
    assert cli("run", "--target", "elastic", "--json")["metrics"]["recall_at_k"]["mean"] == 1


def test_a_users_semantic_text_field_is_searched(elasticsearch, make_workspace):
    elasticsearch.add(
        "kb", {"content": {"type": "semantic_text"}}, {"1": {"content": "Refunds take a week."}}
    )
    workspace = make_workspace(elastic=elasticsearch.settings, corpus={"path": "elastic:kb"})
    ((hit,),) = IndexRetriever(workspace, searchable(workspace)).search(["refunds"], 4)
    assert (hit.passage.doc, hit.passage.text) == ("1", "Refunds take a week.")
    assert elasticsearch.queries[-1] == {"semantic": {"field": "content", "query": "refunds"}}


@pytest.mark.parametrize("fault", [None, "failed shard", "timeout", "lost page"])
def test_a_scan_is_whole_or_an_error(elasticsearch, make_workspace, fault):
    elasticsearch.add("kb", TEXT, {str(n): {"text": f"Page {n}"} for n in range(2500)})
    workspace = make_workspace(elastic=elasticsearch.settings, corpus={"path": "elastic:kb"})

    def spoil(request):
        if (request.command, request.steps) != ("POST", ["_search", "scroll"]):
            return None
        if fault == "lost page":  # as when a reply is lost and the client asks again
            elasticsearch.handle(request)
        status, page = elasticsearch.handle(request)
        page["timed_out"] = fault == "timeout"
        page["_shards"]["failed"] = int(fault == "failed shard")
        return status, page

    elasticsearch.fault = spoil
    if fault:
        with pytest.raises(IncompleteError, match="kb"):
            load_corpus(workspace)
    else:
        assert len(load_corpus(workspace).documents) == 2500
    assert not elasticsearch.scrolls


@pytest.mark.parametrize("key", [f"{KEY}\n", f"ApiKey {KEY}", "fake-id:fake-key"])
def test_a_key_works_as_it_is_usually_pasted(elasticsearch, released, cli, monkeypatch, key):
    released(elasticsearch.settings)
    monkeypatch.setenv("ELASTICSEARCH_API_KEY", key)
    assert cli("elastic", "push", "--json")["version"] == "v1"


def test_credentials_never_reach_a_message(elasticsearch, released, cli, monkeypatch):
    released(elasticsearch.settings)
    monkeypatch.delenv("ELASTICSEARCH_API_KEY")
    assert "needs credentials. Set ELASTICSEARCH_API_KEY" in cli("elastic", "push", status=2)
    monkeypatch.setenv("ELASTICSEARCH_USERNAME", "elastic")
    assert "Set both" in cli("elastic", "push", status=2)
    monkeypatch.setenv("ELASTICSEARCH_PASSWORD", "密码 hunter2")
    assert "refused the credentials" in cli("elastic", "push", status=2)

    encoded = b64encode("elastic:密码 hunter2".encode()).decode()
    elasticsearch.authorization = f"Basic {encoded}"
    echo = {"error": f"proxy: bad header Basic {encoded} (密码 hunter2)"}
    elasticsearch.fault = lambda request: (400, echo) if request.steps else None
    shown = cli("elastic", "push", status=2)
    assert "answered 400: proxy: bad header" in shown and encoded not in shown and "hunter2" not in shown


@pytest.mark.parametrize(
    "url", ["https://me:hunter2@localhost", "localhost:9200", "http://localhost/?k=hunter2"]
)
def test_a_wrong_address_is_refused_unquoted(make_workspace, monkeypatch, url):
    with pytest.raises(InputError, match=r"elastic\.url") as in_file:
        make_workspace(elastic={"url": url})
    monkeypatch.setenv("ELASTICSEARCH_URL", url)
    with pytest.raises(InputError, match="ELASTICSEARCH_URL") as in_environment:
        Server(make_workspace())
    assert "hunter2" not in f"{in_file.value} {in_environment.value}"


@pytest.mark.parametrize("product", ["Elasticsearch", "OpenSearch"])
def test_tls_trusts_only_the_named_authority(make_workspace, monkeypatch, product):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    monkeypatch.setenv("ELASTICSEARCH_API_KEY", KEY)
    with FakeElasticsearch(tls) as fake:
        fake.add("kb", TEXT, {})
        fake.headers = fake.headers if product == "Elasticsearch" else ()
        with pytest.raises(InputError, match="Set ca_file"):
            Server(make_workspace(elastic={"url": fake.url}))
        workspace = make_workspace(elastic={"url": fake.url, "ca_file": "ca.pem"})
        with pytest.raises(InputError, match=r"ca\.pem is missing"):
            Server(workspace)
        authority.cert_pem.write_to_path(workspace.root / "ca.pem")
        with Server(Workspace(workspace.root)) as server:
            assert (server.is_opensearch, server.fields("kb")) == (product == "OpenSearch", {"text": "text"})


def test_a_key_that_may_not_read_the_root_still_works(elasticsearch, released, cli):
    released(elasticsearch.settings)
    elasticsearch.fault = lambda request: None if request.steps else (403, {"error": "cluster:monitor/main"})
    assert cli("elastic", "push", "--json")["version"] == "v1"


def test_the_remedy_is_named_for_settings_and_servers_that_cannot_work(make_workspace, cli, monkeypatch):
    monkeypatch.setenv("ELASTICSEARCH_API_KEY", KEY)
    make_workspace()
    assert "Set prefix" in cli("elastic", "push", status=2)
    make_workspace(elastic={"prefix": "eval"})
    assert "Set url" in cli("elastic", "push", status=2)
    with FakeElasticsearch() as fake:
        make_workspace(elastic={"prefix": "eval", "url": fake.url})
        fake.version = "8.15.0"
        assert "needs 9 or later" in cli("elastic", "push", status=2)
        fake.headers, fake.fault = (), lambda request: (200, "<html>Sign in</html>")
        assert "neither Elasticsearch nor OpenSearch" in cli("elastic", "push", status=2)
    assert f"Cannot reach {fake.url}" in cli("elastic", "push", status=2)
