"""The built-in labeller's knowledge of each language."""
