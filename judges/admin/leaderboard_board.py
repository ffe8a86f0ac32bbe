"""The leaderboard of one batch, and its tables as files."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.http import content_disposition_header

from annotation.admin.kit import show
from annotation.errors import Conflict, Refusal
from annotation.formats.leaderboard_tables import TABLE_FORMATS, leaderboard_table
from annotation.stats.leaderboard.entries import Source
from judges.admin.leaderboard_pairs import comparisons
from judges.admin.leaderboard_plots import forest, profile, shade
from judges.admin.leaderboard_query import Asked, asked_for, reference_to, system_named
from judges.admin.leaderboard_tables import breakdowns, columns_of, ranking
from judges.selectors.judges import active_judge
from judges.selectors.leaderboards import judges_for

FORMAT_TITLES = {"csv": "CSV", "markdown": "Markdown", "latex": "LaTeX"}
# These notes explain a term, and stand below the table. Every other is a caution above it.
DEFINITIONS = ("balanced", "both_styles")


def board(request: HttpRequest, batch_id: int) -> HttpResponse:
    asked = asked_for(request, batch_id)
    own = request.GET.get("system", "")
    context = asked.figures()
    if document := context["board"]:
        # Figures that are out of date may not know a system that has just been added.
        if own and document["current"]:
            system_named(document, own)
        context |= _laid_out(asked, document, own)
    context |= _choices(asked, own)
    return show(request, "leaderboards/board.html", asked.batch, own=own, **context)


def _choices(asked: Asked, own: str) -> dict[str, Any]:
    judges = judges_for(asked.batch)
    preferred = (asked.view.judge, active_judge(asked.batch.rubric.key), *judges)
    judge = next((reference_to(each) for each in preferred if each in judges), None)
    links = {Source.PEOPLE: asked.link(source=Source.PEOPLE, judge=None, system=own)}
    for source in (Source.JUDGE, Source.COMBINED):
        links[source] = asked.link(source=source, judge=judge, system=own) if judge else ""
    return {
        "sources": links.items(),
        "judges": [(reference_to(each), each) for each in judges],
        "sample_link": asked.link("sample", source=None, language=None, category=None),
    }


def _laid_out(asked: Asked, document: dict[str, Any], own: str) -> dict[str, Any]:
    tables = breakdowns(asked, document)
    for table in tables:
        scales = _scales(asked, document, table)
        table["plot"] = profile(table, scales, own)
        shade(table, scales)
    notes, kinds = document["notes"], (document["judge"] or {}).get("validated", [])
    return {
        "cautions": [note["text"] for note in notes if note["code"] not in DEFINITIONS],
        "definitions": [note["text"] for note in notes if note["code"] in DEFINITIONS],
        "never_validated": sum(kind["clips"] for kind in kinds if not kind["validation_clips"]),
        "ranking": forest(ranking(asked, document), document["scale"]),
        "breakdowns": tables,
        "comparisons": comparisons(asked, document, own),
        "dimensions": columns_of(asked, document, "dimensions")
        + columns_of(asked, document, "rates"),
        "downloads": [
            (FORMAT_TITLES[name], asked.link("table", format=name)) for name in TABLE_FORMATS
        ],
    }


def _scales(asked: Asked, document: dict[str, Any], table: dict[str, Any]) -> list[Sequence[float]]:
    keys = document["columns"][table["part"]]
    if table["part"] != "dimensions":
        return [document["scale"]] * len(keys)
    points = [asked.batch.rubric.spec.by_key[key].points for key in keys]
    return [(each[0], each[-1]) for each in points]


def table(request: HttpRequest, batch_id: int) -> HttpResponse:
    asked = asked_for(request, batch_id)
    name = request.GET.get("format", "csv")
    if name not in TABLE_FORMATS:
        raise Refusal(f"The format must be one of {', '.join(TABLE_FORMATS)}, not '{name}'.")
    document = asked.figures()["board"]
    if document is None:
        raise Conflict("This leaderboard is still being computed. Try again in a moment.")
    marks = "-simulated" * document["simulated"] + "-outdated" * (not document["current"])
    extension = TABLE_FORMATS[name].extension.lstrip(".")
    filename = f"{asked.batch}-leaderboard-{asked.view.source}{marks}.{extension}"
    return HttpResponse(
        leaderboard_table(document, name),
        content_type=TABLE_FORMATS[name].content_type,
        headers={"Content-Disposition": content_disposition_header(True, filename) or ""},
    )
