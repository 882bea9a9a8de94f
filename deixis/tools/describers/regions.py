"""Boxes from edges alone, for what a detector has learned to overlook: windows, rugs, drawings."""

import numpy as np
from scipy import ndimage

from deixis.core.boxes import as_array, iou, suppress
from deixis.core.decision import Box
from deixis.core.picture import Picture

SIDE = 320
EDGE_STRENGTHS = (1.5, 2.5, 4, 6, 9, 13, 19)


def regions(picture: Picture) -> list[Box]:
    """Compact regions, the steadiest first: those that stay as the bar for an edge is moved.

    A region is either an even patch within edges, or an island among the large even patches.
    """
    image = picture.image.copy()
    image.thumbnail((SIDE, SIDE))
    channels = np.moveaxis(np.asarray(image.convert("YCbCr"), float) * [1, 2, 2], 2, 0)
    edges = np.linalg.norm([ndimage.gaussian_gradient_magnitude(c, 0.8) for c in channels], axis=0)
    corners, weights = [], []
    for strength in EDGE_STRENGTHS:
        patches, _ = ndimage.label(edges < strength)
        backdrop = (np.bincount(patches.ravel()) > 0.04 * edges.size)[patches] & (patches > 0)
        # Opening cuts the thin rails and wires that join islands. Shelves are cut by their length.
        shelves = ndimage.grey_opening(~backdrop, size=(1, SIDE // 3))
        islands, _ = ndimage.label(ndimage.binary_opening(~backdrop, iterations=3))
        shelved, _ = ndimage.label(ndimage.binary_opening(~backdrop & ~shelves, iterations=3))
        # A patch stops short of its edge, and an island includes it.
        for labels, margin in ((patches, 2), (islands, -1), (shelved, -1)):
            for label, (rows, columns) in enumerate(ndimage.find_objects(labels), 1):
                short, long = sorted((rows.stop - rows.start, columns.stop - columns.start))
                if short < 10 or long > 6 * short or short * long > 0.8 * edges.size:
                    continue
                if (filled := (labels[rows, columns] == label).mean()) > 0.45:
                    box = np.array([columns.start, rows.start, columns.stop, rows.stop])
                    corners.append(box + margin * np.array([-1, -1, 1, 1]))
                    weights.append(filled * (short * long) ** 0.25)
    boxes = (as_array(corners) / np.tile(image.size, 2)).clip(0, 1) * np.tile(picture.size, 2)
    overlap = iou(boxes, boxes)
    kept = suppress((overlap > 0.75) @ np.array(weights), overlap > 0.5)
    return [tuple(boxes[at].round(1).tolist()) for at in kept]
