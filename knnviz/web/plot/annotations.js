// Overlay shapes that annotate rows: the row counts of stacks, mistakes and distance paths.

import { createSvgElement, requireValue, updateElement } from "../dom.js";
import { translate } from "../i18n.js";
import { getMarkerPosition } from "./geometry.js";
import { buildCirclePath, createLabel, getNeighbourPixels } from "./shapes.js";
import { getDisplayLength } from "./text.js";

/** @import { Point } from "../protocol.js" */
/** @import { DrawContext } from "./shapes.js" */

export const ERROR_RING_STYLE = { fill: "none", stroke: "#e02d3c", "stroke-width": 1.8 };

/** @param {DrawContext} context */
export function createStackLabels({ plot, figure, theme }) {
  const offset = plot.markerSize * 0.72;
  return figure.stackLabels.map(({ position, text }) => {
    const [x, y] = plot.toPixels(position);
    const attributes = { "font-weight": 400, "font-size": plot.markerSize + 2 };
    return createLabel(theme, text, [x + offset + 2, y - offset], "start", attributes);
  });
}

/**
 * Draw a ring around each misclassified marker, and the number of misclassified rows.
 * @param {DrawContext} context
 * @param {Uint8Array} mistakeFlags One flag per item of `figure.markers`.
 */
export function createMistakeRings(context, mistakeFlags) {
  const { plot, figure } = context;
  const radius = plot.markerSize * 0.7 + 7;
  const markers = requireValue(figure.markers);
  let d = "";
  let rowCount = 0;
  mistakeFlags.forEach((isMisclassified, index) => {
    if (!isMisclassified) return;
    d += buildCirclePath(plot.toPixels(getMarkerPosition(markers, index)), radius);
    rowCount += markers.rowCounts[index];
  });
  return [
    updateElement(createErrorRings(d, rowCount), { "stroke-dasharray": "4 2" }),
    createSummaryLabel(context, translate("{count} misclassified", { count: rowCount })),
  ];
}

/** @param {string} d The path of all rings. @param {number} rowCount */
export function createErrorRings(d, rowCount) {
  const attributes = { class: "kv-mistakes", d, "data-rows": rowCount };
  return createSvgElement("path", { ...attributes, ...ERROR_RING_STYLE });
}

/**
 * Create `text` in the top right corner of the plot area, shrunk to fit its width.
 * @param {DrawContext} context @param {string} text
 */
export function createSummaryLabel({ plot, theme }, text) {
  const { x, y, width } = plot.area;
  const fontSize = Math.min(18, (1.7 * (width - 16)) / getDisplayLength(text));
  const attributes = { class: "kv-error-summary", "font-size": fontSize };
  return createLabel(theme, text, [x + width - 8, y + fontSize + 4], "end", attributes);
}

/**
 * Draw the path from the star to a neighbour as the metric measures it, with the length of each
 * segment. A segment is dashed unless its length is a term of the distance.
 * @param {DrawContext} context
 * @param {number} index An index into `answer.neighbours`.
 */
export function createDistancePath(context, index) {
  const { figure, answer, theme } = context;
  const { axisDifferences, distances } = answer.neighbours;
  if (!axisDifferences || !distances) return [];
  const [starX, starY] = context.starPixels;
  const [x, y] = getNeighbourPixels(context, index);
  const [middleX, middleY] = [(starX + x) / 2, (starY + y) / 2];
  const [signX, signY] = [Math.sign(x - starX) || 1, Math.sign(y - starY) || 1];
  const [outerAnchor, innerAnchor] = signX > 0 ? ["start", "end"] : ["end", "start"];
  const [textX, textY] = [axisDifferences.x[index], axisDifferences.y[index]];

  /** @param {string} d @param {boolean} isSolid */
  const createSegment = (d, isSolid) =>
    createSvgElement("path", {
      class: "kv-distance-path",
      d,
      fill: "none",
      stroke: theme.textColour,
      "stroke-width": isSolid ? 2.5 : 1.5,
      "stroke-dasharray": !isSolid && "4 4",
    });
  /** @param {string} differenceText */
  const isDistanceTerm = (differenceText) =>
    figure.distancePath === "manhattan" ||
    (figure.distancePath === "chebyshev" && differenceText.split("= ").at(-1) === distances[index]);

  const axisShapes = [
    createSegment(`M${starX},${starY}H${x}`, isDistanceTerm(textX)),
    createSegment(`M${x},${starY}V${y}`, isDistanceTerm(textY)),
    createLabel(theme, textX, [middleX, starY + 5 - signY * 15], "middle"),
    createLabel(theme, textY, [x + signX * 8, middleY + 5], outerAnchor),
  ];
  if (figure.distancePath !== "euclidean") return axisShapes;
  /** @type {Point} */
  const labelPosition = [middleX - signX * 6, middleY + 5 + signY * 12];
  return [
    createSegment(`M${starX},${starY}L${x},${y}`, true),
    ...axisShapes,
    createLabel(theme, distances[index], labelPosition, innerAnchor),
  ];
}
