"""Print input errors and a full disk as plain messages, without a traceback."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from stagewise.errors import InputError

_DISK_FULL_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def get_user_messages(error: Exception) -> Sequence[str]:
    """Return the messages of an `error` that the user can fix, and none for a bug."""
    if isinstance(error, InputError):
        return error.messages
    # Libraries wrap an `OSError` in their own exception, and keep only its text.
    return [
        f"Cannot write the results: {reason}. Free some space and run again."
        for reason in map(os.strerror, _DISK_FULL_ERRNOS)
        if reason in str(error)
    ]


def print_errors(messages: Iterable[str]) -> None:
    for message in messages:
        print(f"Error: {message}", file=sys.stderr)


@contextmanager
def exit_on_input_error() -> Iterator[None]:
    """Print an error that the user can fix, and exit with status 1."""
    try:
        yield
    except (InputError, OSError) as error:
        if messages := get_user_messages(error):
            print_errors(messages)
        elif isinstance(error, OSError) and error.filename:
            cause = f"Cannot use {error.filename}: {error.strerror}."
            print_errors([f"{cause} Check the path and its permissions."])
        else:
            raise
        raise SystemExit(1) from None
