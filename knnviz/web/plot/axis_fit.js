// Fits the range to the data, and decides whether the plot area is shaped to keep circles round.

import { computeBoundingBox } from "./geometry.js";

/** @import { Box, Point } from "../protocol.js" */
/** @typedef {{ bounds: Box, marginFraction: number }} Margins */

const MIN_DATA_FRACTION = 0.72;
// The index in a `Box` of each axis's lower bound. The upper bound follows it.
const LOWER_BOUND_INDICES = [0, 2];

/**
 * Return the bounding box of `points` plus a margin. On an axis where their span is 0, the margin
 * is based on the span of `bounds`.
 * @param {Point[]} points @param {Margins} margins
 */
export function computePaddedBox(points, { bounds, marginFraction }) {
  const box = computeBoundingBox(points);
  for (const low of LOWER_BOUND_INDICES) {
    const span = box[low + 1] - box[low] || (bounds[low + 1] - bounds[low]) / 2;
    box[low] -= span * marginFraction;
    box[low + 1] += span * marginFraction;
  }
  return box;
}

/** @param {Box} dataBox @param {Box} box @param {number} low One of `LOWER_BOUND_INDICES`. */
function isAxisFilled(dataBox, box, low, minFraction = MIN_DATA_FRACTION) {
  return dataBox[low + 1] - dataBox[low] >= minFraction * (box[low + 1] - box[low]);
}

/** Return whether `dataBox` spans enough of both axes. @param {Box} dataBox @param {Box} box */
export function isBoxFilled(dataBox, box, minFraction = MIN_DATA_FRACTION) {
  return LOWER_BOUND_INDICES.every((low) => isAxisFilled(dataBox, box, low, minFraction));
}

/**
 * Return a box around `points`. An axis also covers `optionalPoints` if `points` still fill it.
 * @param {Point[]} points @param {Point[]} optionalPoints @param {Margins} margins
 */
export function fitBox(points, optionalPoints, margins) {
  const dataBox = computeBoundingBox(points);
  const box = computePaddedBox(points, margins);
  const extendedBox = computePaddedBox([...points, ...optionalPoints], margins);
  for (const low of LOWER_BOUND_INDICES) {
    if (isAxisFilled(dataBox, extendedBox, low)) {
      [box[low], box[low + 1]] = [extendedBox[low], extendedBox[low + 1]];
    }
  }
  return box;
}

/**
 * Return the fraction of `width` × `height` pixels that `box` covers when drawn at `aspectRatio`.
 * @param {Box} box @param {number} aspectRatio @param {number} width @param {number} height
 */
export function computeAreaFraction([left, right, bottom, top], aspectRatio, width, height) {
  const ratio = (right - left) / ((top - bottom) * aspectRatio) / (width / height);
  return Math.min(ratio, 1 / ratio);
}
