"""The two ways in which work ends early on purpose."""


class Flag(str):
    """How the command line does what the words before it say."""


class Refusal(ValueError):
    """Input that cannot be used. The message is one plain sentence: the cause, and the way out."""

    def __init__(self, cause: str, *remedy: str) -> None:
        """Without a `remedy`, `cause` is the whole message."""
        self.cause, self.remedy = cause, remedy
        super().__init__(self._worded("".join(part for part in remedy if not isinstance(part, Flag))))

    @property
    def with_flags(self) -> str:
        return self._worded("".join(f" ({part})" if isinstance(part, Flag) else part for part in self.remedy))

    def _worded(self, remedy: str) -> str:
        return f"{self.cause}; {remedy}." if remedy else self.cause


class Cancelled(Exception):
    """The user stopped the job."""
