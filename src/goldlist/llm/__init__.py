"""The one way to a language model: limits, retries, stored replies and spend."""

from goldlist.llm.gateway import Gateway, Llm
from goldlist.llm.prompts import Prompts, fence
from goldlist.llm.request import ReplyError, Request, each

__all__ = ["Gateway", "Llm", "Prompts", "ReplyError", "Request", "each", "fence"]
