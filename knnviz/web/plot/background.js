// The layers under the markers: the decision regions, and the density image of a large table.

import { createElement, decompressBase64, requireValue } from "../dom.js";

/** @import { AnswerView, DensityView, FigureView, Point, RegionsView } from "../protocol.js" */
/** @import { Rect } from "./geometry.js" */
/** @import { Plot } from "./plot.js" */
/** @typedef {HTMLCanvasElement | HTMLImageElement} LayerElement */

const CLASSIFICATION_OPACITY = 0.2;
const REGRESSION_OPACITY = 0.36;

/** @param {HTMLElement} element @param {Rect} rect */
function positionElement(element, { x, y, width, height }) {
  Object.assign(element.style, {
    left: `${x}px`,
    top: `${y}px`,
    width: `${width}px`,
    height: `${height}px`,
  });
}

export class Background {
  regionsCanvas = createElement("canvas", { class: "kv-regions" });
  densityImage = createElement("img", { class: "kv-density", alt: "" });
  node = createElement(
    "div",
    { class: "kv-background", "aria-hidden": true },
    this.regionsCanvas,
    this.densityImage,
  );
  /** @type {{ node: LayerElement, rect: Rect }[]} The layers that are visible and up to date. */
  currentLayers = [];
  /** @type {DensityView | null} */
  density = null;
  /** @type {RegionsView | null} The latest view model, which may still be decompressing. */
  latestRegions = null;
  /** @type {RegionsView | null} The view model that the arrays below were decoded from. */
  regions = null;
  styleIndices = new Uint8Array();
  /** @type {Uint8Array | null} */
  voteShares = null;
  /** @type {Float32Array | null} */
  regressionLine = null;
  colours = new Uint32Array(); // one RGBA pixel per style, with alpha 0
  imageData = new ImageData(1, 1);
  /** @type {number | null} */
  paintedK = null;

  /** @param {RegionsView | null} regions */
  async setRegions(regions) {
    this.latestRegions = regions;
    const packedArrays = [regions?.styleIndices, regions?.voteShares, regions?.regressionLine];
    const [styleIndices, voteShares, regressionLine] = await Promise.all(
      packedArrays.map((packed) => (packed ? decompressBase64(packed) : null)),
    );
    if (this.latestRegions !== regions) return;
    this.regions = regions;
    this.paintedK = null;
    this.voteShares = voteShares;
    this.regressionLine = regressionLine && new Float32Array(regressionLine.buffer);
    if (!regions?.colours || !styleIndices) return;
    this.styleIndices = styleIndices;
    this.regionsCanvas.width = regions.columnCount;
    this.regionsCanvas.height = regions.rowCount;
    this.imageData = new ImageData(regions.columnCount, regions.rowCount);
    const channels = Uint8Array.from(regions.colours.flatMap((rgb) => [...rgb, 0]));
    this.colours = new Uint32Array(channels.buffer);
  }

  /** @param {DensityView | null} density */
  setDensity(density) {
    this.density = density;
    if (density) this.densityImage.src = density.imageUrl;
  }

  /**
   * Return the fitted step function of a regression at `k`, in data units. May be empty.
   * @param {AnswerView} answer @param {number} k @returns {Point[]}
   */
  getRegressionLine(answer, k) {
    const { regions, regressionLine } = this;
    if (!regressionLine || regions?.version !== answer.regionsVersion) return [];
    const { box, columnCount } = regions;
    const [left, right, bottom, top] = box;
    const heights = regressionLine.subarray((k - 1) * columnCount, k * columnCount);
    return Array.from(heights, (height, column) => [
      left + ((column + 0.5) / columnCount) * (right - left),
      bottom + height * (top - bottom),
    ]);
  }

  /**
   * @param {Plot} plot @param {FigureView} figure @param {AnswerView} answer
   * @param {number} k @param {boolean} isAnswerHidden
   */
  drawLayers(plot, figure, answer, k, isAnswerHidden) {
    const { regions, density, regionsCanvas, densityImage } = this;
    positionElement(this.node, plot.area);
    this.currentLayers = [];

    const hasRegions = regions?.viewportKey === figure.viewportKey && k <= regions.maxK;
    regionsCanvas.hidden = !hasRegions || isAnswerHidden || Boolean(this.regressionLine);
    if (regions && !regionsCanvas.hidden) {
      const isCurrent = regions.version === answer.regionsVersion;
      this.positionLayer(regionsCanvas, plot.toPixelRect(regions.box), plot.area, isCurrent);
      const opacity = figure.classes.length ? CLASSIFICATION_OPACITY : REGRESSION_OPACITY;
      if (this.paintedK !== k) this.paintRegions(k, opacity);
    }

    densityImage.hidden = density?.viewportKey !== figure.viewportKey;
    if (density && !densityImage.hidden) {
      const isCurrent = density.figureVersion === figure.version;
      this.positionLayer(densityImage, plot.toPixelRect(density.box), plot.area, isCurrent);
    }
  }

  /** @param {LayerElement} node @param {Rect} rect @param {Rect} area @param {boolean} isCurrent */
  positionLayer(node, rect, area, isCurrent) {
    // An outdated layer fades out after a delay, so a prompt replacement does not flicker.
    node.classList.toggle("kv-outdated", !isCurrent);
    positionElement(node, { ...rect, x: rect.x - area.x, y: rect.y - area.y });
    if (isCurrent) this.currentLayers.push({ node, rect });
  }

  /** @param {number} k @param {number} opacity */
  paintRegions(k, opacity) {
    const channels = this.imageData.data;
    const pixels = new Uint32Array(channels.buffer);
    const offset = (k - 1) * pixels.length;
    const styleIndices = this.styleIndices.subarray(offset, offset + pixels.length);
    const voteShares = this.voteShares?.subarray(offset);
    for (let cell = 0; cell < pixels.length; cell++) {
      pixels[cell] = this.colours[styleIndices[cell]];
      // A unanimous vote has twice the base opacity, and an even split is nearly transparent.
      channels[4 * cell + 3] = voteShares
        ? 2 * opacity * 255 * (voteShares[cell] / 255) ** 3
        : opacity * 255;
    }
    requireValue(this.regionsCanvas.getContext("2d")).putImageData(this.imageData, 0, 0);
    this.paintedK = k;
    this.regionsCanvas.dataset.k = String(k);
  }
}
