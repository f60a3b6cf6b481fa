// Reports the visible range to the session, which computes the background layers for that range.

import { debounceCallback } from "../dom.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { SetViewport } from "../protocol.js" */

const REPORT_DELAY_MS = 80;

export class ViewportReporter {
  /** @type {SetViewport | undefined} */
  lastAction;
  sendDebounced = debounceCallback(() => this.sendViewport(), REPORT_DELAY_MS);

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
  }

  /** A new viewport key is not debounced, as it has no background until its range is reported. */
  reportViewport() {
    if (this.explorer.figure?.viewportKey === this.lastAction?.viewportKey) this.sendDebounced();
    else this.sendViewport();
  }

  /** Send the range even if it is unchanged, as a new session does not know it. */
  resendViewport() {
    this.lastAction = undefined;
    this.sendViewport();
  }

  sendViewport() {
    const { figure, plot } = this.explorer;
    if (!figure || !plot.isDrawn) return;
    /** @type {SetViewport} */
    const action = { type: "set_viewport", viewportKey: figure.viewportKey, box: plot.visibleBox };
    if (JSON.stringify(action) === JSON.stringify(this.lastAction)) return;
    this.explorer.dispatchAction(action);
    this.lastAction = action;
  }
}
