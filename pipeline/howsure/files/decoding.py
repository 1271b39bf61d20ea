"""Which encoding a text file uses."""


def encoding_of(content: bytes) -> str | None:
    """UTF-8, UTF-16, UTF-32 or Windows-1252, or None if the bytes are none of these."""
    import charset_normalizer

    # Its score for how much text looks like prose misjudges tables, so validity alone decides.
    best = charset_normalizer.from_bytes(
        content,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        steps=1,
        chunk_size=1,
        threshold=100,
        preemptive_behaviour=False,
    ).best()
    return None if best is None else best.encoding
