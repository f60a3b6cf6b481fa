// The reference implementation, with the lines of the current stage highlighted.

import { createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { WalkthroughView } from "../protocol.js" */

const TOKEN_PATTERN = /(#.*|\b(?:def|for|in|lambda|return)\b)/;

/** @param {string} line */
function createLine(line) {
  // `split` returns the captured tokens at the odd indices.
  const parts = line.split(TOKEN_PATTERN).map((text, index) => {
    if (index % 2 === 0) return text;
    return createElement(text.startsWith("#") ? "i" : "b", {}, text);
  });
  return createElement("span", {}, parts, "\n");
}

export class CodeListing {
  code = createElement("code");
  note = createElement("p", { class: "kv-stage-note" });
  node = createElement(
    "div",
    { class: "kv-listing" },
    createElement(
      "pre",
      { tabindex: 0, role: "group", "aria-label": translate("kNN in Python") },
      this.code,
    ),
    this.note,
  );
  #source = "";

  /** @param {WalkthroughView} view @param {number} stage @param {string} note */
  showStage({ codeLines, codeStageIndices }, stage, note) {
    const source = codeLines.join("\n");
    if (source !== this.#source) this.code.replaceChildren(...codeLines.map(createLine));
    this.#source = source;
    for (const [index, line] of [...this.code.children].entries()) {
      line.classList.toggle("kv-current-line", codeStageIndices[index] === stage);
    }
    setText(this.note, note);
  }
}
