"""`serve`."""


def serve() -> None:
    """Serve models over HTTP."""
    raise NotImplementedError
