"""The two ways in which work ends early on purpose."""


class Refusal(ValueError):
    """Input that cannot be used. The message is one plain sentence: the cause, and the way out."""


class Cancelled(Exception):
    """The user stopped the job."""
