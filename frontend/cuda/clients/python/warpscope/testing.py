"""What <warpscope/testing.hpp> offers to C++: a report on some launches, and questions about it."""

from __future__ import annotations

import contextlib
import ctypes
import os
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from warpscope.library import CFinding, library


def _decoded(text: bytes) -> str:
    return text.decode(errors="replace")


@dataclass(frozen=True, repr=False)
class Verdict:
    """The answer to one question about a report. It is true if it holds, and otherwise shows the offending lines."""

    explanation: str

    def __bool__(self) -> bool:
        return not self.explanation

    def __str__(self) -> str:
        return self.explanation or "True"

    def __repr__(self) -> str:
        return str(self).partition("\n")[0]


@dataclass(frozen=True)
class Finding:
    kind: str  # "out-of-bounds", "data-race", ...
    severity: str  # "error", "warning" or "note"
    message: str
    file: str
    line: int


class Report:
    """What warpscope saw during one `launch` or `observe`."""

    #: Hears of each verdict that does not hold, so that a test framework can show it if the test fails.
    on_failed_verdict: Callable[[Verdict], None] | None = None

    def __init__(self) -> None:
        self._handle: int = library().warpscopeBeginObservation()
        self._ended = False
        weakref.finalize(self, library().warpscopeFreeReport, self._handle).atexit = False

    def _end(self) -> None:
        library().warpscopeEndObservation(self._handle)
        self._ended = True

    def _ask(self, call: str, *arguments: Any) -> Any:
        if not self._ended:
            raise RuntimeError("the report is not complete until its `with` block has ended")
        return getattr(library(), call)(self._handle, *arguments)

    def _check(self, call: str, *arguments: Any) -> Verdict:
        verdict = Verdict(_decoded(self._ask(call, *arguments)))
        if not verdict and Report.on_failed_verdict is not None:
            Report.on_failed_verdict(verdict)
        return verdict

    def has_no_errors(self) -> Verdict:
        return self._check("warpscopeCheckFindings", False)

    def has_no_warnings_or_errors(self) -> Verdict:
        return self._check("warpscopeCheckFindings", True)

    def has_finding(self, kind: str, line: int = 0) -> Verdict:
        """On any line, unless `line` is given."""
        return self._check("warpscopeCheckHasFinding", kind.encode(), line)

    def keeps_budget(self, budget: str, limit: float) -> Verdict:
        """`budget` is a budget flag of `warpscope run` without its hyphens. No budget holds if no kernel ran."""
        return self._check("warpscopeCheckBudget", budget.encode(), limit)

    def has_no_bank_conflicts(self) -> Verdict:
        return self.keeps_budget("max-bank-conflicts", 0)

    def has_no_divergence(self) -> Verdict:
        return self.keeps_budget("max-divergent-branches", 0)

    def sectors_per_request_at_most(self, sectors: float) -> Verdict:
        return self.keeps_budget("max-sectors-per-request", sectors)

    def occupancy_at_least(self, percent: float) -> Verdict:
        return self.keeps_budget("min-occupancy", percent)

    def registers_at_most(self, per_thread: int) -> Verdict:
        return self.keeps_budget("max-registers", per_thread)

    def local_bytes_at_most(self, per_thread: int) -> Verdict:
        return self.keeps_budget("max-local-bytes", per_thread)

    def microseconds_at_most(self, microseconds: float) -> Verdict:
        """The estimated time of each launch."""
        return self.keeps_budget("max-microseconds", microseconds)

    def counter(self, name: str, line: int = 0) -> int:
        """A counter by its name in the JSON report, over all launches; of one source line if `line` is given."""
        value = ctypes.c_uint64()
        if not self._ask("warpscopeCounter", name.encode(), line, value):
            raise ValueError(f"warpscope has no counter '{name}', or did not collect it")
        return value.value

    def launches(self) -> int:
        return int(self._ask("warpscopeLaunchCount"))

    def occupancy(self) -> float:
        """In percent: the lowest of any launch."""
        return float(self._ask("warpscopeOccupancy"))

    def findings(self) -> list[Finding]:
        findings: list[Finding] = []
        found = CFinding()
        while self._ask("warpscopeFinding", len(findings), found):
            findings.append(Finding(found.kind.decode(), found.severity.decode(), _decoded(found.message),
                                    os.fsdecode(found.file), found.line))
        return findings

    def text(self) -> str:
        return _decoded(self._ask("warpscopeReportText"))

    def json(self) -> str:
        return _decoded(self._ask("warpscopeReportJson"))

    def count_against_run(self) -> None:
        """Hands the findings back to the run's own report and exit status."""
        self._ask("warpscopeReturnFindings")

    def __repr__(self) -> str:
        return "<warpscope.Report>"


@contextlib.contextmanager
def observe() -> Iterator[Report]:
    """Gives the report on the code in a `with` block, which may be read once the block has ended.

    Its findings are the test's to judge: they affect neither later calls nor the exit status.
    """
    report = Report()
    try:
        yield report
    except BaseException:
        # The test may never get to look at the report, and a finding is the likeliest cause of the exception.
        report._end()
        report.has_no_errors()
        raise
    report._end()


def launch(kernel: Callable[..., object], /, *arguments: object, **keywords: object) -> Report:
    """Observes one call, such as `launch(add[grid], x, y, BLOCK=128)`."""
    with observe() as report:
        kernel(*arguments, **keywords)
    return report
