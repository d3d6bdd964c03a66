"""`rate`."""


def rate() -> None:
    """Have people rate replies, blind."""
    raise NotImplementedError
