"""Errors whose message is written for the person who caused them."""


class Refusal(Exception):
    """Every entry point shows the message as it is, without a traceback."""


class NotAllowed(Refusal):
    pass


class NotFound(Refusal):
    pass


class Conflict(Refusal):
    """The request is sound, but the present state does not permit it."""

    def __init__(self, message: str, code: str = "conflict") -> None:
        self.code = code
        super().__init__(message)


class InvalidFields(Refusal):
    def __init__(self, fields: dict[str, str]) -> None:
        self.fields = fields
        super().__init__("; ".join(f"{key}: {text}" for key, text in fields.items()))


class StorageUnavailable(Exception):
    """The bucket failed. No Refusal or OSError, which would be blamed on one row or one clip."""
