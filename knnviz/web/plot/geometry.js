// Points and boxes. A `Box` is [left, right, bottom, top] in data units; a `Rect` is in pixels.

/** @import { Box, MarkersView, Point } from "../protocol.js" */
/** @typedef {{ x: number, y: number, width: number, height: number }} Rect */

/** @param {number} value @param {number} min @param {number} max */
export function clampValue(value, min, max) {
  return Math.max(min, Math.min(value, max));
}

/** @param {MarkersView} markers @param {number} index @returns {Point} */
export function getMarkerPosition(markers, index) {
  return [markers.x[index], markers.y[index]];
}

/** @param {Point[]} points @returns {Box} */
export function computeBoundingBox(points) {
  const xs = points.map(([x]) => x);
  const ys = points.map(([, y]) => y);
  return [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
}

/**
 * Return the bottom-left and top-right corners.
 * @param {Box} box @returns {Point[]}
 */
export function getCorners([left, right, bottom, top]) {
  return [
    [left, bottom],
    [right, top],
  ];
}

/**
 * Scale a box by `factor` about `origin`, which defaults to its centre.
 * @param {Box} box @param {number} factor @param {Point} [origin] @returns {Box}
 */
export function scaleBox([left, right, bottom, top], factor, origin) {
  const [x, y] = origin ?? [(left + right) / 2, (bottom + top) / 2];
  return [
    x + (left - x) * factor,
    x + (right - x) * factor,
    y + (bottom - y) * factor,
    y + (top - y) * factor,
  ];
}

/** @param {Box} box @param {Point} point */
export function containsPoint([left, right, bottom, top], [x, y]) {
  return x >= left && x <= right && y >= bottom && y <= top;
}

/**
 * Scale the points of `unitCircle` by `radius`, and translate them to `centre`.
 * @param {Point[]} unitCircle @param {Point} centre @param {number} radius @returns {Point[]}
 */
export function transformUnitCircle(unitCircle, [x, y], radius) {
  return unitCircle.map(([dx, dy]) => [x + dx * radius, y + dy * radius]);
}
