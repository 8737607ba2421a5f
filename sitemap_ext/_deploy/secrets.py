"""Keep the tokens that URLs may hold out of logs."""


def without_query(url: str) -> str:
    """Return a URL with its query masked."""
    path, mark, _ = url.partition("?")
    return f"{path}?***" if mark else path
