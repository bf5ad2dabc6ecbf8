from engine.wording import counted, listed, quoted, rounded  # noqa: F401
