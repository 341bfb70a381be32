"""Unit tests for GPU kernels, in a script or a test suite that `warpscope run` has started.

    report = warpscope.launch(transpose[grid], out, x, n, BLOCK=32)
    assert report.has_no_errors()
    assert report.has_no_bank_conflicts()
"""

from warpscope.notebook import load_ipython_extension
from warpscope.testing import Finding, Report, Verdict, launch, observe

__all__ = ["Finding", "Report", "Verdict", "launch", "load_ipython_extension", "observe"]
