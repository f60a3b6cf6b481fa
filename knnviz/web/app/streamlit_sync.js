// Streamlit renders the analysis panels, but does not receive the explorer's actions. While
// one of them is open, this module requests a rerun of the script once the actions have stopped.

/** @import { StreamlitMount } from "./mount.js" */

const RERUN_DELAY_MS = 200;
// Streamlit drops a request while its own socket is disconnected.
const RETRY_INTERVAL_MS = 2000;

export class StreamlitSync {
  /** @type {StreamlitMount | null} The explorer's mount in the latest run. */
  mount = null;
  #timer = 0;
  /** The connection id and the revision that a rerun is scheduled for, or "" if there is none. */
  #requestKey = "";

  /** @param {string} tabId */
  constructor(tabId) {
    this.tabId = tabId;
  }

  /**
   * Return whether Streamlit's widgets are stale. If so, and `isIdle`, schedule a rerun.
   * @param {string} connectionId @param {number} revision @param {boolean} isIdle
   */
  syncWidgets(connectionId, revision, isIdle) {
    const rendered = this.mount?.data.rendered;
    // The rendered revision is null while all panels are closed.
    const isStale =
      rendered?.connectionId !== connectionId || (rendered.revision ?? revision) < revision;
    const requestKey = isStale && isIdle ? `${connectionId} ${revision}` : "";
    if (requestKey === this.#requestKey) return isStale;
    this.#requestKey = requestKey;
    clearTimeout(this.#timer);
    const requestRerun = () => {
      this.mount?.setStateValue("tab", { id: this.tabId, connectionId, at: Date.now() });
      this.#timer = setTimeout(requestRerun, RETRY_INTERVAL_MS);
    };
    if (requestKey) this.#timer = setTimeout(requestRerun, rendered ? RERUN_DELAY_MS : 0);
    return isStale;
  }
}
