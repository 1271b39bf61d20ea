"""Tools that send many requests to a server."""
