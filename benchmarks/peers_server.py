"""The loopback server of the tests, with what the peers need too, and a limit that holds for everyone."""

import json
import random
import re
import threading
import time
import zlib

from tests.fakes.llm_server import FakeLlmServer, _Handler, respond_plausibly

EMBEDDING_LATENCY_S = 0.05
_SCHEMA_IN_PROMPT = re.compile(r"json_schema:\s*(?=\{)")


class PeerServer(FakeLlmServer):
    """Works on `concurrency` completions at a time, and queues the rest. Embeddings have no limit."""

    def __init__(self, latency_s, concurrency, *, for_peer):
        super().__init__(latency_s)
        self.respond = _satisfy_peer if for_peer else respond_plausibly
        self.embeddings = []
        self._slots = threading.Semaphore(concurrency)
        self._http.RequestHandlerClass = _WithEmbeddings

    def answer(self, body, headers, anthropic):
        for message in body["messages"]:
            if isinstance(message["content"], list):
                message["content"] = "".join(part["text"] for part in message["content"])
        with self._slots:
            return super().answer(body, headers, anthropic)


class _WithEmbeddings(_Handler):
    def do_POST(self):
        if self.path != "/v1/embeddings":
            return super().do_POST()
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.fake.embeddings.append(body)
        texts = body["input"] if isinstance(body["input"], list) else [body["input"]]
        data = [
            {"object": "embedding", "index": n, "embedding": _vector(text)} for n, text in enumerate(texts)
        ]
        time.sleep(EMBEDDING_LATENCY_S)
        usage = {"prompt_tokens": 1, "total_tokens": 1}
        return self._send(200, {"object": "list", "model": body["model"], "data": data, "usage": usage})


def _vector(text):
    """All are fairly alike, so that a peer finds related documents."""
    rng = random.Random(zlib.crc32(str(text).encode()))
    return [0.3 + rng.random() for _ in range(32)]


def _satisfy_peer(call):
    """A reply that fits the schema and passes the peer's filters, so that it never has to ask again."""
    schema = call.schema
    if not schema and (found := _SCHEMA_IN_PROMPT.search(call.system)):
        schema, _ = json.JSONDecoder().raw_decode(call.system, found.end())
    if not schema:
        return {"score": 10, "reason": "It holds."}
    return _fitting(schema, "", schema.get("$defs", {}), call.user)


def _fitting(schema, name, definitions, prompt):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    schema = schema.get("anyOf", [schema])[0]
    serial = zlib.crc32(prompt.encode())
    if name in _PARTICULAR:
        return _PARTICULAR[name](prompt, serial)
    if "enum" in schema:
        return schema["enum"][0]
    match schema.get("type"):
        case "object":
            fields = schema.get("properties", {})
            return {key: _fitting(field, key, definitions, prompt) for key, field in fields.items()}
        case "array":
            return [_fitting(schema["items"], "", definitions, f"{prompt}{n}") for n in range(2)]
        case "integer" | "number":
            return {"noncommittal": 0, "score": 5 if schema["type"] == "integer" else 1}.get(name, 1)
        case "boolean":
            return True
    return "yes" if name == "verdict" else f"The site services its main filter under rule {serial}."


_TOPICS = ["main filter", "duty manager", "spare parts", "audit", "budget", "winter", "pump", "contract"]
_PARTICULAR = {
    "headlines": lambda prompt, _: re.findall(r"## ([^\n\\]+)", prompt)[::3],
    "entities": lambda _, serial: random.Random(serial).sample(_TOPICS, 3),
    "output": lambda _, serial: random.Random(serial).sample(_TOPICS, 3),
    "combinations": lambda *_: [[topic] for topic in _TOPICS],
    "name": lambda *_: "Operator",
    "mapping": lambda *_: {"Operator": _TOPICS},
}
