// The star that marks the query: its position, and the handle by which it is dragged.

import { createElement } from "../dom.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { Point } from "../protocol.js" */

export class Star {
  handle = createElement("div", { class: "kv-handle kv-has-hint" });
  /** @type {Point | null} Where the user moved the star, until the session confirms it. */
  optimisticPosition = null;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
  }

  get isMovable() {
    return !this.explorer.isReadOnly && this.explorer.viewModels.figure.view !== "map";
  }

  get isDragging() {
    return Boolean(this.explorer.pointerController.gesture?.starPosition);
  }

  /** @returns {Point} In data units. */
  get position() {
    const { optimisticPosition } = this;
    const { step, plot, isAnswerHidden } = this.explorer;
    const { figure, answer } = this.explorer.viewModels;
    const [x, y] = step.queryPosition ?? answer.queryPosition;
    if (isAnswerHidden && step.queryPosition) {
      // For a regression in the line view, y is the prediction, so draw the star near the bottom.
      const [, , bottom, top] = plot.visibleBox;
      return [x, 0.95 * bottom + 0.05 * top];
    }
    if (!optimisticPosition) return [x, y];
    return figure.view === "line" ? [optimisticPosition[0], y] : optimisticPosition;
  }

  /** `isNudge` marks a move by an arrow key. @param {Point} point */
  moveQuery(point, { isDragging = false, isNudge = false } = {}) {
    if (isDragging && String(point) === String(this.optimisticPosition)) return;
    this.handle.classList.remove("kv-has-hint");
    this.optimisticPosition = point;
    this.drawPosition();
    this.explorer.queryForm.showPosition(point);
    this.explorer.dispatchAction({ type: "move_query", point, isDragging, isNudge });
  }

  drawPosition() {
    const [x, y] = this.explorer.plot.toPixels(this.position);
    this.explorer.overlay.moveStar([x, y]);
    this.handle.style.translate = `${x}px ${y}px`;
    this.handle.hidden = !this.isMovable;
  }
}
