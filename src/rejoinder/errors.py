class RejoinderError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""


class Unavailable(RejoinderError):
    """A pretrained model, or the extra that runs it, is not at hand."""


class Diverged(RejoinderError):
    """Training gave numbers that are not finite. Going on from a checkpoint would give them again."""
