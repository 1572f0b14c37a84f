"""Prints a digest of what OpenCV's filters make of a UMat, whose size fits no work-group."""

import hashlib
import sys

import cv2
import numpy as np


def show(name: str, result: cv2.UMat) -> None:
    print(name, hashlib.sha256(result.get().tobytes()).hexdigest())


if not cv2.ocl.useOpenCL():
    sys.exit("OpenCV found no OpenCL device")

colour = cv2.UMat(np.random.default_rng(1).integers(0, 256, (483, 645, 3), dtype=np.uint8))
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)

show("grey", grey)
show("gaussian", cv2.GaussianBlur(grey, (5, 5), 1.2))
show("box", cv2.blur(grey, (3, 3)))
show("median", cv2.medianBlur(grey, 3))
show("sobel", cv2.Sobel(grey, cv2.CV_16S, 1, 0))
show("erosion", cv2.erode(grey, np.ones((3, 3), np.uint8)))
show("threshold", cv2.threshold(grey, 128, 255, cv2.THRESH_BINARY)[1])
show("resize", cv2.resize(colour, (301, 200)))
show("transpose", cv2.transpose(grey))
show("difference", cv2.absdiff(grey, cv2.flip(grey, 1)))
show("equalised", cv2.equalizeHist(grey))
show("edges", cv2.Canny(grey, 100, 200))
print("sum", cv2.sumElems(grey))
