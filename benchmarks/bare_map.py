"""The yardstick for maps: count and look up with NumPy, all in memory, with no checks and no gaps.

python benchmarks/bare_map.py OUT.tif SITES.csv LAYER.tif...
"""

import sys

import numpy as np
import rasterio


def count_and_look_up(output, sites, *layers):
    x, y = np.loadtxt(sites, delimiter=",", skiprows=1).T
    logit = None
    for path in layers:
        with rasterio.open(path) as layer:
            classes, profile = layer.read(1), layer.profile
            rows, columns = rasterio.transform.rowcol(layer.transform, x, y)
        area = np.bincount(classes.ravel())
        found = np.bincount(classes[rows, columns], minlength=len(area))
        weights = np.log(found / len(x) / ((area - found) / (classes.size - len(x)))).astype(np.float32)
        if logit is None:
            logit = np.full(classes.shape, np.log(len(x) / (classes.size - len(x))), np.float32)
        logit += weights[classes]
    with rasterio.open(output, "w", **profile | {"dtype": "float32", "nodata": None, "zlevel": 1}) as posterior:
        posterior.write(1 / (1 + np.exp(-logit)), 1)


if __name__ == "__main__":
    count_and_look_up(*sys.argv[1:])
