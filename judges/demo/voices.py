"""Speaking a line with Piper or espeak-ng, and giving it a mood with Praat."""

import subprocess
import tempfile
import wave
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy import signal

SAMPLE_RATE = 22_050
PIPER_REPOSITORY = "rhasspy/piper-voices"


@dataclass(frozen=True)
class Voice:
    language: str
    model: str
    opposite_sex: str


VOICES = {
    "john": Voice("en", "en/en_US/john/medium/en_US-john-medium.onnx", "cori"),
    "ljspeech": Voice("en", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", "john"),
    "cori": Voice("en", "en/en_GB/cori/high/en_GB-cori-high.onnx", "john"),
    # Plain `cmn` reads many characters' pinyin as English.
    "espeak-male": Voice("zh", "cmn-latn-pinyin+m3", "espeak-female"),
    "espeak-female": Voice("zh", "cmn-latn-pinyin+f3", "espeak-male"),
    "espeak-female-2": Voice("zh", "cmn-latn-pinyin+f2", "espeak-male"),
}


@dataclass(frozen=True)
class Delivery:
    semitones: float
    pitch_range: float
    speed: float
    # Above 1, the resonances of a smaller throat.
    formants: float = 1.0


MOODS = {
    "excited": Delivery(semitones=3.5, pitch_range=1.4, speed=1.1),
    "urgent": Delivery(semitones=3.0, pitch_range=1.15, speed=1.15),
    "cheerful": Delivery(semitones=2.0, pitch_range=1.35, speed=1.04),
    "stern": Delivery(semitones=-2.0, pitch_range=1.15, speed=0.95),
    "gentle": Delivery(semitones=-0.5, pitch_range=1.0, speed=0.88),
    "sad": Delivery(semitones=-2.0, pitch_range=0.9, speed=0.85),
    "level": Delivery(semitones=0.0, pitch_range=0.7, speed=1.0),
    "dejected": Delivery(semitones=-3.0, pitch_range=0.55, speed=0.75),
    "drawling": Delivery(semitones=-3.0, pitch_range=0.3, speed=0.68),
    "childlike": Delivery(semitones=7.0, pitch_range=1.2, speed=0.95, formants=1.25),
}


def seed_engines(seed: int) -> None:
    """Call before the first line: a Piper voice takes its seed when it is loaded."""
    import onnxruntime
    import parselmouth

    _piper_voice.cache_clear()
    onnxruntime.set_seed(seed)
    parselmouth.praat.run(f"random_initializeWithSeedUnsafelyButPredictably ({seed})")


def speak(line: str, voice: Voice, delivery: Delivery) -> np.ndarray:
    engine = _speak_with_piper if voice.language == "en" else _speak_with_espeak
    samples = engine(line, voice.model)
    if delivery.formants == 1:
        return _reshape(samples, delivery)
    # Playing faster raises formants, pitch and pace alike, so the last two are lowered first.
    semitones = delivery.semitones - 12 * np.log2(delivery.formants)
    slowed = Delivery(semitones, delivery.pitch_range, delivery.speed / delivery.formants)
    return signal.resample_poly(_reshape(samples, slowed), 100, round(100 * delivery.formants))


@cache
def _piper_voice(model: str) -> Any:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    return PiperVoice.load(
        hf_hub_download(PIPER_REPOSITORY, model), hf_hub_download(PIPER_REPOSITORY, f"{model}.json")
    )


def _speak_with_piper(line: str, model: str) -> np.ndarray:
    breath = np.zeros(int(0.12 * SAMPLE_RATE))
    sentences = [chunk.audio_float_array for chunk in _piper_voice(model).synthesize(line)]
    return np.concatenate([part for sentence in sentences for part in (sentence, breath)][:-1])


def _speak_with_espeak(line: str, model: str) -> np.ndarray:
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "line.wav"))
        subprocess.run(["espeak-ng", "-z", "-v", model, "-w", path, line], check=True)
        with wave.open(path) as recording:
            return np.frombuffer(recording.readframes(recording.getnframes()), "<i2") / 2**15


def _reshape(samples: np.ndarray, delivery: Delivery) -> np.ndarray:
    import parselmouth
    from parselmouth.praat import call

    sound = parselmouth.Sound(samples, SAMPLE_RATE)
    manipulation = call(sound, "To Manipulation", 0.01, 60, 500)
    median = call(sound.to_pitch(0.01, 60, 500), "Get quantile", 0, 0, 0.5, "Hertz")

    melody = call(manipulation, "Extract pitch tier")
    centre = median * 2 ** (delivery.semitones / 12)
    # The floor keeps creaky syllables above the lowest pitch that Praat can resynthesise.
    call(melody, "Formula", f"max(60, {centre} * (self / {median}) ^ {delivery.pitch_range})")
    call([manipulation, melody], "Replace pitch tier")

    timing = call(manipulation, "Extract duration tier")
    call(timing, "Add point", 0, 1 / delivery.speed)
    call([manipulation, timing], "Replace duration tier")
    return call(manipulation, "Get resynthesis (overlap-add)").values[0]
