"""Listening to the clips behind one figure, alone or beside another system's."""

from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse

from annotation.admin.kit import show
from annotation.errors import Refusal
from judges.admin.leaderboard_answers import answer_rows
from judges.admin.leaderboard_query import Asked, asked_for, system_named
from judges.admin.leaderboard_tables import Column, cell, column_named
from judges.selectors.leaderboard_clips import Line, heard, line_up

# Even, so that the two styles of a scenario share a page.
LINES_PER_PAGE = 12


def clips_behind(request: HttpRequest, batch_id: int) -> HttpResponse:
    asked = asked_for(request, batch_id)
    own, other = request.GET.get("system", ""), request.GET.get("other", "")
    if not own:
        raise Refusal("Name a system, or click one of the leaderboard's figures.")
    context = {**asked.figures(), "back": asked.link(system=own), "own": own, "other": other}
    if board := context["board"]:
        systems = [system_named(board, label) for label in dict.fromkeys([own, other]) if label]
        column = column_named(asked, board, request.GET.get("part", ""), request.GET.get("key", ""))
        context |= _listing(asked, systems, column, request.GET.get("page"))
    return show(request, "leaderboards/cell.html", asked.batch, **context)


def _listing(
    asked: Asked, systems: list[dict[str, Any]], column: Column, number: str | None
) -> dict[str, Any]:
    view, labels = asked.view, [system["system"] for system in systems]
    lined = line_up(
        asked.batch,
        labels,
        language=column.key if column.part == "languages" else view.language,
        category=column.key if column.part == "categories" else view.category,
    )
    page = Paginator(lined.lines, LINES_PER_PAGE).get_page(number)
    clips = heard(list(page), view)
    question = column.key if column.part in ("dimensions", "rates") else view.dimension
    missing = [set(items) for items in lined.missing]

    def laid_out(line: Line) -> dict[str, Any]:
        sides = [
            {"system": label, "missing": line.item in lacking}
            | ({"heard": clips[pk], "rows": answer_rows(asked, clips[pk], question)} if pk else {})
            for label, pk, lacking in zip(labels, line.clip_ids, missing, strict=True)
        ]
        given = [clips[pk].clip for pk in line.clip_ids if pk]
        # What both systems were given is shown once, above them.
        same = all(
            (clip.context, clip.prompt_audio_id) == (given[0].context, given[0].prompt_audio_id)
            for clip in given
        )
        return {"item": line.item, "sides": sides, "shared": given[0] if given and same else None}

    return {
        "column": column,
        "summaries": [
            {"system": system, "cell": cell(asked, system, column), "missing": items}
            for system, items in zip(systems, lined.missing, strict=True)
        ],
        "page": page,
        "lines": [laid_out(line) for line in page],
    }
