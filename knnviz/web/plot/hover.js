// Hit testing, and the hover state that the plot and the ranking share.

import { getMarkerPosition } from "./geometry.js";
import { Tooltip } from "./tooltip.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { HoldoutView, MarkersView, MarkerStyle, Point } from "../protocol.js" */
/** @import { Plot } from "./plot.js" */

/**
 * @typedef {object} Hit The markers at one position.
 * @property {MarkersView} markers
 * @property {number[]} indices Indices into `markers`.
 * @property {string[] | null} distances One per item of `markers`.
 * @property {Point} position In data units.
 * @property {number} rowNumber Of the first marker.
 * @property {MarkerStyle} style Of the first marker.
 * @property {HoldoutView | null} holdout Set if the markers are test rows.
 */

/**
 * Return all markers at the nearest position within `maxDistance` of `pixels`, and its distance.
 * @param {Plot} plot @param {MarkersView} markers @param {Point} pixels
 * @param {number} maxDistance @param {number} [ignoredIndex]
 */
function findNearestMarkers(plot, markers, [x, y], maxDistance, ignoredIndex) {
  let nearestIndex = -1;
  let minDistance = maxDistance;
  for (let index = 0; index < markers.x.length; index++) {
    const [markerX, markerY] = plot.toPixels(getMarkerPosition(markers, index));
    const distance = Math.hypot(markerX - x, markerY - y);
    if (distance <= minDistance && index !== ignoredIndex) {
      nearestIndex = index;
      minDistance = distance;
    }
  }
  if (nearestIndex < 0) return { indices: [], distance: maxDistance };
  const [hitX, hitY] = getMarkerPosition(markers, nearestIndex);
  const indices = [...markers.x.keys()].filter(
    (index) => markers.x[index] === hitX && markers.y[index] === hitY && index !== ignoredIndex,
  );
  return { indices, distance: minDistance };
}

export class Hover {
  tooltip = new Tooltip();
  /** @type {number | null} The row that the tooltip describes. */
  rowNumber = null;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
  }

  /**
   * Return the nearest marker whose edge is within `tolerance` pixels, and all at its position.
   * @param {Point} pixels @param {number} tolerance
   */
  findHit(pixels, tolerance) {
    const { plot, hiddenRow, isAnswerHidden } = this.explorer;
    const { figure, answer } = this.explorer.viewModels;
    const markers = figure.markers ?? answer.neighbours;
    const maxDistance = plot.markerSize / 2 + tolerance;
    const nearest = findNearestMarkers(plot, markers, pixels, maxDistance, hiddenRow?.markerIndex);
    if (figure.holdout && !isAnswerHidden) {
      // A test row is drawn above a training row at the same position.
      const { holdout } = figure;
      const { indices } = findNearestMarkers(plot, holdout.markers, pixels, nearest.distance);
      if (indices.length) return this.buildHit(holdout.markers, indices, null, holdout);
    }
    if (!nearest.indices.length) return null;
    const distances = figure.markers ? answer.markerDistances : answer.neighbours.distances;
    return this.buildHit(markers, nearest.indices, distances);
  }

  /**
   * @param {MarkersView} markers @param {number[]} indices @param {string[] | null} distances
   * @param {HoldoutView | null} holdout @returns {Hit}
   */
  buildHit(markers, indices, distances, holdout = null) {
    const [firstIndex] = indices;
    const { styles } = holdout ?? this.explorer.viewModels.figure;
    return {
      markers,
      indices,
      distances,
      position: getMarkerPosition(markers, firstIndex),
      rowNumber: markers.rowNumbers[firstIndex],
      style: styles[markers.styleIndices[firstIndex]],
      holdout,
    };
  }

  /**
   * Show the tooltip for `hit`. If it is a neighbour, highlight it in the plot and the ranking.
   * @param {Hit | null} hit
   */
  showHit(hit) {
    const { explorer } = this;
    const { plot, isAnswerHidden } = explorer;
    const { figure, answer } = explorer.viewModels;
    this.clearHover();
    if (!hit?.markers.names) return;
    this.rowNumber = hit.rowNumber;
    explorer.surface.classList.add("kv-row-hovered");
    this.tooltip.showTooltip(
      isAnswerHidden ? { ...hit, distances: null } : hit,
      (hit.holdout ?? figure).styles,
      plot.toPixels(hit.position),
      plot.toPixels(explorer.star.position),
      (index) => hit.holdout && explorer.holdout.describeRow(figure, explorer.slider.k, index),
    );
    const neighbourIndex = answer.neighbours.rowNumbers.indexOf(hit.rowNumber);
    if (neighbourIndex < 0 || isAnswerHidden || hit.holdout) return;
    explorer.overlay.highlightNeighbour(neighbourIndex);
    explorer.ranking.highlightNeighbour(neighbourIndex);
  }

  /** @param {number | null} index An index into `answer.neighbours`, or null to clear the hover. */
  showNeighbour(index) {
    if (!this.explorer.isDrawn) return;
    const { neighbours } = this.explorer.viewModels.answer;
    if (index === null || index >= neighbours.x.length) this.clearHover();
    else this.showHit(this.buildHit(neighbours, [index], neighbours.distances));
  }

  clearHover() {
    const { ranking, surface, overlay } = this.explorer;
    if (this.rowNumber !== null) ranking.highlightNeighbour(null);
    this.rowNumber = null;
    surface.classList.remove("kv-row-hovered");
    this.tooltip.hideTooltip();
    overlay.clearHighlight();
  }
}
