// The Working tab: the calculation that leads to the answer.

import { createElement } from "../dom.js";
import { translate } from "../i18n.js";

const HIDDEN_ANSWER_HTML = createElement(
  "p",
  {},
  translate("The working appears with the answer."),
).outerHTML;

export class WorkingTab {
  node = createElement("section", {
    class: "kv-sections",
    "aria-label": translate("The working"),
    tabindex: 0,
  });
  #renderedHtml = "";

  /**
   * @param {string} workingHtml Trusted: the server has escaped all text in it.
   * @param {{ isStale: boolean, isAnswerHidden: boolean }} status
   */
  renderHtml(workingHtml, { isStale, isAnswerHidden }) {
    this.node.setAttribute("aria-busy", String(isStale && !isAnswerHidden));
    const html = isAnswerHidden ? HIDDEN_ANSWER_HTML : workingHtml;
    if (html !== this.#renderedHtml) this.node.innerHTML = this.#renderedHtml = html;
  }
}
