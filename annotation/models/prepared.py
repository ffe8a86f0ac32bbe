"""Queries that are built once and run many times.

Django takes ten times as long to build one of the queue's queries as the database takes to answer
it, and on SQLite that time is spent holding the write lock.
"""

from collections.abc import Callable, Hashable
from contextvars import ContextVar
from datetime import datetime
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db import connection, models
from django.db.models.query import ModelIterable, get_related_populators
from django.db.models.sql import UpdateQuery
from django.utils import timezone

_preparing = ContextVar("preparing", default=False)


class Slot(models.Expression):
    """Stands for one of a prepared query's arguments."""

    def __init__(self, place: int) -> None:
        super().__init__(models.Field())
        self.place = place

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any]]:
        return "%s", (self,)


class Present(models.Expression):
    """This machine's time when the query runs, whether or not it is prepared."""

    output_field = models.DateTimeField()

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any]]:
        return "%s", (self if _preparing.get() else _stored(timezone.now()),)


class Update:
    """`rows.update(**values)`, as a prepared query. Its one row is the number that it changed."""

    def __init__(self, rows: models.QuerySet[Any], **values: Any) -> None:
        self.rows, self.values = rows, values


class Prepared:
    """Decorates a function that gives a query of models, a `values_list` or an `Update`.

    Calling it gives the list of rows. The function runs only at first, with a `Slot` for each
    positional argument, so it must not look at them. Keyword arguments are passed as they are,
    and each new value builds another query.
    """

    def __init__(self, build: Callable[..., models.QuerySet[Any, Any] | Update]) -> None:
        self._build = build
        self._statement = lru_cache(maxsize=256)(self._prepare)

    def __call__(self, *values: object, **shape: Hashable) -> list[Any]:
        return self._statement(connection.vendor, len(values), **shape).run(values)

    def first(self, *values: object, **shape: Hashable) -> Any:
        return next(iter(self(*values, **shape)), None)

    def _prepare(self, vendor: str, slots: int, **shape: Hashable) -> "_Statement":
        previous = _preparing.set(True)
        try:
            first, again = (
                _Statement(self._build(*map(Slot, range(slots)), **shape)) for _ in range(2)
            )
        finally:
            _preparing.reset(previous)
        if first.parameters != again.parameters:
            raise TypeError("A prepared query would keep this time for ever. Use Present().")
        return first


class _Statement:
    def __init__(self, built: models.QuerySet[Any, Any] | Update) -> None:
        query: Any
        if isinstance(built, Update):
            query = built.rows.query.chain(UpdateQuery)
            query.add_update_values(built.values)
        else:
            query = built.query
        compiler = query.get_compiler(connection.alias)
        self.sql, self.parameters = compiler.as_sql()
        self.read = None if isinstance(built, Update) else _reader(built, compiler)

    def run(self, values: tuple[object, ...]) -> list[Any]:
        with connection.cursor() as cursor:
            cursor.execute(self.sql, [_bound(each, values) for each in self.parameters])
            if self.read is None:
                return [cursor.rowcount]
            return [self.read(list(row)) for row in cursor.fetchall()]


def _bound(parameter: Any, values: tuple[object, ...]) -> Any:
    if isinstance(parameter, Slot):
        return _stored(values[parameter.place])
    return _stored(timezone.now()) if isinstance(parameter, Present) else parameter


def _stored(value: object) -> Any:
    if isinstance(value, datetime):
        return connection.ops.adapt_datetimefield_value(value)
    return value.hex if isinstance(value, UUID) else value


def _reader(rows: models.QuerySet[Any, Any], compiler: Any) -> Callable[[list[Any]], Any]:
    """What Django's own iterators do with a row. A single column comes without a tuple."""
    columns = [column for column, _, _ in compiler.select]
    converters = compiler.get_converters(columns)

    def converted(row: list[Any]) -> list[Any]:
        for place, (steps, column) in converters.items():
            for convert in steps:
                row[place] = convert(row[place], column, connection)
        return row

    if rows._iterable_class is not ModelIterable:
        return lambda row: tuple(converted(row)) if len(row) > 1 else converted(row)[0]
    own = compiler.klass_info["select_fields"]
    names = [columns[place].target.attname for place in own]
    # The stubs describe a later Django, in which it takes one more argument.
    related = get_related_populators(compiler.klass_info, compiler.select, connection.alias)  # type: ignore[call-arg]

    def instance(row: list[Any]) -> models.Model:
        converted(row)
        made = rows.model.from_db(connection.alias, names, [row[place] for place in own])
        for populator in related:
            populator.populate(row, made)
        return made

    return instance
