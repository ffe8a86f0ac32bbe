from tempfile import TemporaryFile
from typing import IO

from django.conf import settings

from annotation.errors import NotFound
from annotation.formats.scenario_download import About, query_path, write_download
from judges.models import Benchmark
from judges.selectors.benchmarks import recording_advice, scenario_of


def download_name(benchmark: Benchmark) -> str:
    return f"{benchmark.name}-v{benchmark.version}.zip"


def open_download(benchmark: Benchmark) -> IO[bytes]:
    """The zip, in a file that vanishes when it is closed."""
    items = list(benchmark.items.select_related("prompt_audio").defer("prompt_audio__waveform"))
    spoken = {item.key: item.prompt_audio for item in items if item.prompt_audio}
    paths = {key: query_path(key, audio.extension) for key, audio in spoken.items()}
    scenarios = [scenario_of(item, paths.get(item.key, "")) for item in items]
    queries = ((paths[key], audio.read_original()) for key, audio in spoken.items())
    about = About(
        benchmark.name,
        benchmark.version,
        benchmark.rubric.key,
        benchmark.description,
        benchmark.model_written,
    )
    file = TemporaryFile(dir=settings.EVALBENCH_DATA_DIR)  # noqa: SIM115
    try:
        write_download(file, about, scenarios, queries, recording_advice(benchmark))
    except FileNotFoundError as error:
        file.close()
        raise NotFound(f"A query of {benchmark} is missing from the storage.") from error
    file.seek(0)
    return file
