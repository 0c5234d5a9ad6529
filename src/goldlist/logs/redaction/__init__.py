"""Replaces personal data and keys with stand-ins."""

from goldlist.logs.redaction.finding import Finding
from goldlist.logs.redaction.redactor import Redactor

__all__ = ["Finding", "Redactor"]
