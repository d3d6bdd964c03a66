"""Scorers of how well a reply fits its post."""
