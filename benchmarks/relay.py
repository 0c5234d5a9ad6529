"""Tries the prompts with no API: a loopback server that passes each request to whoever reads a folder.

Each request becomes FOLDER/NAME.request, and its reply is whatever is then written to FOLDER/NAME.reply.
Replies stay in the folder, so a later run replays them. Point OPENAI_BASE_URL at the printed address, and
raise [llm] timeout_s.
"""

import json
import sys
import threading
import time
from pathlib import Path

from goldlist.records.base import digest
from tests.fakes.llm_server import FakeLlmServer


def relay(folder, call):
    text = f"SYSTEM\n{call.system}\n\nUSER\n{call.user}\n\nREPLY SCHEMA\n{json.dumps(call.schema)}\n"
    request = folder / f"{call.schema_name}-{digest(text, 6)}.request"
    request.write_text(text, encoding="utf-8")
    reply = request.with_suffix(".reply")
    while not (reply.exists() and time.time() - reply.stat().st_mtime > 0.5):
        time.sleep(0.5)
    return reply.read_text(encoding="utf-8")


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    with FakeLlmServer() as server:
        server.respond = lambda call: relay(folder, call)
        print(server.environment["OPENAI_BASE_URL"], flush=True)
        threading.Event().wait()


if __name__ == "__main__":
    main()
