"""Finding, decoding, hashing and writing files. Light enough for an up-to-date build to import."""
