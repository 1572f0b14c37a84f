"""Prints a digest of what OpenCV makes of many small images of several sizes, where the host's work counts most."""

import hashlib
import sys

import cv2
import numpy as np

IMAGES = 2000

if not cv2.ocl.useOpenCL():
    sys.exit("OpenCV found no OpenCL device")

random = np.random.default_rng(1)
digest = hashlib.sha256()
for _ in range(IMAGES):
    height, width = 4 * random.integers(8, 24, 2)
    colour = cv2.UMat(random.integers(0, 256, (height, width, 3), dtype=np.uint8))
    grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
    smooth = cv2.GaussianBlur(cv2.resize(grey, (48, 48)), (5, 5), 1.2)
    mask = cv2.threshold(cv2.absdiff(smooth, cv2.flip(smooth, 1)), 8, 255, cv2.THRESH_BINARY)[1]
    digest.update(mask.get().tobytes())
print(digest.hexdigest())
