// The walkthrough's drawing on the plot: a line from the query to each row, and its distance or
// rank. From the third stage on, the overlay's own vote is revealed instead.

import { createMarker, createSvgElement, STAR_COLOUR, updateElement } from "../dom.js";
import { buildConnectorPath, createLabel, createQueryLine } from "../plot/shapes.js";
import { animateElement, animateFadeIn, getMeasureDelayMs, STAGE } from "./stages.js";

/** @import { Rect } from "../plot/geometry.js" */
/** @import { Overlay } from "../plot/overlay.js" */
/** @import { DrawContext } from "../plot/shapes.js" */
/** @import { Point, WalkthroughView } from "../protocol.js" */
/** @typedef {Rect} CentredBox Its `x` and `y` are those of its centre. */

const MAX_LABELS = 12;
const MAX_ROWS_FOR_THICK_LINES = 50;
const [LABEL_CHARACTER_WIDTH, LABEL_HEIGHT] = [7.5, 13];
const CIRCLE_DURATION_MS = 900;

/** @param {DrawContext} context @param {Point} end In pixels. */
function buildLinePath(context, [x, y]) {
  const { figure } = context;
  const [starX, starY] = context.starPixels;
  if (figure.view !== "line") return buildConnectorPath(context, [x, y]);
  // In a regression, y is the target, which is no part of the distance.
  if (!figure.classes.length) return `M${starX},${y}H${x}`;
  // All rows are on one line, where straight lines would cover each other.
  return `M${starX},${starY}Q${(starX + x) / 2},${y - Math.abs(x - starX) / 2} ${x},${y}`;
}

/** @param {CentredBox} box @param {CentredBox} other */
function hasOverlap(box, other) {
  return (
    Math.abs(box.x - other.x) < (box.width + other.width) / 2 &&
    Math.abs(box.y - other.y) < (box.height + other.height) / 2
  );
}

/** @param {CentredBox} box @param {Rect} rect */
function isInsideRect(box, { x, y, width, height }) {
  return (
    Math.abs(box.x - x - width / 2) <= (width - box.width) / 2 &&
    Math.abs(box.y - y - height / 2) <= (height - box.height) / 2
  );
}

export class PlotLayer {
  lineGroup = createSvgElement("g", { class: "kv-stage-lines", fill: "none" });
  labelGroup = createSvgElement("g", { "font-size": 14, "font-weight": 600 });
  queryGroup = createSvgElement("g", { class: "kv-stage-query" });
  highlightGroup = createSvgElement("g", { fill: STAR_COLOUR, "fill-opacity": 0.3 });
  node = createSvgElement(
    "svg",
    { class: "kv-stage-layer", "aria-hidden": true },
    createSvgElement("g", { "clip-path": "url(#kv-area)" }, [
      this.lineGroup,
      this.queryGroup,
      this.highlightGroup,
      this.labelGroup,
    ]),
  );
  /** @type {{ tableIndex: number, pixels: Point, line: SVGElement, label?: SVGElement }[]} */
  #items = [];

  /** @param {Overlay} overlay */
  constructor(overlay) {
    this.overlay = overlay;
    overlay.node.before(this.node);
    for (const group of [overlay.voteGroup, overlay.labelGroup]) group.classList.add("kv-vote");
  }

  /** @param {WalkthroughView} view @param {number} stage */
  drawStage({ rows, rankedCount }, stage) {
    const { context } = this.overlay;
    const { plot, figure } = context;
    const strokeWidth = rows.length > MAX_ROWS_FOR_THICK_LINES ? 1 : 1.75;
    this.#items = rows.map(({ tableIndex, position, styleIndex }) => {
      const pixels = plot.toPixels(position);
      const line = createSvgElement("path", {
        d: buildLinePath(context, pixels),
        stroke: figure.styles[styleIndex].colour,
        "stroke-width": strokeWidth,
        pathLength: 1,
      });
      return { tableIndex, pixels, line };
    });
    // A density image has no markers for the lines to end at.
    const markers = (figure.markers ? [] : rows).map(({ styleIndex }, index) =>
      createMarker(figure.styles[styleIndex], ...this.#items[index].pixels, figure.markerSize / 2),
    );
    this.lineGroup.replaceChildren(...this.#items.map(({ line }) => line), ...markers);
    this.queryGroup.replaceChildren(createQueryLine(context));
    this.highlightGroup.replaceChildren();
    this.labelGroup.replaceChildren();
    if (stage === STAGE.measure && rows.length <= MAX_LABELS) {
      this.#drawLabels(rows.map(({ distance }) => distance));
    } else if (stage === STAGE.sort) {
      const length = Math.min(rankedCount, MAX_LABELS);
      this.#drawLabels(Array.from({ length }, (_, index) => String(index + 1)));
    }
  }

  clearLayer() {
    this.#items = [];
    for (const group of [this.lineGroup, this.queryGroup, this.highlightGroup, this.labelGroup]) {
      group.replaceChildren();
    }
  }

  /** Call after `drawStage`. @param {number} stage @param {number} previousStage */
  animateStage(stage, previousStage) {
    if (stage === STAGE.measure && previousStage !== STAGE.sort) this.#animateLines();
    if (stage === STAGE.sort) {
      for (const [rank, { label }] of this.#items.entries()) {
        if (label) animateFadeIn(label, 300 + 70 * rank);
      }
    }
    if (stage >= STAGE.take && previousStage < STAGE.take) this.#animateCircle();
  }

  /** @param {number | null} index An index into `view.rows`, or null to remove the highlight. */
  highlightRow(index) {
    this.highlightGroup.replaceChildren();
    if (index === null || !this.#items[index]) return;
    const { pixels, line } = this.#items[index];
    const radius = this.overlay.context.figure.markerSize + 7;
    this.highlightGroup.append(
      createSvgElement("circle", { cx: pixels[0], cy: pixels[1], r: radius }),
      updateElement(/** @type {SVGElement} */ (line.cloneNode()), {
        fill: "none",
        "stroke-width": 3.5,
      }),
    );
  }

  /** Label the first rows, each on a side where there is room. @param {string[]} texts */
  #drawLabels(texts) {
    const { plot, theme, figure, starPixels } = this.overlay.context;
    const { area } = plot;
    const items = this.#items.slice(0, texts.length);
    const size = figure.markerSize;
    const obstacles = [starPixels, ...items.map(({ pixels }) => pixels)].map(([x, y]) => {
      return { x, y, width: size, height: size };
    });
    for (const [index, item] of items.entries()) {
      const [x, y] = item.pixels;
      const [width, height] = [texts[index].length * LABEL_CHARACTER_WIDTH, LABEL_HEIGHT];
      const [offsetX, offsetY] = [(size + width) / 2 + 3, (size + height) / 2 + 2];
      const box = [
        { x, y: y - offsetY, width, height },
        { x: x + offsetX, y, width, height },
        { x: x - offsetX, y, width, height },
        { x, y: y + offsetY, width, height },
      ].find(
        (box) => isInsideRect(box, area) && !obstacles.some((other) => hasOverlap(box, other)),
      );
      if (!box) continue;
      obstacles.push(box);
      item.label = createLabel(theme, texts[index], [box.x, box.y], "middle", { dy: "0.35em" });
      this.labelGroup.append(item.label);
    }
  }

  #animateLines() {
    for (const { tableIndex, line, label } of this.#items) {
      const delayMs = getMeasureDelayMs(tableIndex, this.#items.length);
      animateElement(line, [{ strokeDasharray: "0 2" }, { strokeDasharray: "1 2" }], 400, delayMs);
      if (label) animateFadeIn(label, delayMs + 250);
    }
  }

  /** Shrink the circle from around the plot to the k-th distance, and then mark the voters. */
  #animateCircle() {
    const { voteGroup, labelGroup, context } = this.overlay;
    const { plot, figure, starPixels } = context;
    const circle = voteGroup.querySelector(".kv-circle");
    // Any other outline is not a multiple of the outline at a larger distance.
    const isScalable = figure.unitCircle && circle instanceof SVGGraphicsElement;
    if (isScalable) {
      const factor = Math.max((1.5 * plot.area.width) / Math.max(circle.getBBox().width, 1), 1.5);
      const transformOrigin = `${starPixels[0]}px ${starPixels[1]}px`;
      const keyframes = [`scale(${factor}, ${figure.view === "line" ? 1 : factor})`, "none"].map(
        (transform) => ({ transform, transformOrigin }),
      );
      animateElement(circle, keyframes, CIRCLE_DURATION_MS);
    }
    for (const shape of [...voteGroup.children, labelGroup]) {
      if (!isScalable) animateFadeIn(shape, 0);
      else if (shape !== circle) animateFadeIn(shape, CIRCLE_DURATION_MS - 150);
    }
  }
}
