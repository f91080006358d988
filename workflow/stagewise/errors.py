"""The exception for invalid user input. Any other exception is a bug."""


class InputError(ValueError):
    """Input that the user can fix.

    Parameters
    ----------
    *messages : str
        One message per error. Each names the file or argument, the value and the fix.

    Examples
    --------
    >>> import stagewise as sw
    >>> try:
    ...     sw.random_tree(3, max_parents=-1, seed=1)
    ... except sw.InputError as error:
    ...     print(error)
    `max_parents` must be an integer of 0 or more, not -1.
    """

    def __init__(self, *messages: str) -> None:
        super().__init__("\n".join(messages))
        self.messages = messages


class ErrorCollector(list[str]):
    """A context manager that suppresses each `InputError`, and collects its distinct messages."""

    def __enter__(self) -> None:
        return None

    def __exit__(self, error_type: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, InputError):
            self.extend(message for message in error.messages if message not in self)
        return isinstance(error, InputError)

    def raise_if_any(self) -> None:
        if self:
            raise InputError(*self)
