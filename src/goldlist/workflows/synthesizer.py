"""Sets up synthesis for a workspace: its writer, checker, passages and what earlier runs left."""

import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from goldlist.config.models import LOCAL
from goldlist.curation.dedup import CaseIndex
from goldlist.curation.quotas import apportion
from goldlist.records.base import Usage
from goldlist.retrieval.arrivals import rule_out
from goldlist.review.state import live_cases, rejection_lessons
from goldlist.synthesis.brief import Brief
from goldlist.synthesis.cells import Cell, give_types, interleave
from goldlist.synthesis.finding import FOR_A_GAP, Finder
from goldlist.synthesis.llm_checker import LlmChecker, stand_in
from goldlist.synthesis.llm_writer import LlmWriter
from goldlist.synthesis.planning import VOICES, Planner
from goldlist.synthesis.protocols import Assignment, Checker, Writer
from goldlist.synthesis.rounds import LANE, Attempt, Rounds, Synthesis
from goldlist.synthesis.scenarios import Scenarios
from goldlist.synthesis.tools import read_tools
from goldlist.synthesis.unfinished import Unfinished
from goldlist.text.counts import counts
from goldlist.workflows.label import base_brief
from goldlist.workflows.real_queries import style_examples
from goldlist.workflows.session import Session
from goldlist.workspace.pool import purged_ids, read_pool

_NEEDS_A_MODEL = "Set models.writer in goldlist.toml to anthropic:MODEL or openai:MODEL."


class Synthesizer:
    def __init__(self, session: Session) -> None:
        self._session, self._settings = session, session.config.synthesis
        self._local = session.config.models.writer == LOCAL
        self._pool = read_pool(session.workspace)
        self.live = live_cases(session.workspace, self._pool)
        self.unfinished = Unfinished(session.workspace.store)
        session.query_languages |= set(self._settings.languages)

    def cells(self, size: int, wanted: Sequence[Cell] | None = None, *, balance: bool = True) -> list[Cell]:
        """The cells with types and languages. With `balance`, the shares hold for the pool as a whole."""
        held = Counter(case.type for case in self.live if case.source == "synthetic") if balance else {}
        return self._typed([Cell()] * size if wanted is None else wanted, self._settings.shares, held)

    async def run(self, cells: Sequence[Cell], index: CaseIndex, *, free: bool) -> Synthesis:
        """`free` says that the caller left the types open."""
        session, rounds = self._session, self._rounds(index)
        possible = [cell for cell in cells if self._can_write(cell)]
        if possible and not self._local:
            session.gateway.model(self.writer.name).ready()
        drafted = self._drafted
        result = await rounds.run(possible, drafted)
        if self._local and free:
            await self._fill_in(rounds, result)
        rule_out(result.cases, session.corpus)
        unused = [attempt for attempt in drafted if not (attempt.case or attempt.fault)]
        if session.gateway.stopped or drafted:
            self.unfinished.save_drafts(self.writer.name, [*result.unchecked, *unused])
        result.notes += [*session.corpus.notes, *self._limits(cells, free), *self._shortfall(result)]
        result.missing += [cell for cell in cells if not self._can_write(cell)]
        return result

    def estimate(self, cells: Sequence[Cell]) -> Usage:
        """What the cells cost if every candidate passes."""
        if self._local:
            return Usage()
        rounds = self._rounds(CaseIndex(self._session.config.dedup))
        attempts = rounds.plan([cell for cell in cells if cell.type], Synthesis(), self._drafted)
        return sum((self._cost(lane) for lane in rounds.lanes(attempts)), Usage())

    @cached_property
    def writer(self) -> Writer:
        if self._local:
            from goldlist.synthesis.local.writer import LocalWriter

            return LocalWriter(self._session.corpus.documents)
        return LlmWriter(
            self._session.gateway.model(self._session.config.models.writer),
            self._brief,
            self._settings.attempts,
        )

    @cached_property
    def finder(self) -> Finder:
        return Finder(self._session.corpus, self._session.embedder)

    @cached_property
    def _brief(self) -> Brief:
        workspace, tools = self._session.workspace, self._settings.tools
        return replace(
            base_brief(self._session),
            tools=read_tools(workspace.path(tools)) if tools else (),
            queries=style_examples(self._session, self.live),
            lessons=rejection_lessons(workspace),
        )

    @cached_property
    def _checker(self) -> Checker:
        if self._local:
            from goldlist.synthesis.local.checker import LocalChecker

            return LocalChecker()
        return LlmChecker(self._session.gateway.model(self.writer.name), self._brief)

    @cached_property
    def _scenarios(self) -> Scenarios:
        return Scenarios(
            self._session.config.coverage.scenarios, self._session.corpus, self._session.embedder
        )

    @cached_property
    def _planner(self) -> Planner:
        return Planner(
            self._session.corpus,
            self.writer,
            self.finder,
            self._scenarios,
            existing=self._pool,
            seed=self._session.config.seed,
            tools=() if self._local else [tool.name for tool in self._brief.tools],
            join=not self._local,
            voices=() if self._local or self._brief.queries else VOICES,
        )

    @cached_property
    def _drafted(self) -> list[Attempt]:
        return self.unfinished.drafts(
            self.writer.name, self._session.corpus, {case.question for case in self._pool}
        )

    def _rounds(self, index: CaseIndex) -> Rounds:
        taken = {case.id for case in self._pool} | set(purged_ids(self._session.workspace))
        rounds = Rounds(self.writer, self._checker, self._planner, self.finder, self._scenarios, index, taken)
        if self._local:
            return rounds
        return replace(rounds, tools=self._brief.tools, lanes_at_once=self._lanes_at_once())

    def _lanes_at_once(self) -> int:
        """Under a spend cap, no more than it can see through, so that the money buys finished cases."""
        gateway, concurrency = self._session.gateway, self._session.config.llm.concurrency
        if gateway.batch:
            return sys.maxsize
        if gateway.max_usd is None or not (passages := self._session.corpus.passages):
            return concurrency
        lane = [Attempt(Cell(), Assignment("factual", (passage,))) for passage in (passages * LANE)[:LANE]]
        usd = self._cost(lane).usd
        return max(1, min(concurrency, int(gateway.max_usd / (3 * usd)))) if usd else concurrency

    def _cost(self, lane: Sequence[Attempt]) -> Usage:
        llm = self._session.gateway.model(self.writer.name)
        candidates = []
        for attempt in lane:
            type, passages = attempt.assignment.type, list(attempt.assignment.passages[:2])
            if type == "unanswerable":
                passages += self.finder.by_terms([passages[0].text], FOR_A_GAP)[0]
            candidates.append(stand_in(type, passages))
        unwritten = [attempt.assignment for attempt in lane if not attempt.draft]
        return LlmWriter(llm, self._brief).estimate(unwritten) + LlmChecker(llm, self._brief).estimate(
            candidates
        )

    def _can_write(self, cell: Cell) -> bool:
        return self._planner.can_write(cell) and not (self._local and cell.difficulty == "hard")

    def _typed(
        self, cells: Sequence[Cell], shares: Mapping[str, float], held: Mapping[str, int]
    ) -> list[Cell]:
        typed = give_types(cells, shares, held, self._can_write)
        languages = [
            code
            for code in self._settings.languages
            if any(self._can_write(Cell(type, language=code)) for type in shares)
        ] or self._settings.languages
        if not languages:
            return typed
        turns = iter(
            interleave(apportion(sum(not cell.language for cell in typed), dict.fromkeys(languages, 1)))
        )
        by_type = sorted(typed, key=lambda cell: cell.type or "")
        return [cell if cell.language else replace(cell, language=next(turns)) for cell in by_type]

    async def _fill_in(self, rounds: Rounds, result: Synthesis) -> None:
        """The local writer cannot keep to the shares anyway, so one type may stand in for another."""
        short = Counter(cell.type for cell in result.missing)
        others = {type: share for type, share in self._settings.shares.items() if type not in short}
        cells = self._typed([replace(cell, type=None) for cell in result.missing], others, {})
        if cells and all(map(self._can_write, cells)):
            more = await rounds.run(cells)
            result.cases += more.cases
            result.rejections += more.rejections
            result.missing = result.missing[len(more.cases) :]
            if more.cases:
                types = " and ".join(map(str, short))
                result.notes.append(
                    f"The local writer found too few {types} questions; "
                    f"{len(more.cases)} of other types filled in."
                )

    def _limits(self, cells: Sequence[Cell], free: bool) -> list[str]:
        """What the local writer cannot write, of what was asked for."""
        types = self._settings.shares if free else dict.fromkeys(cell.type for cell in cells if cell.type)
        languages = {*(self._settings.languages or self._session.corpus.languages)}
        languages.update(cell.language for cell in cells if cell.language)
        beyond = {
            "the types {}": [type for type in types if not self.writer.supports(type, "en", "en")],
            "text in {}": [
                code for code in sorted(languages) if not self._can_write(Cell("factual", language=code))
            ],
            "{} questions": ["hard"] * any(cell.difficulty == "hard" for cell in cells),
        }
        needs = " and for ".join(form.format(", ".join(names)) for form, names in beyond.items() if names)
        if not (self._local and needs):
            return []
        return [
            "The local writer writes only factual and operational questions, from English or Chinese "
            f"documents and in their language. A language model is needed for {needs}. {_NEEDS_A_MODEL}"
        ]

    def _shortfall(self, result: Synthesis) -> list[str]:
        if not result.missing or self._session.gateway.stopped:
            return []
        notes = []
        for type, count in Counter(cell.type for cell in result.missing).items():
            reasons = Counter(rejection.reason for rejection in result.rejections if rejection.type == type)
            if any(cell.type == type and cell in result.exhausted for cell in result.missing):
                cause = "the documents have no more passages that can carry one"
            else:
                cause = "the attempts are used up"
            notes.append(
                f"Short by {count} {type}: {cause}."
                + (f" Rejected: {counts(dict(reasons.most_common()))}." if reasons else "")
            )
        return notes
