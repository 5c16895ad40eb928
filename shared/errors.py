"""The one exception that users are meant to see, and help with its wording."""

from collections.abc import Iterable


class InputError(Exception):
    """Input that cannot be used. The message gives the file, the place, the cause and the remedy."""


def some_of(names: Iterable[str], limit: int = 5) -> str:
    """List names in a message without flooding it."""
    listed = list(names)
    more = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + more
