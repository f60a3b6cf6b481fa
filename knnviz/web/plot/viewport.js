// Chooses the range that the plot shows.

import { computePaddedBox, fitBox, isBoxFilled } from "./axis_fit.js";
import {
  computeBoundingBox,
  containsPoint,
  getCorners,
  getMarkerPosition,
  scaleBox,
  transformUnitCircle,
} from "./geometry.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { Box, Point } from "../protocol.js" */

export class Viewport {
  /** @type {Box | null} The initial range, if it excludes outliers. */
  inlierBox = null;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.plot = explorer.plot;
  }

  /**
   * Update `plot.requestedBox` for a new answer, and return whether it was replaced.
   * @param {{ isNewFigure: boolean, isNewViewport: boolean, hasStarMoved: boolean }} changes
   */
  updateRange({ isNewFigure, isNewViewport, hasStarMoved }) {
    const { plot } = this;
    const { fixedBox } = this.explorer;
    const { figure, answer } = this.explorer.viewModels;
    const previousBox = plot.requestedBox;
    if (isNewViewport) plot.isZoomed = false;
    if (fixedBox) {
      plot.requestedBox = fixedBox;
    } else if (isNewViewport && figure.lesson?.zoomToNeighbours) {
      plot.zoomToBox(this.neighbourhoodBox);
    } else if (isNewViewport && figure.inlierBounds) {
      const points = [...getCorners(figure.inlierBounds), answer.queryPosition];
      plot.zoomToBox(fitBox(points, this.circleCorners, figure));
      this.inlierBox = plot.requestedBox;
    } else if (isNewViewport || (isNewFigure && figure.view === "map" && !plot.isZoomed)) {
      plot.requestedBox = this.initialBox;
    } else if (plot.isDrawn) {
      this.ensureContentVisible(isNewFigure, hasStarMoved);
    }
    return plot.requestedBox !== previousBox;
  }

  /** @param {Box} box */
  zoomToBox(box) {
    if (this.explorer.isStatic) return;
    this.plot.zoomToBox(box);
    this.explorer.scheduler.requestRedraw();
  }

  resetZoom() {
    this.plot.requestedBox = this.fullBox;
    this.plot.isZoomed = false;
    this.explorer.scheduler.requestRedraw();
  }

  /**
   * Change the range only if the star or the rows would be outside it, or would not fill it.
   * @param {boolean} isNewFigure @param {boolean} hasStarMoved
   */
  ensureContentVisible(isNewFigure, hasStarMoved) {
    const { plot } = this;
    const { figure, answer } = this.explorer.viewModels;
    /** @param {Point} point */
    const isVisible = (point) => containsPoint(scaleBox(plot.visibleBox, 1.03), point);
    const hasStarLeft = hasStarMoved && !isVisible(answer.queryPosition);
    if (plot.isZoomed) {
      if (!hasStarLeft) return;
      const points = [...getCorners(plot.requestedBox), answer.queryPosition];
      plot.requestedBox = computePaddedBox(points, figure);
    } else if (isNewFigure || hasStarMoved) {
      const { contentPoints } = this;
      const isFilled = isBoxFilled(computeBoundingBox(contentPoints), plot.requestedBox);
      if (!isFilled || !contentPoints.every(isVisible)) plot.requestedBox = this.fullBox;
    }
  }

  /** The star, and the corners of the box around all rows. */
  get contentPoints() {
    const { figure, answer } = this.explorer.viewModels;
    return [...getCorners(figure.bounds), answer.queryPosition];
  }

  /** The box around all rows and the star and, if they fit, the circle or the wedge's apex. */
  get fullBox() {
    const apex = this.explorer.step.outline?.slice(0, 1) ?? [];
    return fitBox(
      this.contentPoints,
      [...this.circleCorners, ...apex],
      this.explorer.viewModels.figure,
    );
  }

  /**
   * The map view starts zoomed in on the neighbours, as the star would otherwise cover the circle.
   * @returns {Box}
   */
  get initialBox() {
    const { figure, answer } = this.explorer.viewModels;
    const radiusAtK20 = answer.steps[Math.min(answer.steps.length, 20) - 1].radius;
    const extent = 1.15 * Math.max(2.2 * this.explorer.step.radius, radiusAtK20);
    const shouldZoomIn = figure.view === "map" && extent > 0 && extent < figure.bounds[1];
    return shouldZoomIn ? [-extent, extent, -extent, extent] : this.fullBox;
  }

  /** The box around the voters, the star and the circle. */
  get neighbourhoodBox() {
    const { neighbours, queryPosition } = this.explorer.viewModels.answer;
    const voters = Array.from({ length: this.explorer.step.votingMarkers }, (_, index) =>
      getMarkerPosition(neighbours, index),
    );
    const points = [...voters, queryPosition, ...this.circleCorners];
    return scaleBox(computePaddedBox(points, this.explorer.viewModels.figure), 1.3);
  }

  get circleCorners() {
    const { figure, answer } = this.explorer.viewModels;
    if (!figure.unitCircle || !figure.aspectRatio) return [];
    const unitCorners = getCorners(computeBoundingBox(figure.unitCircle));
    return transformUnitCircle(unitCorners, answer.queryPosition, this.explorer.step.radius);
  }
}
