"""Where a test holds, as sorted, disjoint, closed intervals of floating-point numbers."""

import math
from sys import float_info

from plausibly.model import Interval

Region = list[tuple[float, float]]
EVERYWHERE: Region = [(-float_info.max, float_info.max)]


def of_interval(test: Interval) -> Region:
    low, high = EVERYWHERE[0]
    if test.low:
        low = test.low.value if test.low_included else math.nextafter(test.low.value, math.inf)
    if test.high:
        high = test.high.value if test.high_included else math.nextafter(test.high.value, -math.inf)
    return [(low, high)] if low <= high else []


def complement(region: Region) -> Region:
    lows = [-float_info.max, *(math.nextafter(high, math.inf) for _, high in region)]
    highs = [*(math.nextafter(low, -math.inf) for low, _ in region), float_info.max]
    return [(low, high) for low, high in zip(lows, highs, strict=True) if low <= high]


def intersection(first: Region, second: Region) -> Region:
    common: Region = []
    i = j = 0
    while i < len(first) and j < len(second):
        low, high = max(first[i][0], second[j][0]), min(first[i][1], second[j][1])
        if low <= high:
            common.append((low, high))
        i, j = (i + 1, j) if first[i][1] < second[j][1] else (i, j + 1)
    return common


def union(pieces: list[tuple[float, float]]) -> Region:
    merged: Region = []
    for low, high in sorted(pieces):
        if merged and low <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(high, merged[-1][1]))
        else:
            merged.append((low, high))
    return merged
