"""What one of `doctor`'s checks found."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from goldlist.errors import GoldlistError
from goldlist.records.base import Record

_SECRET_NAME = re.compile("KEY|TOKEN|SECRET|PASS|AUTH(?!OR_)|COOKIE", re.IGNORECASE)
_SECRET_TEXT = re.compile(r"(?<=://)[^/@\s]+(?=@)|\bsk-[\w-]{8,}")
_SHORTEST_SECRET = 8


class Finding(Record):
    subject: str
    status: Literal["ok", "warning", "failed", "skipped"] = "ok"
    detail: str = ""
    fix: str | None = None
    """What to do about a warning or a failure."""

    def warn(self, detail: str, fix: str) -> None:
        self.status, self.detail, self.fix = "warning", detail, fix

    def fail(self, detail: str, fix: str) -> None:
        self.status, self.detail, self.fix = "failed", detail, fix

    def skip(self, detail: str) -> None:
        self.status, self.detail = "skipped", detail


class Findings(list[Finding]):
    @contextmanager
    def check(self, subject: str, fix: str) -> Iterator[Finding]:
        """An error inside the block fails this check, with `fix`, and the other checks go on."""
        self.append(finding := Finding(subject=subject))
        try:
            yield finding
        except GoldlistError as error:
            finding.fail(str(error), fix)
        except OSError as error:
            finding.fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), fix)
        except Exception as error:  # such as a server of another kind at the address
            finding.fail(f"{type(error).__name__}: {error}", fix)
        finding.subject, finding.detail = _hidden(finding.subject), _hidden(finding.detail)
        finding.fix = finding.fix and _hidden(finding.fix)


def _hidden(text: str) -> str:
    """A key that was pasted into the wrong setting would otherwise be quoted back."""
    for name, value in os.environ.items():
        secret = value.strip()
        if _SECRET_NAME.search(name) and len(secret) >= _SHORTEST_SECRET and not secret.startswith("/"):
            text = text.replace(secret, "***")
    return _SECRET_TEXT.sub("***", text)
