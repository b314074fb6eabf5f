"""The arithmetic of the rows in clutter, on cases small enough to work by hand."""

import math
import unittest

from PIL import Image

from clutter_scores import equal_error_accuracy, moved, overlap, purity


class ClutterScores(unittest.TestCase):
    def test_equal_error(self) -> None:
        self.assertEqual(equal_error_accuracy([1, 2], [3, 4]), 100)
        self.assertEqual(equal_error_accuracy([3, 4], [1, 2]), 0)
        self.assertEqual(equal_error_accuracy([1, 2, 3, 6], [4, 7, 8, 9]), 75)
        self.assertEqual(equal_error_accuracy([math.inf] * 3, [math.inf] * 2), 50)

    def test_overlap(self) -> None:
        self.assertEqual(overlap([0, 0, 4, 2], [2, 0, 4, 2]), 1 / 3)
        self.assertEqual(overlap([0, 0, 1, 1], [5, 5, 1, 1]), 0)

    def test_a_box_moves_as_its_picture_does(self) -> None:
        before = Image.new("L", (100, 60))
        before.paste(255, (10, 5, 40, 15))
        after = before.resize((200, 120), Image.Resampling.NEAREST).rotate(90, expand=True)
        left, top, right, bottom = after.getbbox() or (0, 0, 0, 0)
        box = moved([10, 5, 30, 10], before.size, 2, 90, after.size)
        self.assertAlmostEqual(overlap(box, [left, top, right - left, bottom - top]), 1)

    def test_purity(self) -> None:
        self.assertEqual(purity([["a", "a", "b"], ["b"]]), 75)
