"""Making clean ink look as it does after printing, scanning, screenshots and compression."""

import io
import math
import random

import numpy as np
from PIL import Image, ImageFilter

from mathsight.preparation.store import EM, Array

_FILTERS = [Image.Resampling.LANCZOS] * 4 + [Image.Resampling.BOX, Image.Resampling.HAMMING]


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    """A number whose logarithm is uniform."""
    return low * math.exp(rng.random() * math.log(high / low))


def capture(canvas: Array, em: float, slope: float, rough: bool, rng: random.Random) -> Image.Image:
    """Turn ink at the atlas's scale into an image with `em` pixels to the em, tilted by `slope`."""
    for _ in range(rng.choice([0, 0, 0, 0, 1, 1, 2] if rough else [0] * 9 + [1])):
        np.maximum(canvas[1:], canvas[:-1], out=canvas[1:])
        np.maximum(canvas[:, 1:], canvas[:, :-1], out=canvas[:, 1:])
    image = Image.fromarray(canvas)
    rise = abs(slope) * image.width
    size = max(round(image.width * em / EM), 1), max(round((image.height + rise) * em / EM), 1)
    if em < 0.6 * EM:
        image = image.reduce(2)
    if slope:
        rise = abs(slope) * image.width
        shear = (1, 0, 0, -slope, 1, -rise if slope < 0 else 0)
        tilted = image.width, round(image.height + rise)
        image = image.transform(tilted, Image.Transform.AFFINE, shear, Image.Resampling.BILINEAR)
    image = _gamma(image, log_uniform(rng, 0.65, 1.5))
    image = image.resize(size, rng.choice(_FILTERS))
    return _spoil(image, em, rng) if rough else image


def on_paper(canvas: Array, rng: random.Random) -> Array:
    """Give strokes uneven pressure, the grain of pencil or chalk, and traces of ruled lines."""
    noise = np.random.default_rng(rng.getrandbits(32))
    height, width = canvas.shape

    def mottled(side: int, depth: float) -> Array:
        coarse = noise.uniform(1 - depth, 1, (height // side + 2, width // side + 2))
        image = Image.fromarray(coarse.astype(np.float32))
        return np.asarray(image.resize((width, height), Image.Resampling.BILINEAR))

    ink = canvas * mottled(rng.randint(10, 60), rng.uniform(0, 0.65))
    if rng.random() < 0.5:
        ink *= mottled(rng.randint(2, 4), rng.uniform(0.2, 0.9))
    if rng.random() < 0.5:
        pitch, thickness = round(EM * rng.uniform(0.5, 2)), rng.randint(1, 3)
        lines = np.zeros_like(ink)
        lines[(np.arange(height) + rng.randrange(pitch)) % pitch < thickness] = 1
        if rng.random() < 0.5:
            lines[:, (np.arange(width) + rng.randrange(pitch)) % pitch < thickness] = 1
        # Taking a line out leaves a little of it, or takes a little of the strokes with it.
        strength = rng.uniform(-0.4, 0.25) * ink.max() * min(canvas.mean() / 12, 1)
        ink += lines * strength * mottled(rng.randint(8, 60), 1)
    return ink.clip(0, 255).astype(np.uint8)


def _gamma(image: Image.Image, power: float) -> Image.Image:
    table = (255.49 * np.linspace(0, 1, 256) ** power).astype(np.uint8)
    return Image.fromarray(table.take(np.asarray(image)))


def _spoil(image: Image.Image, em: float, rng: random.Random) -> Image.Image:
    if rng.random() < 0.25:
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.01, 0.045) * em))
    if rng.random() < 0.5:
        image = _gamma(image, log_uniform(rng, 0.6, 1.6))
    pixels = np.asarray(image, np.float32)
    pixels = pixels * (255 / pixels.max(initial=1))
    if rng.random() < 0.25:
        noise = np.random.default_rng(rng.getrandbits(32)).standard_normal(pixels.shape, np.float32)
        spread = rng.uniform(2, 14)
        pixels += spread * (noise - rng.uniform(0, 2))
    if em > 22 and rng.random() < 0.15:
        pixels = (pixels > rng.uniform(60, 135)) * np.float32(255)
    image = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
    if rng.random() < 0.25:
        image.save(stream := io.BytesIO(), "JPEG", quality=rng.randint(20, 85))
        image = Image.open(stream)
    return image
