// The Plotly figure, its visible range, and the conversion between data units and pixels.

import { createElement, createSvgElement, requireValue } from "../dom.js";
import { computeAreaFraction, isBoxFilled } from "./axis_fit.js";
import { clampValue, getCorners } from "./geometry.js";
import { computeLegendLayout, createLegendEntries } from "./legend.js";

/** @import { Box, FigureView, Point, QueryRowView, QueryView } from "../protocol.js" */
/** @import { Rect } from "./geometry.js" */
/** @import { Theme } from "./theme.js" */

// Captured at load time, because Streamlit can later replace the global with another copy.
const Plotly = /** @type {any} */ (window).Plotly;
// Browsers do not render shapes with larger coordinates.
const MAX_PIXEL_COORDINATE = 1e6;
// Markers shrink in a plot area that is smaller than a square with this side, in pixels.
const FULL_SIZE_SIDE = 330;
const MIN_RANGE_FRACTION = 0.999;
const MIN_MARKER_SCALE = 0.7;
const MIN_GRID_STEP_COUNT = 40;

/**
 * Return whether an axis range is neither too narrow nor too large for floating-point arithmetic.
 * @param {number} low @param {number} high
 */
function isValidRange(low, high) {
  return high - low > Math.max(1e-12 * Math.abs(high), 1e-200) && Math.max(-low, high) < 1e150;
}

/** @param {number} value @param {number} step */
function roundToStep(value, step) {
  return Number((Math.round(value / step) * step).toPrecision(15));
}

/**
 * @param {FigureView} figure @param {number[][] | null} traceOpacities
 * @param {QueryRowView | null} hiddenRow @param {number} markerScale
 */
function buildTraces(figure, traceOpacities, hiddenRow, markerScale) {
  return figure.plotly.data.map((trace, index) => {
    const { x, marker } = /** @type {{ x: (number | null)[], marker: object }} */ (trace);
    const hiddenIndex = index === hiddenRow?.traceIndex ? hiddenRow.pointIndex : null;
    return {
      ...trace,
      x: x.map((value, pointIndex) => (pointIndex === hiddenIndex ? null : value)),
      marker: { ...marker, sizeref: 1 / markerScale, opacity: traceOpacities?.[index] ?? 1 },
    };
  });
}

export class Plot {
  node = createElement("div", { class: "kv-plotly", "aria-hidden": true });
  legend = createSvgElement("svg", { class: "kv-legend", "aria-hidden": true });
  isStretched = false; // the figure is not drawn at its aspect ratio
  isDrawn = false; // `visibleBox`, `area` and `size` are placeholders until this is true
  isZoomed = false;
  markerSize = 1; // in pixels
  /** @type {Box} The range to draw next. The map widens one of its axes to fill the plot. */
  requestedBox = [0, 1, 0, 1];
  /** @type {Box} */
  visibleBox = [0, 1, 0, 1];
  /** @type {Rect} The pixels that `visibleBox` covers. */
  area = { x: 0, y: 0, width: 1, height: 1 };
  size = { width: 1, height: 1 };

  /**
   * @param {FigureView} figure
   * @param {Theme} theme
   * @param {object} options
   * @param {boolean} options.isRangeFixed Never widen the range, not even that of the map.
   * @param {number[][] | null} options.traceOpacities
   * @param {QueryRowView | null} options.hiddenRow
   * @param {number} options.reservedWidth The pixels at the top right that the legend must avoid.
   */
  async drawFigure(figure, theme, { isRangeFixed, traceOpacities, hiddenRow, reservedWidth }) {
    const { clientWidth: width, clientHeight: height } = requireValue(this.node.parentElement);
    const { requestedBox } = this;
    /** @type {Record<string, any>} */
    const layout = { ...structuredClone(figure.plotly.layout), width, height };
    const { margin } = layout;
    const legendLayout = computeLegendLayout(figure, theme, width - reservedWidth - margin.r);
    margin.t = legendLayout.height;
    layout.font = { ...layout.font, color: theme.textColour, family: theme.fontFamily };
    // "domain" shrinks the plot area to the aspect ratio, so that the axes still fit the data.
    const constrain = figure.view === "map" && !isRangeFixed ? "range" : "domain";
    Object.assign(layout.xaxis, { range: requestedBox.slice(0, 2), constrain });
    Object.assign(layout.yaxis, { range: requestedBox.slice(2), constrain });
    const [freeWidth, freeHeight] = [width - margin.l - margin.r, height - margin.t - margin.b];
    const areaFraction = figure.aspectRatio
      ? computeAreaFraction(requestedBox, figure.aspectRatio, freeWidth, freeHeight)
      : 0;
    const isStretched = !figure.aspectRatio || areaFraction < figure.minAreaFraction;
    const pixelCount = Math.max(0, freeWidth * freeHeight * (isStretched ? 1 : areaFraction));
    const markerScale = clampValue(Math.sqrt(pixelCount) / FULL_SIZE_SIDE, MIN_MARKER_SCALE, 1);
    if (!isStretched) {
      Object.assign(layout.yaxis, { scaleanchor: "x", scaleratio: figure.aspectRatio });
    }
    const traces = buildTraces(figure, traceOpacities, hiddenRow, markerScale);
    const config = { staticPlot: true, typesetMath: false, showSendToCloud: false };
    const requestedLayout = structuredClone(layout); // Plotly writes its results into `layout`
    await Plotly.react(this.node, traces, layout, config);
    // On an update, plotly.js 4.2 can widen a range although `constrain` is "domain".
    const drawnBox = /** @type {Box} */ ([...layout.xaxis.range, ...layout.yaxis.range]);
    if (constrain === "domain" && !isBoxFilled(requestedBox, drawnBox, MIN_RANGE_FRACTION)) {
      await Plotly.newPlot(this.node, traces, requestedLayout, config);
    }
    // Plotly has no public API for the computed positions of the axes.
    const { xaxis, yaxis } = /** @type {any} */ (this.node)._fullLayout;
    this.visibleBox = [xaxis.range[0], xaxis.range[1], yaxis.range[0], yaxis.range[1]];
    this.area = { x: xaxis._offset, y: yaxis._offset, width: xaxis._length, height: yaxis._length };
    this.size = { width, height };
    this.legend.replaceChildren(...createLegendEntries(theme, legendLayout, this.area));
    this.markerSize = figure.markerSize * markerScale;
    this.isStretched = isStretched;
    this.isDrawn = true;
  }

  /** Return a standalone SVG element with the axes and the markers. */
  async exportSvgElement() {
    const url = await Plotly.toImage(this.node, { format: "svg", ...this.size });
    const markup = decodeURIComponent(url.slice(url.indexOf(",") + 1));
    return new DOMParser().parseFromString(markup, "image/svg+xml").documentElement;
  }

  disposeFigure() {
    Plotly.purge(this.node);
  }

  /** @param {Point} point @returns {Point} */
  toPixels([x, y]) {
    const { area } = this;
    const [left, right, bottom, top] = this.visibleBox;
    const pixelX = area.x + ((x - left) / (right - left)) * area.width;
    const pixelY = area.y + ((top - y) / (top - bottom)) * area.height;
    return [
      clampValue(pixelX, -MAX_PIXEL_COORDINATE, MAX_PIXEL_COORDINATE),
      clampValue(pixelY, -MAX_PIXEL_COORDINATE, MAX_PIXEL_COORDINATE),
    ];
  }

  /** @param {Point} pixels @returns {Point} */
  toDataUnits([pixelX, pixelY]) {
    const { area } = this;
    const [left, right, bottom, top] = this.visibleBox;
    return [
      left + ((pixelX - area.x) / area.width) * (right - left),
      top - ((pixelY - area.y) / area.height) * (top - bottom),
    ];
  }

  /** @param {Box} box @returns {Rect} */
  toPixelRect(box) {
    const [[x, bottom], [right, y]] = getCorners(box).map((corner) => this.toPixels(corner));
    return { x, y, width: right - x, height: bottom - y };
  }

  /** For each axis, a power of ten a few pixels long, so that distances can be checked by hand. */
  get gridSteps() {
    const [left, right, bottom, top] = this.visibleBox;
    return [right - left, top - bottom].map(
      (span) => 10 ** Math.floor(Math.log10(span / MIN_GRID_STEP_COUNT)),
    );
  }

  /**
   * Return `gridSteps`, raised to each column's precision unless that exceeds the visible range.
   * @param {QueryView} query
   */
  getQuerySteps({ axes, fields }) {
    const [left, right, bottom, top] = this.visibleBox;
    const spans = [right - left, top - bottom];
    return this.gridSteps.map((gridStep, axis) => {
      const step = fields.find(({ name }) => name === axes[axis])?.step ?? 0;
      return step <= spans[axis] ? Math.max(step, gridStep) : gridStep;
    });
  }

  /** @param {Point} point @returns {Point} */
  snapToGrid([x, y], [stepX, stepY] = this.gridSteps) {
    return [roundToStep(x, stepX), roundToStep(y, stepY)];
  }

  /**
   * Request `box` for the next draw, unless one of its ranges is invalid.
   * @param {Box} box
   */
  zoomToBox(box) {
    const [left, right, bottom, top] = box;
    if (!isValidRange(left, right) || !isValidRange(bottom, top)) return;
    this.requestedBox = box;
    this.isZoomed = true;
  }
}
