// The test rows: hollow markers, which do not depend on k, and the rings around their errors.

import { createMarker, createSvgElement, decompressBase64, updateElement } from "../dom.js";
import { translate } from "../i18n.js";
import { createErrorRings, createSummaryLabel } from "./annotations.js";
import { getMarkerPosition } from "./geometry.js";
import { buildCirclePath } from "./shapes.js";

/** @import { FigureView, HoldoutPredictionsView, MarkerStyle } from "../protocol.js" */
/** @import { Plot } from "./plot.js" */
/** @import { DrawContext } from "./shapes.js" */
/** @import { Theme } from "./theme.js" */

// In pixels. A smaller marker would not look hollow.
const MIN_RADIUS = 3.5;
// With more test rows than this, the markers and the rings are drawn smaller.
const MAX_FULL_SIZE_COUNT = 250;

/**
 * @param {MarkerStyle} style @param {number} x @param {number} y @param {number} radius
 * @param {Theme} theme
 */
export function createHollowMarker(style, x, y, radius, theme) {
  return updateElement(createMarker(style, x, y, radius), {
    fill: theme.backgroundColour,
    "fill-opacity": 0.8, // a training row at the same position shows through
    stroke: style.colour,
    "stroke-width": Math.min(0.45, 2.2 / radius),
    "stroke-linejoin": "round",
  });
}

export class HoldoutLayer {
  clipRect = createSvgElement("rect");
  markerGroup = createSvgElement("g", { "clip-path": "url(#kv-holdout-area)" });
  // Separate from the overlay, so that a step of k does not repaint the markers.
  node = createSvgElement(
    "svg",
    { class: "kv-holdout", "aria-hidden": true },
    createSvgElement("clipPath", { id: "kv-holdout-area" }, this.clipRect),
    this.markerGroup,
  );
  /** @type {unknown[]} The inputs of the drawn markers. */
  drawnInputs = [];
  /** @type {string[]} The path of each marker's ring; empty if it is outside the plot area. */
  ringPaths = [];
  isCrowded = false;
  /** @type {HoldoutPredictionsView | null} The latest view model, which may still be decompressing. */
  latestViewModel = null;
  /** @type {{ viewModel: HoldoutPredictionsView, bytes: Uint8Array, flags: Uint8Array } | null} */
  decoded = null;

  /** @param {HoldoutPredictionsView | null} viewModel */
  async setPredictions(viewModel) {
    this.latestViewModel = viewModel;
    const decoded = viewModel && {
      viewModel,
      bytes: await decompressBase64(viewModel.predictions),
      flags: await decompressBase64(viewModel.isMarked),
    };
    if (this.latestViewModel === viewModel) this.decoded = decoded;
  }

  /**
   * Draw the markers, unless they are up to date.
   * @param {Plot} plot @param {FigureView} figure @param {Theme} theme
   * @param {boolean} isAnswerHidden If so, nothing is drawn: a test row's style is an answer.
   */
  drawMarkers(plot, figure, theme, isAnswerHidden) {
    const holdout = isAnswerHidden ? null : figure.holdout;
    const { area } = plot;
    const inputs = [holdout, area, theme];
    if (inputs.every((input, index) => input === this.drawnInputs[index])) return;
    this.drawnInputs = inputs;
    updateElement(this.clipRect, area);
    this.markerGroup.replaceChildren();
    this.ringPaths = [];
    if (!holdout) return;
    const { markers, styles } = holdout;
    this.isCrowded = markers.x.length > MAX_FULL_SIZE_COUNT;
    const radius = this.isCrowded ? MIN_RADIUS : Math.max(MIN_RADIUS, plot.markerSize / 2);
    const ringRadius = 1.3 * radius + (this.isCrowded ? 2 : 4);
    this.ringPaths = markers.styleIndices.map((styleIndex, index) => {
      const [x, y] = plot.toPixels(getMarkerPosition(markers, index)).map((v) => +v.toFixed(1));
      const isVisible =
        Math.abs(x - area.x - area.width / 2) < area.width / 2 + ringRadius &&
        Math.abs(y - area.y - area.height / 2) < area.height / 2 + ringRadius;
      if (!isVisible) return "";
      this.markerGroup.append(createHollowMarker(styles[styleIndex], x, y, radius, theme));
      return buildCirclePath([x, y], ringRadius);
    });
  }

  /**
   * Return the decoded predictions, or null if those for `figure` and `k` have not arrived.
   * @param {FigureView} figure @param {number} k
   */
  findDecoded({ holdout }, k) {
    const viewModel = this.decoded?.viewModel;
    const isCurrent = holdout && viewModel?.version === holdout.version;
    return isCurrent && k <= viewModel.summaries.length ? this.decoded : null;
  }

  /**
   * Create the rings around the errors at `k`, and their count. `drawMarkers` must precede this.
   * @param {DrawContext} context @param {number} k
   */
  createErrorShapes(context, k) {
    const decoded = this.findDecoded(context.figure, k);
    if (!decoded) return [];
    const flags = decoded.flags.subarray((k - 1) * this.ringPaths.length);
    const paths = this.ringPaths.filter((_, index) => flags[index]);
    const rings = createErrorRings(paths.join(""), paths.length);
    if (this.isCrowded) updateElement(rings, { "stroke-width": 1 });
    return [rings, createSummaryLabel(context, decoded.viewModel.summaries[k - 1])];
  }

  /**
   * Return the tooltip's line for the test row at `index`.
   * @param {FigureView} figure @param {number} k @param {number} index
   */
  describeRow(figure, k, index) {
    const decoded = this.findDecoded(figure, k);
    if (!decoded || !figure.holdout) return translate("test row");
    const offset = (k - 1) * figure.holdout.markers.x.length + index;
    const { buffer } = decoded.bytes;
    const prediction = figure.classes.length
      ? figure.styles[new Uint16Array(buffer)[offset]].name
      : new Float64Array(buffer)[offset].toLocaleString("en", {
          maximumSignificantDigits: 5,
          maximumFractionDigits: 0,
          roundingPriority: "morePrecision",
        });
    return translate("test row, at k = {k} predicted as {prediction}", { k, prediction });
  }
}
