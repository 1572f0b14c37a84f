"""Prints a digest of what silx's OpenCL modules make of a small image, whose size fits no work-group.

Arguments select some of the modules.
"""

import hashlib
import sys

import numpy as np
from scipy.ndimage import gaussian_filter
from silx.opencl import backprojection, convolution, image, linalg, medfilt, projection, sift, statistics

PICTURE = gaussian_filter(np.random.default_rng(1).random((75, 90), dtype=np.float32), 2)
# Projection reads past its table of angles unless their number is a multiple of 16.
ANGLES = np.linspace(0, np.pi, 32, endpoint=False, dtype=np.float32)


def show(name: str, result: np.ndarray) -> None:
    print(name, hashlib.sha256(np.ascontiguousarray(result).tobytes()).hexdigest(), flush=True)


def use_medfilt() -> None:
    show("median", medfilt.MedianFilter2D(PICTURE.shape, (3, 3)).medfilt2d(PICTURE))


def use_convolution() -> None:
    weights = np.array([1, 4, 6, 4, 1], np.float32)
    show("separable", convolution.Convolution(PICTURE.shape, weights)(PICTURE))
    show("not separable", convolution.Convolution(PICTURE.shape, np.outer(weights, weights))(PICTURE))


def use_projection() -> None:
    square = np.ascontiguousarray(PICTURE[:64, :64])
    show("projection", projection.Projection(square.shape, ANGLES).projection(square))


def use_backprojection() -> None:
    sinogram = np.ascontiguousarray(PICTURE[: len(ANGLES), :64])
    show("backprojection", backprojection.Backprojection(sinogram.shape).filtered_backprojection(sinogram))


def use_image() -> None:
    processing = image.ImageProcessing(template=PICTURE)
    show("normalised", processing.normalize(PICTURE))
    show("histogram", processing.histogram(PICTURE, 32)[0])


def use_linalg() -> None:
    show("gradient", linalg.LinAlg(PICTURE.shape).gradient(PICTURE, return_to_host=True))


def use_statistics() -> None:
    show("statistics", np.array(statistics.Statistics(template=PICTURE)(PICTURE)))


def use_sift() -> None:
    # Atomics decide the order of the keypoints.
    keypoints = sift.SiftPlan(template=PICTURE).keypoints(PICTURE)
    show("keypoints", np.array(sorted(zip(keypoints.x, keypoints.y, keypoints.scale, strict=True))))


USES = {
    "medfilt": use_medfilt,
    "convolution": use_convolution,
    "projection": use_projection,
    "backprojection": use_backprojection,
    "image": use_image,
    "linalg": use_linalg,
    "statistics": use_statistics,
    "sift": use_sift,
}

for module in sys.argv[1:] or USES:
    USES[module]()
