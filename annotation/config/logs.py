"""Logs go to standard error, one line each."""

import logging
import os
import re
from typing import Any

from django.core.exceptions import ImproperlyConfigured

LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR")
LINK_SECRET = re.compile(r"(/(?:invite|reset|crowd)/)[^\s'\"]+")


class LineFormatter(logging.Formatter):
    """Django and Axes name the path of a request that fails, and a link's path is its secret."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        line = LINK_SECRET.sub(r"\1<secret>", super().formatMessage(record))
        about = getattr(getattr(record, "request", None), "META", {})
        request_id = about.get("evalbench.request_id")
        return f"{line} id={request_id}" if request_id else line


def logging_settings() -> dict[str, Any]:
    given = os.environ.get("EVALBENCH_LOG_LEVEL") or "INFO"
    if (level := given.upper()) not in LEVELS:
        raise ImproperlyConfigured(
            f"EVALBENCH_LOG_LEVEL must be one of {', '.join(LEVELS)}, not '{given}'."
        )
    line = {"()": LineFormatter, "fmt": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": line},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}},
        # Libraries never go below warnings: their debug lines hold queries and signed headers.
        "root": {"handlers": ["stderr"], "level": "ERROR" if level == "ERROR" else "WARNING"},
        "loggers": {"django": {"level": "ERROR"}, "annotation": {"level": level}},
    }
