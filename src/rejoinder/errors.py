class RejoinderError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class Unavailable(RejoinderError):
    """A pretrained model, or the extra that runs it, is not at hand."""
