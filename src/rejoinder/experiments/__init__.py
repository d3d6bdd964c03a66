"""The papers' experiments, each from a corpus to tables."""
