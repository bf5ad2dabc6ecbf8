"""A refusal names the command line's way out in brackets, which means nothing anywhere else."""

import re


def without_flags(message: str) -> str:
    return re.sub(r" \(--[a-z][a-z, -]*\)| \(--(answer|scale) .*\)", "", message)
