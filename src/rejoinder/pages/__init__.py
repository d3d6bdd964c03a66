"""The pages' templates and their shared look."""
