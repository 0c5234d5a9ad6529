"""Takes reviewers' responses, from any channel, into the decision log and the pool."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, Self

from pydantic import Field

from goldlist.records.base import Summary, digest
from goldlist.records.case import Case
from goldlist.records.decision import Channel, Decision, Reason, now
from goldlist.review.corrections import check_answer, differences, revise
from goldlist.review.standing import Standing, standing_of, versions_of, with_fields
from goldlist.review.state import histories, reopen_all
from goldlist.text import fold
from goldlist.workspace import Workspace
from goldlist.workspace.files import append_records
from goldlist.workspace.pool import editing_pool


@dataclass(frozen=True)
class Ticket:
    """What a reviewer was shown. It travels with the case to a sheet or to Argilla, and back."""

    content_hash: str
    reopenings: int = 0
    dispute: bool = False

    @classmethod
    def of(cls, case: Case, standing: Standing) -> Self:
        return cls(case.content_hash, standing.reopenings, standing.status == "disputed")

    @classmethod
    def parse(cls, text: str) -> Self | None:
        found = re.fullmatch(r"(?:h-)?([0-9a-f]{16})(?:-r(\d+))?(-d)?", text.strip().lower())
        return cls(found[1], int(found[2] or 0), bool(found[3])) if found else None

    def __str__(self) -> str:
        """The prefix stops a spreadsheet reading the hash as a number."""
        again = f"-r{self.reopenings}" if self.reopenings else ""
        return f"h-{self.content_hash}{again}{'-d' if self.dispute else ''}"


@dataclass(frozen=True)
class Response:
    """One reviewer's answer about one case."""

    case: str
    ticket: Ticket
    reviewer: str
    verdict: Literal["approve", "reject"]
    typed: Mapping[str, str] = field(default_factory=dict)
    """The editable fields as the reviewer left them."""
    reason: Reason | None = None
    note: str = ""
    at: datetime | None = None
    """When it was given, if the channel knows. A response with the same time is the same response."""


class Recorded(Summary):
    """What became of a batch of responses. The lists hold case ids."""

    approved: int = 0
    corrected: int = 0
    rejected: int = 0
    repeated: int = 0
    """Responses that were in the log already."""
    outdated: list[str] = Field(default_factory=list)
    """The case has changed or been reopened since the reviewer saw it, so the response approves nothing."""
    unknown: list[str] = Field(default_factory=list)
    """Not in the pool."""
    unlabelled: list[str] = Field(default_factory=list)
    """Approved with no answer to approve; still waiting for review."""
    disputed: list[str] = Field(default_factory=list)
    unsupported: dict[str, str] = Field(default_factory=dict)
    """Corrected answers that may not follow from their evidence, and why."""
    returned: list[str] = Field(default_factory=list)
    """Those of them whose figures contradict the evidence; back in review."""


def record(
    workspace: Workspace, responses: Iterable[Response], via: Channel, *, confirmed: bool = False
) -> tuple[Recorded, list[Decision]]:
    """Log the responses, and make the corrections that are agreed.

    With `confirmed`, the reviewer has already seen and overruled any doubt about a corrected answer.
    """
    settings, summary, added = workspace.config.review, Recorded(), []
    with editing_pool(workspace) as pool:
        history = histories(workspace)
        for response in responses:
            if (case := pool.get(response.case)) is None:
                summary.unknown.append(response.case)
            elif decision := _admit(case, history[case.id], response, via, workspace, summary):
                history[case.id] = sorted([*history[case.id], decision], key=lambda one: (one.at, one.id))
                added.append(decision)
        contradicted = []
        for name in dict.fromkeys(decision.case for decision in added):
            before = pool[name]
            standing = standing_of(before, history[name], settings.approvals)
            if standing.status == "disputed":
                summary.disputed.append(name)
            after = pool[name] = _corrected(before, standing, history[name])
            if not confirmed and (doubt := check_answer(before, after)):
                summary.unsupported[name] = doubt.message
                if doubt.contradiction:
                    contradicted.append((after, f"{doubt.message} Approve it again if it is right."))
                else:
                    after.provenance.doubts.append(doubt.message)
        append_records(workspace.decisions, added)
        summary.returned = [case.id for case in reopen_all(workspace, contradicted)]
    return summary, added


def undo(workspace: Workspace, decision: Decision) -> None:
    """Take a decision back, with the correction that it made. The log keeps both."""
    with editing_pool(workspace) as pool:
        case = pool.get(decision.case)
        if case and all(case.model_dump(mode="json")[name] == new for name, new in decision.after.items()):
            pool[case.id] = with_fields(case, decision.before)
        taken_back = Decision(
            id=digest(["undo", decision.id]),
            case=decision.case,
            content_hash=decision.content_hash,
            verdict="undo",
            reviewer=decision.reviewer,
            via=decision.via,
            undoes=decision.id,
        )
        append_records(workspace.decisions, [taken_back])


def _admit(
    case: Case,
    history: list[Decision],
    response: Response,
    via: Channel,
    workspace: Workspace,
    summary: Recorded,
) -> Decision | None:
    """The decision that a response amounts to, if it is a new one. The summary counts what it was."""
    settings, ticket, at = workspace.config.review, response.ticket, response.at or now()
    decision = Decision(
        id=digest([case.id, str(ticket), response.reviewer, at.isoformat()]),
        case=case.id,
        content_hash=ticket.content_hash,
        verdict=response.verdict,
        reviewer=response.reviewer,
        at=at,
        via=via,
        reopenings=ticket.reopenings,
        reason=response.reason if response.verdict == "reject" else None,
        note=response.note.strip(),
    )
    if ticket.dispute:
        decision.ruling = "lead" if fold(response.reviewer) == fold(settings.lead) else "peer"
    standing = standing_of(case, history, settings.approvals)
    seen = versions_of(case, history).get(ticket.content_hash)
    left = revise(seen, response.typed) if seen and response.verdict == "approve" else seen
    if seen and left:
        decision.before, decision.after = differences(seen, left)
        if left.content_hash != seen.content_hash:
            decision.verdict, decision.corrected_hash = "correct", left.content_hash
    outdated = seen is None or ticket.reopenings < standing.reopenings
    if _is_repeat(decision, response, history, standing, outdated):
        summary.repeated += 1
        return None
    if outdated:
        summary.outdated.append(case.id)
    elif decision.backs and left and not left.labelled:
        summary.unlabelled.append(case.id)
        return None
    else:
        summary.approved += decision.verdict == "approve"
        summary.corrected += decision.verdict == "correct"
        summary.rejected += decision.verdict == "reject"
    if seen is None:
        # Without the text that was seen, an approval cannot be told from a correction of it.
        decision.verdict, decision.after = "outdated", {"verdict": response.verdict, **response.typed}
    return decision


def _is_repeat(
    new: Decision, response: Response, history: list[Decision], standing: Standing, outdated: bool
) -> bool:
    if response.at:
        return any(new.id == old.id for old in history)
    own = [old for old in history if fold(old.reviewer) == fold(new.reviewer)]
    if outdated:
        return any((old.content_hash, old.reopenings) == (new.content_hash, new.reopenings) for old in own)
    old = standing.vote_of(new.reviewer)
    return (
        old is not None
        and (old.backs, old.reason, old.note, old.ruling) == (new.backs, new.reason, new.note, new.ruling)
        and new.after.items() <= old.after.items()
    )


def _corrected(case: Case, standing: Standing, history: list[Decision]) -> Case:
    """The case as the votes that settle it left it."""
    versions = versions_of(case, history)
    for vote in standing.settled_by:
        if vote.backs and vote.backs != case.content_hash:
            case = with_fields(versions[vote.content_hash], vote.after)
        elif vote.after:
            current = case.model_dump(mode="json")
            fresh = {name: new for name, new in vote.after.items() if current[name] == vote.before[name]}
            case = with_fields(case, fresh)
    return case
