"""Measures, intervals and baselines."""
