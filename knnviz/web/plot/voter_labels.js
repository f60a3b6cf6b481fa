// The names or thumbnails of the voters, positioned greedily so that they do not overlap.

import { createSvgElement, STAR_COLOUR } from "../dom.js";
import { getMarkerPosition } from "./geometry.js";
import { createLabel, getNeighbourPixels, STAR_RADIUS } from "./shapes.js";
import { measureText, truncateText } from "./text.js";

/** @import { Point, StepView } from "../protocol.js" */
/** @import { DrawContext } from "./shapes.js" */
/** @typedef {{ left: number, right: number, y: number }} Span A horizontal extent, in pixels. */

// Names are drawn only if both counts are within these limits.
const MAX_MARKERS_FOR_NAMES = 60;
const MAX_VOTERS_FOR_NAMES = 7;
const MAX_NAME_LENGTH = 24;
const NAME_FONT_SIZE = 13;
const THUMBNAIL_SIZE = 32;

/** @param {Span} span @param {Span} other */
function areSpansOverlapping(span, other) {
  return span.left < other.right && span.right > other.left && Math.abs(span.y - other.y) < 12;
}

/**
 * List the spans that a marker's name could occupy, preferring those that face away from the star.
 * @param {Point} markerPixels @param {Point} starPixels @param {number} width @param {number} gap
 * @returns {Span[]}
 */
function listNameCandidates([x, y], [starX, starY], width, gap) {
  const [rightOfMarker, leftOfMarker] = [x + gap, x - gap - width];
  const [outer, inner] = x >= starX ? [rightOfMarker, leftOfMarker] : [leftOfMarker, rightOfMarker];
  const signY = y < starY ? -1 : 1;
  return [0, signY, -signY, 1.6 * signY].flatMap((lineOffset) =>
    [outer, x - width / 2, inner].map((left) => ({
      left,
      right: left + width,
      y: y + lineOffset * (gap + 2),
    })),
  );
}

/**
 * Draw each voter's name where it covers no marker and no other name, or else omit it.
 * @param {DrawContext} context @param {StepView} step
 */
export function createVoterNames(context, step) {
  const { plot, figure, answer, theme, starPixels } = context;
  const { markers } = figure;
  const { markerSize } = plot;
  const { ranking } = answer;
  if (!markers || markers.x.length > MAX_MARKERS_FOR_NAMES) return [];
  if (step.votingMarkers > MAX_VOTERS_FOR_NAMES) return [];

  const markerPixels = markers.x.map((_, index) =>
    plot.toPixels(getMarkerPosition(markers, index)),
  );
  const occupiedSpans = markerPixels.map(([x, y]) => ({
    left: x - markerSize / 2,
    right: x + markerSize / 2,
    y,
  }));
  // The star is taller than one span.
  const [starX, starY] = starPixels;
  for (const offset of [-STAR_RADIUS / 2, STAR_RADIUS / 2]) {
    occupiedSpans.push({
      left: starX - STAR_RADIUS,
      right: starX + STAR_RADIUS,
      y: starY + offset,
    });
  }
  /** @param {Span} span */
  const isAvailable = (span) =>
    span.left > plot.area.x &&
    span.right < plot.area.x + plot.area.width &&
    !occupiedSpans.some((other) => areSpansOverlapping(span, other));

  const font = `600 ${NAME_FONT_SIZE}px ${theme.fontFamily}`;
  const gap = markerSize * 0.7 + 8;
  const attributes = { class: "kv-voter-name", "font-size": NAME_FONT_SIZE };
  return answer.neighbours.x.slice(0, step.votingMarkers).flatMap((_, index) => {
    const name = ranking.names[ranking.neighbourIndices.indexOf(index)] ?? "";
    const text = truncateText(name, MAX_NAME_LENGTH);
    const width = measureText(text, font);
    const pixels = getNeighbourPixels(context, index);
    const span = listNameCandidates(pixels, starPixels, width, gap).find(isAvailable);
    if (!span) return [];
    occupiedSpans.push(span);
    return [createLabel(theme, text, [span.left + width / 2, span.y + 4], "middle", attributes)];
  });
}

/**
 * List the centres that a marker's thumbnail could have, on two arcs that face away from the star.
 * @param {Point} markerPixels @param {Point} starPixels @returns {Point[]}
 */
function listThumbnailCandidates([x, y], [starX, starY]) {
  const outwardAngle = Math.atan2(y - starY, x - starX);
  return [1, 2.2].flatMap((scale) => {
    const radius = scale * THUMBNAIL_SIZE;
    const angles = [0, 1, -1].map((offset) => outwardAngle + offset / scale);
    return angles.map(
      /** @returns {Point} */
      (angle) => [x + radius * Math.cos(angle), y + radius * Math.sin(angle)],
    );
  });
}

/**
 * If the rows are images, draw the thumbnails of the query and of each voter that has room for one.
 * @param {DrawContext} context @param {StepView} step
 */
export function createThumbnails(context, step) {
  const { figure, answer, starPixels } = context;
  const { neighbours, ranking, query } = answer;
  /** @type {Point[]} */
  const occupiedCentres = [];
  /** @param {Point} centre */
  const isAvailable = ([x, y]) =>
    occupiedCentres.every(
      ([otherX, otherY]) =>
        Math.max(Math.abs(x - otherX), Math.abs(y - otherY)) > THUMBNAIL_SIZE + 3,
    );

  /**
   * @param {string | undefined} href @param {Point[]} candidates @param {string} stroke
   * @param {Point} [markerPixels] If given, a leader line joins it to the thumbnail.
   */
  function createThumbnail(href, candidates, stroke, markerPixels) {
    const centre = candidates.find(isAvailable);
    if (!href || !centre) return [];
    occupiedCentres.push(centre);
    const [x, y] = centre.map((value) => value - THUMBNAIL_SIZE / 2);
    const rect = { x, y, width: THUMBNAIL_SIZE, height: THUMBNAIL_SIZE };
    const shapes = [
      createSvgElement("image", { ...rect, href, "image-rendering": "pixelated" }),
      createSvgElement("rect", { ...rect, fill: "none", stroke, "stroke-width": 2.5 }),
    ];
    if (!markerPixels) return shapes;
    const d = `M${markerPixels}L${centre}`;
    return [createSvgElement("path", { d, stroke, "stroke-dasharray": "2 2" }), ...shapes];
  }

  /** @type {Point} */
  const belowStar = [starPixels[0], starPixels[1] + THUMBNAIL_SIZE];
  const queryShapes = createThumbnail(query.image?.url, [belowStar], STAR_COLOUR);
  const voterShapes = neighbours.x.slice(0, step.votingMarkers).flatMap((_, index) => {
    const pixels = getNeighbourPixels(context, index);
    const href = ranking.images?.[ranking.neighbourIndices.indexOf(index)];
    const { colour } = figure.styles[neighbours.styleIndices[index]];
    return createThumbnail(href, listThumbnailCandidates(pixels, starPixels), colour, pixels);
  });
  return [...voterShapes, ...queryShapes];
}
