"""What every encoder of a downloaded model shares: its name, its identity and its files."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar

from annotation.progress import Progress
from judges.ml.encoders.hub import model_folder, model_identity


class PretrainedEncoder:
    # What it makes, and in which version. Caches and saved judges are tied to it.
    method: ClassVar[str]
    files: ClassVar[tuple[str, ...]]

    def __init__(self, name: str) -> None:
        self.name = name

    @cached_property
    def identity(self) -> str:
        return f"{self.method}:{model_identity(self.name)}"

    def fetch(self, progress: Progress) -> Path:
        """The model's folder, which the caller is about to load."""
        folder = model_folder(self.name, self.files, progress)
        progress.stage(f"Loading {self.name}")
        return folder
