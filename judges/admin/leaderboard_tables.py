"""The leaderboard's document, laid out as rows of cells that each lead to their clips."""

from dataclasses import dataclass
from typing import Any

from annotation.errors import NotFound
from judges.admin.leaderboard_query import Asked

BOTH_STYLES = "both_styles"
# The parts of a system that hold a cell for each key. All but rates are on a scale.
PARTS = {"dimensions": "dimension", "categories": "category", "languages": "language"}
NO_FIGURE = {"mean": None, "ci": None, "clips": 0, "coverage": None, "worst_case": None}


@dataclass(frozen=True)
class Column:
    """Without a part, it is the figure that the systems are ranked by."""

    title: str
    part: str | None = None
    key: str | None = None

    @property
    def is_share(self) -> bool:
        return self.part in ("rates", BOTH_STYLES)

    def figures_of(self, system: dict[str, Any]) -> dict[str, Any]:
        if self.part is None:
            return system
        found = system[self.part].get(self.key) if self.key else system[self.part]
        return found or NO_FIGURE


def ranked_column(asked: Asked) -> Column:
    return Column(asked.title_of(asked.view.dimension))


def columns_of(asked: Asked, board: dict[str, Any], part: str) -> list[Column]:
    if part == BOTH_STYLES:
        measured = any(system[part] for system in board["systems"])
        return [Column("Both styles handled well", part)] if measured else []
    is_question = part in ("dimensions", "rates")
    return [
        Column(asked.title_of(key) if is_question else key, part, key)
        for key in board["columns"][part]
    ]


def column_named(asked: Asked, board: dict[str, Any], part: str, key: str) -> Column:
    if not part and not key:
        return ranked_column(asked)
    known = columns_of(asked, board, part) if part in (*PARTS, "rates", BOTH_STYLES) else []
    found = next((column for column in known if (column.key or "") == key), None)
    if found is None:
        raise NotFound(f"This leaderboard has no column '{key}' under '{part}'.")
    return found


def cell(asked: Asked, system: dict[str, Any], column: Column) -> dict[str, Any]:
    link = asked.link("cell", system=system["system"], part=column.part, key=column.key)
    figures = column.figures_of(system)
    return {"column": column, "link": link, **{name: figures[name] for name in NO_FIGURE}}


def ranking(asked: Asked, board: dict[str, Any]) -> dict[str, Any]:
    ranked = ranked_column(asked)
    shares = [*columns_of(asked, board, "rates"), *columns_of(asked, board, BOTH_STYLES)]
    rows = [
        {
            "system": system,
            "cell": cell(asked, system, ranked),
            "shares": [cell(asked, system, column) for column in shares],
        }
        for system in board["systems"]
    ]
    return {"title": ranked.title, "shares": shares, "rows": rows}


def breakdowns(asked: Asked, board: dict[str, Any]) -> list[dict[str, Any]]:
    """A table for each way of taking the figure apart, unless it would only repeat the ranking."""
    tables = []
    for part, name in PARTS.items():
        columns = columns_of(asked, board, part)
        if len(columns) < 2:
            continue
        whole = Column("Mean of the categories" if board["balanced"] else "Overall")
        shown = [ranked_column(asked) if part == "dimensions" else whole, *columns]
        rows = [
            {"system": system, "cells": [cell(asked, system, column) for column in shown]}
            for system in board["systems"]
        ]
        tables.append({"part": part, "name": name, "columns": shown, "rows": rows})
    return tables
