// Shows the progress of loading Python, or that it failed. Also sets `body[data-kv-python]`.

import { createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";

const LOADING_TEXT = translate("Loading Python…");
const FAILURE_TEXT = translate(
  "Python is not running, so changes cannot be applied. Check your connection and reload " +
    "the page. If that does not help, update this browser or use the knnviz app.",
);

export class PythonStatus {
  #progress = createElement("progress", { max: 1, value: 0 });
  node = createElement("label", { class: "kv-site-progress" }, LOADING_TEXT, this.#progress);

  /** @param {HTMLElement} errorNode */
  constructor(errorNode) {
    this.errorNode = errorNode;
  }

  /** @param {"loading" | "ready" | "failed"} status @param {number} fraction From 0 to 1. */
  renderStatus(status, fraction) {
    document.body.dataset.kvPython = status;
    this.#progress.value = fraction;
    this.errorNode.hidden = status !== "failed";
    setText(this.errorNode, status === "failed" ? FAILURE_TEXT : "");
  }
}
