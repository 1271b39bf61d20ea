"""The parts of a URL, and which of them may be shown."""

import re

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+(://|::)")
#: Off the web a lone ? is a wildcard, so only `?name=` starts a query.
_NAMED_QUERY = r"\?[^/?=@]*="


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def is_http(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def split_query(url: str) -> tuple[str, str]:
    """What is before the query or fragment, and the rest."""
    start = re.search(r"[?#]" if is_http(url) else rf"{_NAMED_QUERY}|#", url)
    return (url[: start.start()], url[start.start() :]) if start else (url, "")


def without_credentials(location: str) -> str:
    """A URL without its user, password, query and fragment, any of which may be a secret."""
    if not is_url(location):
        return location
    # The query goes first, because an @ in it would pass for the end of a password.
    url = re.sub(rf"(://[^/]*/.*?){_NAMED_QUERY}.*", r"\1", location, flags=re.S)
    # Up to the last @, because people paste passwords that hold an unescaped / or ?.
    return split_query(re.sub(r"://(?=[^/]*[:@]).*@", "://", url, flags=re.S))[0]
