import csv
from pathlib import Path

import pytest

import annotation.rubrics
import judges.demo
from annotation.rubrics.parsing import parse_rubric


@pytest.fixture
def clips_folder():
    return Path(judges.demo.__file__).parent / "clips"


@pytest.fixture
def rubrics():
    folder = Path(annotation.rubrics.__file__).parent / "builtin"
    return {path.stem: parse_rubric(path.read_bytes()) for path in folder.glob("*.yaml")}


@pytest.fixture
def manifests(clips_folder, rubrics):
    return {
        key: list(csv.DictReader((clips_folder / f"{key}.csv").read_text("utf-8").splitlines()))
        for key in rubrics
    }
