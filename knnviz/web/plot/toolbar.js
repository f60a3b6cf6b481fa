// The controls in the plot's margins: the click tool, shortcuts to other views, and the zoom buttons.

import { createButton, createElement } from "../dom.js";
import { translate } from "../i18n.js";
import { containsPoint, scaleBox } from "./geometry.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { FigureView, Shortcut } from "../protocol.js" */

/** The tool that adds a point is named by this prefix followed by the point's class. */
export const ADD_TOOL_PREFIX = "add:";
const ZOOM_FACTOR = 1.6;

/**
 * Return the [name, menu text] of each tool that `figure` supports.
 * @param {FigureView} figure
 */
function listTools({ view, classes }) {
  const tools = [
    ["star", view === "map" ? translate("Click a row to ask it") : translate("Move the star")],
    ["pan", translate("Pan")],
  ];
  // With more features than axes, a position in the plot does not define a whole row.
  if (view === "plane" || view === "line") {
    tools.push(
      ...classes.map((name) => [ADD_TOOL_PREFIX + name, translate("Add {name}", { name })]),
    );
  }
  if (view !== "map") tools.push(["move", translate("Move a point")]);
  tools.push(["delete", translate("Delete a point")]);
  return tools;
}

export class Toolbar {
  /** @type {HTMLSelectElement} */
  toolMenu = createElement("select", {
    class: "kv-auto-hide",
    "aria-label": translate("What a click in the plot does"),
    onchange: () => this.updateCursor(),
  });
  shortcutList = createElement("span", { class: "kv-actions kv-shortcuts" });
  renderedShortcutsKey = "";

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    /** @param {string} text @param {string} label @param {() => void} zoom */
    const createZoomButton = (text, label, zoom) =>
      createButton(text, () => explorer.isDrawn && zoom(), { "aria-label": label, title: label });
    this.showAllButton = createZoomButton(translate("All"), translate("Show all"), () =>
      explorer.viewport.resetZoom(),
    );
    this.votersButton = createZoomButton(translate("Voters"), translate("Zoom to voters"), () =>
      explorer.viewport.zoomToBox(explorer.viewport.neighbourhoodBox),
    );
    this.node = createElement(
      "div",
      { class: "kv-tools", hidden: explorer.isStatic },
      this.toolMenu,
      this.shortcutList,
      createElement(
        "span",
        { class: "kv-actions kv-zoom kv-auto-hide" },
        this.showAllButton,
        this.votersButton,
        createZoomButton("+", translate("Zoom in"), () => this.scaleRange(1 / ZOOM_FACTOR)),
        createZoomButton("−", translate("Zoom out"), () => this.scaleRange(ZOOM_FACTOR)),
      ),
    );
  }

  /** The pixels that the shortcuts take beside the legend. In a narrow plot they are below it. */
  get legendRowWidth() {
    const isOverlaid = getComputedStyle(this.shortcutList).position === "absolute";
    return isOverlaid ? this.shortcutList.offsetWidth : 0;
  }

  get selectedTool() {
    return this.toolMenu.value;
  }

  /**
   * Scale the visible range about the star, or about its centre if the star is outside it.
   * @param {number} factor
   */
  scaleRange(factor) {
    const { plot, star, viewport } = this.explorer;
    const origin = containsPoint(plot.visibleBox, star.position) ? star.position : undefined;
    viewport.zoomToBox(scaleBox(plot.visibleBox, factor, origin));
  }

  /** @param {FigureView} figure @param {{ shouldResetSelection: boolean }} options */
  updateTools(figure, { shouldResetSelection }) {
    const tools = listTools(figure);
    const previousTool = this.selectedTool;
    const isStillAvailable = tools.some(([name]) => name === previousTool);
    const options = tools.map(([value, text]) => createElement("option", { value }, text));
    this.toolMenu.replaceChildren(...options);
    this.toolMenu.value = isStillAvailable && !shouldResetSelection ? previousTool : "star";
    this.updateCursor();
    for (const element of [this.toolMenu, this.shortcutList, this.votersButton]) {
      element.hidden = this.explorer.isAnswerHidden;
    }
  }

  /** @param {Shortcut[]} shortcuts */
  setShortcuts(shortcuts) {
    const key = JSON.stringify(shortcuts);
    if (key === this.renderedShortcutsKey) return;
    this.renderedShortcutsKey = key;
    const previousWidth = this.legendRowWidth;
    const buttons = shortcuts.map(({ title, action }) =>
      createButton(title, () => this.explorer.dispatchAction(action)),
    );
    this.shortcutList.replaceChildren(...buttons);
    if (this.legendRowWidth !== previousWidth) this.explorer.scheduler.requestRedraw();
  }

  /** The style sheet derives the cursor and `touch-action` from `data-tool`. */
  updateCursor() {
    this.explorer.surface.dataset.tool = this.selectedTool.split(":")[0];
  }
}
