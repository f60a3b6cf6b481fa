// SVG primitives for the overlay. Coordinates are in pixels unless stated otherwise.
// Styles are attributes rather than CSS, so that an exported image looks the same.

import { createSvgElement, STAR_COLOUR } from "../dom.js";
import { getMarkerPosition } from "./geometry.js";

/** @import { Attributes } from "../dom.js" */
/** @import { AnswerView, FigureView, Point } from "../protocol.js" */
/** @import { Plot } from "./plot.js" */
/** @import { Theme } from "./theme.js" */

/**
 * @typedef {object} DrawContext The inputs that the overlay's shapes share.
 * @property {Plot} plot
 * @property {FigureView} figure
 * @property {AnswerView} answer
 * @property {Theme} theme
 * @property {Point} starPixels
 */

export const STAR_RADIUS = 16;

/**
 * @param {DrawContext} context
 * @param {number} index An index into `answer.neighbours`.
 */
export function getNeighbourPixels({ plot, answer }, index) {
  return plot.toPixels(getMarkerPosition(answer.neighbours, index));
}

/**
 * Create text with an outline in the background colour, which keeps it legible over markers.
 * @param {Theme} theme @param {string} text @param {Point} position
 * @param {string} anchor @param {Attributes} [attributes]
 */
export function createLabel(theme, text, [x, y], anchor, attributes) {
  const style = {
    "text-anchor": anchor,
    fill: theme.textColour,
    stroke: theme.backgroundColour,
    "stroke-width": 4,
    "stroke-linejoin": "round",
    "paint-order": "stroke",
  };
  return createSvgElement("text", { x, y, ...style, ...attributes }, text);
}

/**
 * Create a vertical line at the query's x. It replaces the star where its y is the prediction.
 * @param {DrawContext} context
 */
export function createQueryLine({ plot: { area }, starPixels }) {
  const style = { stroke: STAR_COLOUR, "stroke-width": 2, "stroke-dasharray": "5 5" };
  return createSvgElement("path", { d: `M${starPixels[0]},${area.y}v${area.height}`, ...style });
}

/** Return the path from the star to `end`. @param {DrawContext} context @param {Point} end */
export function buildConnectorPath({ figure, starPixels }, [x, y]) {
  return `M${starPixels}${figure.distancePath === "manhattan" ? `H${x}V${y}` : `L${x},${y}`}`;
}

/** @param {Point} centre @param {number} radius */
export function buildCirclePath([x, y], radius) {
  const arc = `a${radius},${radius} 0 1,0`;
  return `M${x - radius},${y}${arc} ${2 * radius},0${arc} ${-2 * radius},0`;
}

/**
 * @param {Plot} plot
 * @param {Point[]} points In data units.
 */
export function buildPolylinePath(plot, points) {
  const vertices = points.map((point) => plot.toPixels(point).map((value) => value.toFixed(2)));
  return `M${vertices.join("L")}`;
}
