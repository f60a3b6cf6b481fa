// An SVG layer over the Plotly figure. It holds everything that depends on k or the query, so that
// a change to either does not redraw the figure.

import {
  createMarker,
  createSvgElement,
  requireValue,
  STAR_COLOUR,
  updateElement,
} from "../dom.js";
import { createDistancePath, createStackLabels } from "./annotations.js";
import { buildCirclePath, createQueryLine, getNeighbourPixels, STAR_RADIUS } from "./shapes.js";
import {
  createCircle,
  createNeighbourMarker,
  createNestedMarkers,
  createRegressionLine,
  createVoterLine,
  createVoterRings,
  getVoterSize,
} from "./vote_shapes.js";
import { createThumbnails, createVoterNames } from "./voter_labels.js";

/** @import { MarkerStyle, Point, StepView } from "../protocol.js" */
/** @import { Rect } from "./geometry.js" */
/** @import { DrawContext } from "./shapes.js" */

const MAX_MARKERS_ABOVE_STAR = 5; // more would hide the star
const STAR_VERTICES = Array.from({ length: 10 }, (_, vertex) => {
  const angle = (vertex * Math.PI) / 5;
  const radius = vertex % 2 ? 6.5 : STAR_RADIUS;
  return `${(radius * Math.sin(angle)).toFixed(2)},${(-radius * Math.cos(angle)).toFixed(2)}`;
}).join(" ");

/**
 * A density image has no markers, so the overlay draws those of the neighbours.
 * @param {DrawContext} context
 */
function createMarkersOverDensity(context) {
  if (context.figure.markers) return [];
  return context.answer.neighbours.x.map((_, index) => createNeighbourMarker(context, index));
}

export class Overlay {
  stackLabelGroup = createSvgElement("g");
  voteGroup = createSvgElement("g");
  labelGroup = createSvgElement("g");
  pointerGroup = createSvgElement("g"); // the hovered neighbour or the dragged marker
  star = createSvgElement("polygon", {
    class: "kv-star",
    points: STAR_VERTICES,
    fill: STAR_COLOUR,
  });
  aboveStarGroup = createSvgElement("g"); // copies of the markers that the star would cover
  clipRect = createSvgElement("rect");
  node = createSvgElement(
    "svg",
    { class: "kv-overlay", "aria-hidden": true, "font-size": 15, "font-weight": 600 },
    createSvgElement("clipPath", { id: "kv-area" }, this.clipRect),
    createSvgElement(
      "g",
      { "clip-path": "url(#kv-area)" },
      this.stackLabelGroup,
      this.voteGroup,
      this.labelGroup,
      this.pointerGroup,
      this.star,
      this.aboveStarGroup,
    ),
  );
  /** @type {DrawContext | null} */
  lastContext = null;
  /** @type {Rect | null} */
  lastArea = null;
  /** @type {SVGElement[]} */
  markersOverDensity = [];

  /** The argument of the last call to `setContext`, which must precede all drawing. */
  get context() {
    return requireValue(this.lastContext);
  }

  /**
   * Store the inputs of the other methods, and draw what does not depend on the vote.
   * @param {DrawContext} context
   */
  setContext(context) {
    const { plot, figure, answer, theme } = context;
    const isNewDraw = figure !== this.lastContext?.figure || plot.area !== this.lastArea;
    if (isNewDraw) this.stackLabelGroup.replaceChildren(...createStackLabels(context));
    if (isNewDraw || answer !== this.lastContext?.answer) {
      this.markersOverDensity = createMarkersOverDensity(context);
    }
    this.lastContext = context;
    this.lastArea = plot.area;
    updateElement(this.clipRect, plot.area);
    updateElement(this.star, { stroke: theme.backgroundColour, "stroke-width": 1.5 });
  }

  /**
   * @param {StepView} step
   * @param {SVGElement[]} errorShapes The rings around mispredicted rows, and their count.
   * @param {Point[]} regressionLine In data units; may be empty.
   */
  drawVote(step, errorShapes, regressionLine) {
    const { context } = this;
    const { plot, figure, answer } = context;
    const isLineView = figure.view === "line";
    const voterIndices = Array.from({ length: step.votingMarkers }, (_, index) => index);
    const voterSize = getVoterSize(context, step);
    const areRowsFaint = figure.view === "slice" || voterSize > plot.markerSize;
    this.voteGroup.replaceChildren(
      ...createCircle(context, step),
      ...createRegressionLine(context, regressionLine),
      ...(isLineView ? [] : voterIndices.map((index) => createVoterLine(context, step, index))),
      ...this.markersOverDensity,
      ...createNestedMarkers(context, areRowsFaint ? voterIndices : [], voterSize),
      ...createVoterRings(context, step),
      ...errorShapes,
    );
    const createLabels = answer.ranking.images ? createThumbnails : createVoterNames;
    this.labelGroup.replaceChildren(...(isLineView ? [] : createLabels(context, step)));
    const coveredIndices = voterIndices.filter((index) => {
      const [x, y] = getNeighbourPixels(context, index);
      return Math.hypot(x - context.starPixels[0], y - context.starPixels[1]) < 0.8 * STAR_RADIUS;
    });
    const hasRoom = coveredIndices.length <= MAX_MARKERS_ABOVE_STAR;
    this.drawMarkersAboveStar(
      hasRoom
        ? coveredIndices
        : this.coincidentIndices.filter((index) => index < step.votingMarkers),
    );
  }

  /**
   * Remove everything that would reveal the prediction.
   * @param {StepView} step
   */
  hideVote(step) {
    const { context } = this;
    this.voteGroup.replaceChildren(...this.markersOverDensity);
    this.labelGroup.replaceChildren();
    if (step.queryPosition) this.voteGroup.append(createQueryLine(context));
    this.drawMarkersAboveStar(step.queryPosition ? [] : this.coincidentIndices);
  }

  /** The indices of the neighbours at distance 0 from the query. */
  get coincidentIndices() {
    const { hasZeroDistance } = this.context.answer.neighbours;
    return [...hasZeroDistance.keys()].filter((index) => hasZeroDistance[index]);
  }

  /** @param {number[]} neighbourIndices */
  drawMarkersAboveStar(neighbourIndices) {
    const { context } = this;
    const size = 0.8 * context.plot.markerSize;
    const markers = createNestedMarkers(context, neighbourIndices, size);
    this.aboveStarGroup.replaceChildren(...markers);
  }

  /** @param {Point} pixels */
  moveStar(pixels) {
    this.star.setAttribute("transform", `translate(${pixels})`);
  }

  /**
   * Draw a halo around a neighbour, and the path to it instead of the voters' labels.
   * @param {number} index An index into `answer.neighbours`.
   */
  highlightNeighbour(index) {
    const { context } = this;
    const halo = createSvgElement("path", {
      class: "kv-highlight",
      d: buildCirclePath(getNeighbourPixels(context, index), context.plot.markerSize + 7),
      fill: STAR_COLOUR,
      "fill-opacity": 0.3,
    });
    this.pointerGroup.replaceChildren(halo, ...createDistancePath(context, index));
    this.labelGroup.setAttribute("display", "none");
  }

  /** @param {MarkerStyle} style @param {Point} position In data units. */
  drawDraggedMarker(style, position) {
    const { plot } = this.context;
    const marker = createMarker(style, ...plot.toPixels(position), plot.markerSize * 0.7);
    this.pointerGroup.replaceChildren(marker);
  }

  clearHighlight() {
    this.pointerGroup.replaceChildren();
    this.labelGroup.removeAttribute("display");
  }
}
