"""The site's sounds. Samples are computed, so the repository holds no recordings for them."""

import io
import math
import random
import struct
import wave
from functools import cache
from typing import Any

_RATE = 22050
# Each bank is a description and a factor on the pitch of its drums.
_BANKS = {
    "Boom88": ("deep heavy booming club", 0.8),
    "Dust77": ("warm dusty vintage tape", 1.0),
    "Chrome90": ("bright crisp metallic techno", 1.4),
}
# Each voice is a pitch in Hz, a share of noise and a length in seconds.
_DRUMS = {"bd": (60, 0.0, 0.3), "sd": (190, 0.6, 0.2), "hh": (6000, 0.9, 0.06), "cp": (900, 0.8, 0.12)}
_SAMPLES = {"chime": (1320, 0.0, 0.8), "wind": (200, 1.0, 0.9), "knock": (320, 0.2, 0.08)}
_SYNTHS = {
    "sine": "pure soft round",
    "triangle": "mellow gentle flute",
    "square": "hollow retro arcade",
    "sawtooth": "harsh buzzing lead",
}
_VOICES = _SAMPLES | {
    f"{bank}_{drum}": (pitch * factor, noise, seconds)
    for bank, (_, factor) in _BANKS.items()
    for drum, (pitch, noise, seconds) in _DRUMS.items()
}

CATALOGUE: list[dict[str, Any]] = [
    *(
        {"name": f"{bank}_{drum}", "categories": ["drum-machines"], "bank": bank, "about": about}
        for bank, (about, _) in _BANKS.items()
        for drum in _DRUMS
    ),
    *({"name": name, "categories": ["samples"], "about": name} for name in _SAMPLES),
    *({"name": name, "categories": ["synths"], "about": about} for name, about in _SYNTHS.items()),
]


@cache
def sample(name: str) -> bytes:
    """Returns a WAV file of a tone and noise that fade out. An unknown name raises `KeyError`."""
    pitch, noise, seconds = _VOICES[name]
    hiss = random.Random(name)
    count = int(_RATE * seconds)
    levels = (
        ((1 - noise) * math.sin(math.tau * pitch * n / _RATE) + noise * hiss.uniform(-1, 1)) * (1 - n / count) ** 3
        for n in range(count)
    )
    file = io.BytesIO()
    with wave.open(file, "wb") as writer:
        writer.setparams((1, 2, _RATE, count, "NONE", ""))
        writer.writeframes(struct.pack(f"{count}h", *(int(level * 30000) for level in levels)))
    return file.getvalue()
