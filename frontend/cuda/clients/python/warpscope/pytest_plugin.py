"""The fixture `warpscope`, which offers `launch` and `observe`. A test that uses it fails on any other error too."""

from __future__ import annotations

from collections.abc import Iterator
from types import ModuleType

import pytest

from warpscope import testing


@pytest.fixture
def warpscope(request: pytest.FixtureRequest) -> Iterator[ModuleType]:
    """Observes launches on the simulated GPU: `warpscope.launch(kernel, ...)` and `with warpscope.observe()`."""
    def show_if_test_fails(verdict: testing.Verdict) -> None:
        request.node.add_report_section("call", "warpscope", verdict.explanation)

    try:
        with testing.observe() as rest:
            testing.Report.on_failed_verdict = show_if_test_fails
            yield testing
    finally:
        testing.Report.on_failed_verdict = None
    rest.count_against_run()
    verdict = rest.has_no_errors()
    if not verdict:
        pytest.fail(f"warpscope found errors outside `launch` and `observe`:\n\n{verdict}", pytrace=False)
