"""The peer in clutter: OpenCV's SIFT, FLANN, a ratio test against the nearest other class, and RANSAC for each view."""

from collections import defaultdict
from pathlib import Path

import cv2  # type: ignore[import-not-found, unused-ignore]  # The checks run without OpenCV.
import numpy as np
from numpy.typing import NDArray

import pictures

CONTRAST = 0.02  # half OpenCV's default, which finds few points on small, smooth objects
NEIGHBOURS = 8  # enough to reach past a class's own views, nearly always
RATIO = 0.8  # Lowe's
INLIER_PIXELS = 5
TREES, CHECKS = 4, 32  # FLANN's defaults
KD_TREES = 1  # FLANN's number for the algorithm

Floats = NDArray[np.float32]


class SiftPeer:
    def __init__(self, views: list[Path]) -> None:
        cv2.setNumThreads(1)
        cv2.setRNGSeed(0)
        self._sift = cv2.SIFT.create(contrastThreshold=CONTRAST)
        places, descriptors = zip(*(self._describe(pictures.read(view)) for view in views), strict=True)
        self._names = [view.parent.name for view in views]
        self._places, self._descriptors = np.concatenate(places), np.concatenate(descriptors)
        self._views = np.repeat(np.arange(len(views)), [len(p) for p in places])
        self._classes = np.unique(self._names, return_inverse=True)[1][self._views]
        self._index = cv2.flann.Index(self._descriptors, {"algorithm": KD_TREES, "trees": TREES})

    def _describe(self, pixels: pictures.Pixels) -> tuple[Floats, Floats]:
        keys, rows = self._sift.detectAndCompute(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), None)
        if not keys:
            return np.empty((0, 2), np.float32), np.empty((0, 128), np.float32)
        return cv2.KeyPoint.convert(keys), np.sqrt(rows / rows.sum(axis=1, keepdims=True))

    def nearest(self, pixels: pictures.Pixels) -> str | None:
        """Return the class of the view that most matches agree with. The more distinct matches settle a tie."""
        places, descriptors = self._describe(pixels)
        if not len(places):
            return None
        found, squares = self._index.knnSearch(descriptors, NEIGHBOURS, params={"checks": CHECKS})
        other = self._classes[found] != self._classes[found[:, :1]]
        rival = np.where(other, squares, squares[:, -1:]).min(axis=1, keepdims=True)
        ratios = np.sqrt(squares / np.maximum(rival, 1e-12))
        matches: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
        for point, rank in np.argwhere(ratios < RATIO):
            matches[self._views[found[point, rank]]].append((point, rank))
        best, name = (0, 0.0), None
        for view, pairs in matches.items():
            points, ranks = np.transpose(pairs)
            agree = np.arange(len(pairs)) == 0
            if len(pairs) > 1:
                taught = self._places[found[points, ranks]]
                move, inliers = cv2.estimateAffinePartial2D(taught, places[points], ransacReprojThreshold=INLIER_PIXELS)
                if move is not None and 0.5 <= np.hypot(*move[0, :2]) <= 2:
                    agree = inliers.ravel() > 0
            # SIFT gives one place several directions, which count once.
            score = len(set(map(tuple, places[points[agree]]))), float((1 - ratios[points, ranks][agree]).sum())
            if score > best:
                best, name = score, self._names[view]
        return name
