"""Sentence functions: their names, and telling them from text."""
