// Overlay shapes for the vote at one k. Each `index` is an index into `answer.neighbours`.

import { createMarker, createSvgElement, STAR_COLOUR, updateElement } from "../dom.js";
import { translate } from "../i18n.js";
import { clampValue, transformUnitCircle } from "./geometry.js";
import {
  buildConnectorPath,
  buildPolylinePath,
  createLabel,
  getNeighbourPixels,
} from "./shapes.js";

/** @import { Point, StepView } from "../protocol.js" */
/** @import { DrawContext } from "./shapes.js" */

const MAX_SHARE_LABELS = 16;
const MAX_VOTERS_FOR_THICK_LINES = 15;
// With more voters, rings in the text colour and opaque lines would merge and hide the classes.
const MAX_VOTERS_FOR_FULL_CONTRAST = 30;
const MIN_VOTER_SIZE = 9;
const NESTED_MARKER_SCALE = 0.62;

/**
 * Draw the boundary of the neighbourhood: the points at the k-th distance from the query.
 * @param {DrawContext} context @param {StepView} step
 */
export function createCircle({ plot, figure, answer }, step) {
  const points = figure.unitCircle
    ? transformUnitCircle(figure.unitCircle, answer.queryPosition, step.radius)
    : step.outline;
  if (!points) return [];
  return [
    createSvgElement("path", {
      class: "kv-circle",
      d: `${buildPolylinePath(plot, points)}Z`,
      fill: STAR_COLOUR,
      "fill-opacity": 0.06,
      stroke: STAR_COLOUR,
      "stroke-width": 2.5,
    }),
  ];
}

/** @param {DrawContext} context @param {Point[]} points */
export function createRegressionLine({ plot, theme }, points) {
  if (!points.length) return [];
  return [
    createSvgElement("path", {
      class: "kv-regression-line",
      d: buildPolylinePath(plot, points),
      fill: "none",
      stroke: theme.textColour,
      "stroke-width": 2,
    }),
  ];
}

/**
 * Return the diameter of a voter's marker, in pixels. A few voters among many rows are enlarged.
 * @param {DrawContext} context @param {StepView} step
 */
export function getVoterSize({ plot }, step) {
  const hasManyVoters = step.votingMarkers > MAX_VOTERS_FOR_FULL_CONTRAST;
  return hasManyVoters ? plot.markerSize : Math.max(plot.markerSize, MIN_VOTER_SIZE);
}

/** @param {DrawContext} context @param {number} index @param {number} size */
export function createNeighbourMarker(context, index, size = context.plot.markerSize) {
  const { figure, answer, theme } = context;
  const style = figure.styles[answer.neighbours.styleIndices[index]];
  const marker = createMarker(style, ...getNeighbourPixels(context, index), size / 2);
  const outline = { stroke: theme.backgroundColour, "stroke-width": 0.25, "paint-order": "stroke" };
  return updateElement(marker, { class: "kv-neighbour", ...outline });
}

/**
 * Draw opaque markers. Where several styles share a position, each is drawn inside the last.
 * @param {DrawContext} context @param {number[]} indices @param {number} size
 */
export function createNestedMarkers(context, indices, size) {
  const { x, y, styleIndices } = context.answer.neighbours;
  /** @type {Map<string, Map<number, number>>} For each position, one index per style. */
  const stacks = new Map();
  for (const index of indices) {
    const position = `${x[index]},${y[index]}`;
    stacks.set(position, (stacks.get(position) ?? new Map()).set(styleIndices[index], index));
  }
  return [...stacks.values()].flatMap((indicesByStyle) => {
    const outerScale = indicesByStyle.size > 1 ? 1.4 : 1.1;
    return [...indicesByStyle]
      .sort(([styleIndex], [otherStyleIndex]) => styleIndex - otherStyleIndex)
      .map(([, index], depth) =>
        createNeighbourMarker(context, index, size * outerScale * NESTED_MARKER_SCALE ** depth),
      );
  });
}

/**
 * Draw the line from the star to a voter. It is dashed unless the voter has a full vote.
 * @param {DrawContext} context @param {StepView} step @param {number} index
 */
export function createVoterLine(context, step, index) {
  const { figure, answer } = context;
  const hasZeroWeight = answer.neighbours.hasZeroWeight[index];
  const hasFullVote = index < step.fullVoteMarkers && !hasZeroWeight;
  return createSvgElement("path", {
    d: buildConnectorPath(context, getNeighbourPixels(context, index)),
    fill: "none",
    stroke: hasZeroWeight ? "gray" : figure.styles[answer.neighbours.styleIndices[index]].colour,
    "stroke-width": step.votingMarkers > MAX_VOTERS_FOR_THICK_LINES ? 1 : 2,
    "stroke-opacity": clampValue(MAX_VOTERS_FOR_FULL_CONTRAST / step.votingMarkers, 0.12, 1),
    "stroke-dasharray": !hasFullVote && "4 4",
  });
}

/**
 * Draw a ring around each voter. The solid fraction of a ring is the voter's share of a vote, and
 * the remainder is dotted. A share below 1 is also labelled, where there is room.
 * @param {DrawContext} context @param {StepView} step
 */
export function createVoterRings(context, step) {
  const { plot, figure, answer, theme } = context;
  const { rowNumbers, rowCounts, hasZeroWeight, styleIndices } = answer.neighbours;
  const hasManyVoters = step.votingMarkers > MAX_VOTERS_FOR_FULL_CONTRAST;
  const radius = getVoterSize(context, step) * 0.7 + (hasManyVoters ? 1.5 : 3);
  const maxLabelCount = hasManyVoters ? 1 : MAX_SHARE_LABELS;
  const isThick = step.votingMarkers <= MAX_VOTERS_FOR_THICK_LINES;
  const strokeWidth = isThick ? (plot.markerSize > MIN_VOTER_SIZE ? 2.5 : 1.8) : 1.3;
  /** @type {Point[]} */
  const labelledCentres = [];
  const shapes = [];
  for (let index = 0; index < step.votingMarkers; index++) {
    const [cx, cy] = getNeighbourPixels(context, index);
    const unweightedShare = index < step.fullVoteMarkers ? 1 : step.tieShare;
    const share = hasZeroWeight[index] ? 0 : unweightedShare;
    const stroke = hasManyVoters ? figure.styles[styleIndices[index]].colour : theme.textColour;
    const ring = { cx, cy, r: radius, fill: "none", stroke };
    const voterRing = {
      ...ring,
      class: "kv-voter",
      "data-row": rowNumbers[index],
      "data-rows": rowCounts[index],
      "data-share": share,
    };
    if (share === 1) {
      shapes.push(createSvgElement("circle", { ...voterRing, "stroke-width": strokeWidth }));
      continue;
    }
    shapes.push(
      createSvgElement("circle", { ...ring, "stroke-dasharray": "1 3" }),
      createSvgElement("circle", {
        ...voterRing,
        pathLength: 1,
        "stroke-dasharray": `${share} 1`,
        transform: `rotate(-90 ${cx} ${cy})`,
        "stroke-width": strokeWidth + 1,
      }),
    );
    const hasRoom = labelledCentres.every(
      ([x, y]) => Math.abs(x - cx) > 70 || Math.abs(y - cy) > 18,
    );
    if (hasRoom && labelledCentres.length < maxLabelCount) {
      labelledCentres.push([cx, cy]);
      const shareText =
        rowCounts[index] > 1
          ? translate("{share} each", { share: step.tieShareText })
          : step.tieShareText;
      const text = share ? shareText : "0";
      shapes.push(createLabel(theme, text, [cx + radius + 2, cy + radius + 6], "start"));
    }
  }
  return shapes;
}
