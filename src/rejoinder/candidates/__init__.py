"""Choosing among replies that the user has approved."""
