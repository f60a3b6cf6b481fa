// Decides when the Plotly figure is redrawn. Plotly draws asynchronously, so the requests that are
// made during a draw are coalesced into one more draw.

import { hasSameColours, readTheme } from "./theme.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { QueryRowView } from "../protocol.js" */
/** @import { Theme } from "./theme.js" */

export class RedrawScheduler {
  /** @type {Theme | null} */
  drawnTheme = null;
  /** Resolves when the latest sequence of draws has ended. */
  lastTask = Promise.resolve();
  /** @type {number[][] | null} Those of the last answer that had any: a drag sends none. */
  #traceOpacities = null;
  /** @type {QueryRowView | null} */
  #drawnHiddenRow = null;
  #needsRedraw = false;
  #isRedrawing = false;

  /** @param {Explorer} explorer @param {() => void} onRedraw Called after the last draw. */
  constructor(explorer, onRedraw) {
    this.explorer = explorer;
    this.onRedraw = onRedraw;
  }

  /** Whether the plot shows the explorer's figure, and no draw is requested or in progress. */
  get isUpToDate() {
    return this.explorer.isDrawn && !this.#needsRedraw && !this.#isRedrawing;
  }

  /** Request a redraw if an input of the figure has changed. */
  syncInputs({ isNewFigure = false, isNewRange = false } = {}) {
    const { viewModels, node, hiddenRow } = this.explorer;
    const previous = this.#traceOpacities;
    const opacities = viewModels.answer.traceOpacities ?? (isNewFigure ? null : previous);
    this.#traceOpacities = opacities;
    const hasNewOpacities = opacities !== previous && String(opacities) !== String(previous);
    const isNewTheme = !hasSameColours(readTheme(node), this.drawnTheme);
    const isNewHiddenRow = hiddenRow !== this.#drawnHiddenRow;
    if (isNewFigure || isNewRange || hasNewOpacities || isNewTheme || isNewHiddenRow) {
      this.requestRedraw();
    }
  }

  requestRedraw() {
    this.#needsRedraw = true;
    if (!this.#isRedrawing) this.lastTask = this.#runRedrawLoop();
  }

  async #runRedrawLoop() {
    const { explorer } = this;
    this.#isRedrawing = true;
    try {
      while (this.#needsRedraw && explorer.figure && explorer.surface.clientWidth) {
        this.#needsRedraw = false;
        this.drawnTheme = readTheme(explorer.node);
        this.#drawnHiddenRow = explorer.hiddenRow;
        await explorer.plot.drawFigure(explorer.figure, this.drawnTheme, {
          isRangeFixed: explorer.isStatic,
          traceOpacities: this.#traceOpacities,
          hiddenRow: this.#drawnHiddenRow,
          reservedWidth: explorer.toolbar.legendRowWidth,
        });
      }
    } finally {
      this.#isRedrawing = false;
    }
    this.onRedraw();
  }
}
