// Mouse, touch, wheel and arrow-key input on the plot.

import { clampValue, containsPoint, scaleBox } from "./geometry.js";
import { ADD_TOOL_PREFIX } from "./toolbar.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { Box, Point } from "../protocol.js" */
/** @import { Hit } from "./hover.js" */

/**
 * @typedef {object} Gesture The state between a pointerdown and its pointerup.
 * @property {string} tool
 * @property {Point} startPixels
 * @property {Box} startBox The visible range at pointerdown.
 * @property {Hit | null} hit The markers under the pointer at pointerdown.
 * @property {boolean} mayScroll Whether a drag is left to the browser, to scroll the page.
 * @property {boolean} [isDrag] Whether the pointer has moved by more than `DRAG_THRESHOLD`.
 * @property {Point} [starPosition] Where the gesture has dragged the star, in data units.
 */

// In pixels.
const DRAG_THRESHOLD = 4;
const MOUSE_HIT_TOLERANCE = 2;
const TOUCH_HIT_TOLERANCE = 6;

const MIDDLE_BUTTON = 1;
/** @type {Record<string, Point | undefined>} */
const ARROW_KEY_DIRECTIONS = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export class PointerController {
  /** @type {Gesture | null} */
  gesture = null;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.plot = explorer.plot;
    this.listenWhileDrawn("pointerdown", (event) => this.handlePointerDown(event));
    this.listenWhileDrawn("pointermove", (event) => this.handlePointerMove(event));
    this.listenWhileDrawn("pointerup", (event) => this.handlePointerUp(event));
    this.listenWhileDrawn("pointercancel", (event) => this.handlePointerUp(event));
    this.listenWhileDrawn("keydown", (event) => this.handleKeyDown(event));
    this.listenWhileDrawn("wheel", (event) => this.handleWheel(event), { passive: false });
    explorer.surface.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse") explorer.hover.clearHover();
    });
  }

  /**
   * @template {keyof HTMLElementEventMap} Type
   * @param {Type} type
   * @param {(event: HTMLElementEventMap[Type]) => void} handleEvent
   * @param {AddEventListenerOptions} [options]
   */
  listenWhileDrawn(type, handleEvent, options) {
    const { explorer } = this;
    explorer.surface.addEventListener(
      type,
      (event) => explorer.isDrawn && handleEvent(event),
      options,
    );
  }

  /** @param {MouseEvent} event @returns {Point} */
  getEventPixels(event) {
    const { left, top } = this.explorer.surface.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  }

  /**
   * Return the pointer's position in data units, clamped to the plot area and snapped to the grid.
   * @param {PointerEvent} event @param {string} tool
   */
  getEventPosition(event, tool) {
    const [x, y] = this.getEventPixels(event);
    const { area } = this.plot;
    const clampedX = clampValue(x, area.x, area.x + area.width);
    const clampedY = clampValue(y, area.y, area.y + area.height);
    const steps = tool === "star" ? this.starSteps : this.plot.gridSteps;
    return this.plot.snapToGrid(this.plot.toDataUnits([clampedX, clampedY]), steps);
  }

  get starSteps() {
    return this.plot.getQuerySteps(this.explorer.viewModels.answer.query);
  }

  /** @param {PointerEvent} event */
  findHit(event) {
    const tolerance = event.pointerType === "touch" ? TOUCH_HIT_TOLERANCE : MOUSE_HIT_TOLERANCE;
    return this.explorer.hover.findHit(this.getEventPixels(event), tolerance);
  }

  /** @param {PointerEvent} event */
  handlePointerDown(event) {
    const { explorer, plot } = this;
    if (event.button > MIDDLE_BUTTON || !event.isPrimary) return;
    const startPixels = this.getEventPixels(event);
    if (!containsPoint(plot.visibleBox, plot.toDataUnits(startPixels))) return;
    const isPanShortcut = event.shiftKey || event.button === MIDDLE_BUTTON;
    const tool = isPanShortcut ? "pan" : explorer.toolbar.selectedTool;
    // A touch that does not start on the star may be intended to scroll the page.
    const mayScroll =
      event.pointerType === "touch" && tool === "star" && event.target !== explorer.star.handle;
    let hit = this.findHit(event);
    // The rows of a test file cannot be moved or deleted.
    if (tool !== "star" && hit?.holdout?.isEditable === false) hit = null;
    this.gesture = { tool, startPixels, startBox: plot.visibleBox, hit, mayScroll };
    explorer.surface.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  handlePointerMove(event) {
    const { gesture, explorer } = this;
    if (!gesture) {
      explorer.hover.showHit(this.findHit(event));
      return;
    }
    const [x, y] = this.getEventPixels(event);
    const [startX, startY] = gesture.startPixels;
    gesture.isDrag ||= Math.hypot(x - startX, y - startY) > DRAG_THRESHOLD;
    if (!gesture.isDrag || gesture.mayScroll) return;
    explorer.hover.clearHover();
    if (gesture.tool === "move" && gesture.hit) {
      explorer.overlay.drawDraggedMarker(
        gesture.hit.style,
        this.getEventPosition(event, gesture.tool),
      );
    } else if (gesture.tool === "star" && explorer.star.isMovable) {
      gesture.starPosition = this.getEventPosition(event, gesture.tool);
      explorer.star.moveQuery(gesture.starPosition, { isDragging: true });
    } else {
      const [left, right, bottom, top] = gesture.startBox;
      const dx = ((startX - x) / this.plot.area.width) * (right - left);
      const dy = ((y - startY) / this.plot.area.height) * (top - bottom);
      explorer.viewport.zoomToBox([left + dx, right + dx, bottom + dy, top + dy]);
    }
  }

  /** @param {PointerEvent} event A pointerup or pointercancel. */
  handlePointerUp(event) {
    const { gesture, explorer } = this;
    this.gesture = null;
    if (gesture?.starPosition) {
      explorer.star.moveQuery(gesture.starPosition);
      return;
    }
    if (!gesture || event.type === "pointercancel") return;
    const { tool, hit, isDrag } = gesture;
    // Touch has no hover: the first tap on a row shows its tooltip, and the second queries it.
    const isTap = event.pointerType === "touch" && !isDrag;
    if (isTap && tool === "star" && hit && hit.rowNumber !== explorer.hover.rowNumber) {
      explorer.hover.showHit(hit);
    } else if (!explorer.isReadOnly) {
      this.applyTool(gesture, this.getEventPosition(event, gesture.tool));
    }
  }

  /** @param {Gesture} gesture @param {Point} point Where the gesture ended, in data units. */
  applyTool({ tool, hit, isDrag }, point) {
    const { explorer } = this;
    if (isDrag) {
      if (tool === "move" && hit) {
        explorer.dispatchAction({ type: "move_point", rowNumber: hit.rowNumber, point });
      }
    } else if (tool.startsWith(ADD_TOOL_PREFIX)) {
      const label = tool.slice(ADD_TOOL_PREFIX.length);
      explorer.dispatchAction({ type: "add_point", label, point });
    } else if (tool === "delete" && hit) {
      explorer.dispatchAction({ type: "delete_rows", rowNumbers: [hit.rowNumber] });
    } else if (tool === "star" && hit) {
      const type = hit.holdout ? "set_query_test_row" : "set_query_row";
      explorer.dispatchAction({ type, rowNumber: hit.rowNumber });
    } else if (tool === "star" && explorer.star.isMovable) {
      explorer.star.moveQuery(point);
    }
  }

  /**
   * Zoom on Ctrl+wheel, which is also what a touchpad pinch sends. A plain wheel scrolls the page.
   * @param {WheelEvent} event
   */
  handleWheel(event) {
    const { explorer, plot } = this;
    if (explorer.isStatic || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const factor = Math.exp(clampValue(event.deltaY / 100, -0.3, 0.3));
    const origin = plot.toDataUnits(this.getEventPixels(event));
    explorer.viewport.zoomToBox(scaleBox(plot.visibleBox, factor, origin));
  }

  /** @param {KeyboardEvent} event */
  handleKeyDown(event) {
    const { explorer, plot } = this;
    const direction = ARROW_KEY_DIRECTIONS[event.key];
    if (!direction || !explorer.star.isMovable) return;
    event.preventDefault();
    const { starSteps } = this;
    const stepCount = event.shiftKey ? 10 : 1;
    const [x, y] = explorer.star.position.map(
      (value, axis) => value + direction[axis] * stepCount * starSteps[axis],
    );
    explorer.star.moveQuery(plot.snapToGrid([x, y], starSteps), { isNudge: true });
  }
}
