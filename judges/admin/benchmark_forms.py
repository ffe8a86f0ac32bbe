from typing import Any

from django import forms

from annotation.models import Rubric
from annotation.models.names import MAX_NAME_LENGTH
from judges.models import System


class FilesForm(forms.Form):
    """`file` is what is sent when there is no JavaScript."""

    file = forms.FileField(label="A zip")

    def settings(self) -> list[forms.BoundField]:
        return [field for field in self if field.name != "file"]


class BenchmarkForm(FilesForm):
    file = forms.FileField(label="A table, or a zip")
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH, help_text="A known name makes that benchmark's next version."
    )
    rubric = forms.ChoiceField(required=False)
    description = forms.CharField(
        required=False,
        empty_value=None,
        widget=forms.Textarea,
        help_text="Left empty, it is kept from the download or last version.",
    )
    model_written = forms.TypedChoiceField(
        label="Who wrote the scenarios",
        choices=[
            ("", "As the download or last version says"),
            ("no", "People"),
            ("yes", "A model"),
        ],
        coerce=lambda answer: answer == "yes",
        empty_value=None,
        required=False,
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        keys = dict.fromkeys(Rubric.objects.values_list("key", flat=True))
        choices = [("", "As the download or last version says"), *((key, key) for key in keys)]
        self.fields["rubric"] = forms.ChoiceField(choices=choices, required=False)


class SystemForm(FilesForm):
    name = forms.CharField(max_length=MAX_NAME_LENGTH)
    version = forms.CharField(
        max_length=30,
        initial="1",
        help_text="The same name and version add what is missing. Other audio needs a new version.",
    )
    kind = forms.ChoiceField(
        choices=System.Kind, widget=forms.RadioSelect, initial=System.Kind.OPEN.value
    )
    human = forms.BooleanField(label="It is human speech", required=False)
