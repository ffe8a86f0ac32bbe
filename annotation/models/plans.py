"""Having PostgreSQL plan a query once for each connection. Planning costs more than running it."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Any
from weakref import WeakKeyDictionary

from django.db.backends.base.base import BaseDatabaseWrapper
from psycopg2.extensions import TRANSACTION_STATUS_IDLE, AsIs

# Each of these queries is a few index lookups. By its statistics alone, PostgreSQL would plan some
# anew every time, and would scan tables that were empty when it last looked.
SETTINGS = "SET LOCAL plan_cache_mode = force_generic_plan;" + "".join(
    f"SET LOCAL {name} = off;"
    for name in ("enable_seqscan", "enable_hashjoin", "enable_mergejoin", "jit")
)

_planned: WeakKeyDictionary[Any, dict[tuple[str, str], str]] = WeakKeyDictionary()
_is_direct: WeakKeyDictionary[Any, bool] = WeakKeyDictionary()


def keeps_plans(database: BaseDatabaseWrapper) -> bool:
    """Not behind a pooler, which may give each transaction another session."""
    if database.vendor != "postgresql":
        return False
    driver = database.connection
    if driver not in _is_direct:
        with database.wrap_database_errors, driver.cursor() as cursor:
            cursor.execute("SELECT pg_backend_pid()")
            # A pooler introduces itself with a process id that it made up.
            _is_direct[driver] = cursor.fetchone()[0] == driver.info.backend_pid
    return _is_direct[driver]


def preamble(database: BaseDatabaseWrapper) -> str:
    """The settings last until the transaction ends, so only its first statement sends them."""
    is_first = database.connection.info.transaction_status == TRANSACTION_STATUS_IDLE
    return SETTINGS if is_first else ""


def plan_once(
    database: BaseDatabaseWrapper, sql: str, fixed: Mapping[str, Any], arguments: Sequence[str]
) -> str:
    """The name to `EXECUTE`, with the values of the parameters that `arguments` names."""
    known, key = _planned.setdefault(database.connection, {}), (sql, repr(fixed))
    if key not in known:
        numbered = {name: AsIs(f"${number}") for number, name in enumerate(arguments, start=1)}
        name = f"evalbench_{hashlib.sha256(repr(key).encode()).hexdigest()[:20]}"
        with database.wrap_database_errors, database.connection.cursor() as cursor:
            cursor.execute(f"PREPARE {name} AS {sql}", {**fixed, **numbered})
        known[key] = name
    return known[key]
