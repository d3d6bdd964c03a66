"""Models and pages over HTTP."""
