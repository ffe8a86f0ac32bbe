from collections.abc import Iterator
from typing import Any

from django import forms

from annotation.errors import Refusal
from annotation.formats.layout import Layout
from annotation.formats.renaming import mapped_columns
from annotation.formats.roles import clip_roles, rating_roles
from annotation.models import Upload

OPTION_LABELS = {
    "anonymous_raters": "Rater names are only positions, not the same people throughout",
    "simulated": "The ratings are simulated: a program made them",
    "create_clips": "Create the clips that are missing, without audio",
}


def _holds_field() -> forms.Field:
    return forms.ChoiceField(
        label="The files hold", choices=Upload.Holds, widget=forms.RadioSelect, initial="clips"
    )


class FileForm(forms.Form):
    """What is sent when there is no JavaScript."""

    holds = _holds_field()
    file = forms.FileField(label="A zip, or a table of ratings")


class MappingForm(forms.Form):
    holds = _holds_field()
    revision = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, upload: Upload, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.upload, self.layout = upload, Layout(**upload.layout)
        self.initial = {"holds": upload.holds, "revision": upload.revision, **upload.options}
        rubric = upload.target.rubric.spec
        if upload.holds == Upload.Holds.RATINGS:
            roles = rating_roles(rubric, create_clips=upload.options.get("create_clips", False))
            self.option_names = list(OPTION_LABELS)
        else:
            roles = clip_roles(rubric, with_annotations="annotations" in self.layout.columns)
            has_ratings = upload.report.get("ratings_added") or any(upload.options.values())
            self.option_names = ["anonymous_raters", "simulated"] if has_ratings else []
        for name in self.option_names:
            self.fields[name] = forms.BooleanField(label=OPTION_LABELS[name], required=False)
        self.columns = {f"column_{n}": column for n, column in enumerate(self.layout.columns)}
        for name, column in self.columns.items():
            mapped = upload.mapping.get(column, column)
            target = self.initial[name] = self.layout.read_as.get(mapped, mapped)
            choices = list(roles.choices(column, target).items())
            self.fields[name] = forms.ChoiceField(label=column, choices=choices, required=False)

    def clean(self) -> None:
        if self.cleaned_data.get("revision") != self.upload.revision:
            raise forms.ValidationError(
                "The preview has changed since you saw it. Reload the page."
            )
        if self.errors or self.cleaned_data["holds"] != self.upload.holds:
            return
        targets = {column: self.cleaned_data[name] for name, column in self.columns.items()}
        try:
            mapped_columns(self.layout.columns, targets)
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from refusal

    def mapping(self) -> dict[str, str]:
        """Only what the person changed, so that a form is still told by its own names."""
        changed = {
            column: self.cleaned_data[name]
            for name, column in self.columns.items()
            if name in self.changed_data
        }
        return {old: new for old, new in (self.upload.mapping | changed).items() if old != new}

    def column_rows(self) -> Iterator[tuple[forms.BoundField, list[str]]]:
        for name, column in self.columns.items():
            yield self[name], [sample.get(column, "") for sample in self.layout.samples]

    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.option_names]
