"""Plausible names for topics: the last words of each one's first question."""

import re


def respond(call):
    if call.schema_name != "TopicNames":
        return None
    openings = re.findall(r"<topic [^>]*>\n(.*)", call.user)
    return {"names": ["About " + " ".join(line.rstrip("?.").split()[-2:]) for line in openings]}
