class RejoinderError(Exception):
    """A mistake that the user can mend. The message names the cause and the remedy."""
