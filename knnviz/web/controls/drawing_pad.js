// A pad for drawing the query when the rows are images. The session rasterizes the strokes.

import { createButton, createElement, createSvgElement } from "../dom.js";
import { translate } from "../i18n.js";
import { clampValue } from "../plot/geometry.js";

/** @import { Point, QueryImage } from "../protocol.js" */
/** @import { ActionDispatcher } from "../transport/outbox.js" */

const PAD_SIZE = 100; // stroke coordinates are integers from 0 to this
// Each answer redraws the whole plot, which blocks pointer input. While a stroke is in progress,
// wait this long after an answer before sending again.
const THROTTLE_MS = 250;

export class DrawingPad {
  /** @type {Point[][]} */
  strokes = [];
  isCleared = false; // the user has erased the query, so its answer must not be shown
  isAwaitingAnswer = false; // the next image is the result of this pad's strokes
  isPointerDown = false;
  hasUnsentStrokes = false;
  lastAnswerTime = 0;
  throttleTimer = 0;
  strokePath = createSvgElement("path", {
    fill: "none",
    stroke: "black",
    "stroke-width": 8,
    "stroke-linecap": "round",
    "stroke-linejoin": "round",
  });
  placeholder = createSvgElement(
    "text",
    {
      x: PAD_SIZE / 2,
      y: PAD_SIZE / 2 + 4,
      "text-anchor": "middle",
      "font-size": 13,
      fill: "#555",
    },
    translate("Draw here"),
  );
  surface = createSvgElement(
    "svg",
    {
      class: "kv-pad-surface",
      viewBox: `0 0 ${PAD_SIZE} ${PAD_SIZE}`,
      role: "img",
      "aria-label": translate("Draw the query here"),
    },
    this.placeholder,
    this.strokePath,
  );
  thumbnail = createElement("img", {
    class: "kv-thumbnail",
    alt: translate("The query as a picture"),
  });

  /**
   * @param {ActionDispatcher} dispatcher @param {boolean} isReadOnly
   * @param {() => unknown} onClear Called after Clear has set `isCleared`.
   */
  constructor(dispatcher, isReadOnly, onClear) {
    this.dispatcher = dispatcher;
    const clearQuery = () => {
      this.clearStrokes();
      this.setCleared(true);
      onClear();
    };
    this.surface.addEventListener("pointerdown", (event) => this.startStroke(event));
    this.surface.addEventListener("pointermove", (event) => this.extendStroke(event));
    this.surface.addEventListener("pointerup", () => this.finishStroke());
    this.surface.addEventListener("pointercancel", () => this.finishStroke());
    this.node = createElement(
      "div",
      { class: "kv-pad", hidden: true },
      this.thumbnail,
      isReadOnly ? [] : [this.surface, createButton(translate("Clear"), clearQuery)],
    );
  }

  /** @param {QueryImage | null} image The query of the latest answer. Null hides the pad. */
  showImage(image) {
    this.node.hidden = !image;
    this.lastAnswerTime = performance.now();
    const isNewImage = image?.url !== this.thumbnail.getAttribute("src");
    if (image && isNewImage) this.thumbnail.src = image.url;
    if (this.dispatcher.isPending("draw_query")) return;
    if (this.isAwaitingAnswer) {
      // Without strokes, this answers a drawing that has been cleared since.
      if (this.strokes.length) this.setCleared(false);
    } else if (isNewImage && !this.isPointerDown) {
      // Another action, such as Undo, has replaced the query.
      this.clearStrokes();
      this.setCleared(false);
    }
    this.isAwaitingAnswer = false;
    if (this.hasUnsentStrokes) this.sendStrokes();
  }

  /** @param {boolean} isCleared */
  setCleared(isCleared) {
    this.isCleared = isCleared;
    this.node.classList.toggle("kv-cleared", isCleared);
    this.node.closest(".kv-page")?.toggleAttribute("data-pad-cleared", isCleared);
  }

  /** @param {PointerEvent} event */
  startStroke(event) {
    this.surface.setPointerCapture(event.pointerId);
    this.isPointerDown = true;
    this.strokes.push([]);
    this.extendStroke(event);
  }

  /** @param {PointerEvent} event */
  extendStroke({ clientX, clientY }) {
    if (!this.isPointerDown) return;
    const { left, top, width } = this.surface.getBoundingClientRect();
    const [x, y] = [clientX - left, clientY - top].map((pixels) =>
      Math.round(clampValue(pixels / width, 0, 1) * PAD_SIZE),
    );
    const stroke = this.strokes[this.strokes.length - 1];
    if (String(stroke.at(-1)) === String([x, y])) return;
    stroke.push([x, y]);
    this.drawStrokes();
    this.sendStrokes();
  }

  finishStroke() {
    this.isPointerDown = false;
    if (this.hasUnsentStrokes) this.sendStrokes();
  }

  /** At most one `draw_query` is in flight. Later strokes are sent when its answer arrives. */
  sendStrokes() {
    const delayMs = this.isPointerDown ? this.lastAnswerTime + THROTTLE_MS - performance.now() : 0;
    this.hasUnsentStrokes = delayMs > 0 || this.dispatcher.isPending("draw_query");
    clearTimeout(this.throttleTimer);
    if (delayMs > 0) {
      this.throttleTimer = setTimeout(() => this.hasUnsentStrokes && this.sendStrokes(), delayMs);
    }
    if (this.hasUnsentStrokes) return;
    this.isAwaitingAnswer = true;
    this.dispatcher.dispatchAction({ type: "draw_query", strokes: structuredClone(this.strokes) });
  }

  clearStrokes() {
    this.strokes = [];
    this.hasUnsentStrokes = false;
    this.drawStrokes();
  }

  drawStrokes() {
    const subpaths = this.strokes.map((stroke) => `M${stroke[0]}L${stroke.join("L")}`);
    this.strokePath.setAttribute("d", subpaths.join(""));
    this.placeholder.setAttribute("display", this.strokes.length ? "none" : "inline");
  }
}
