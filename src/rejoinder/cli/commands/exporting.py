"""`export`."""


def export() -> None:
    """Export a model."""
    raise NotImplementedError
