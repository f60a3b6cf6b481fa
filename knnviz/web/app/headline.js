// The question above the plot. In the live page, its label is a select.

import { createControl, replaceControls } from "../controls/renderer.js";
import { createElement, setText } from "../dom.js";
import { joinSentences, translate } from "../i18n.js";

/** @import { DispatchAction } from "../controls/renderer.js" */
/** @import { Heading, Headline } from "../protocol.js" */

const DEFAULT_TITLE = translate("k nearest neighbours");

export class HeadlinePanel {
  question = createElement("b", {}, DEFAULT_TITLE);
  method = createElement("span");
  node = createElement("h1", { class: "kv-headline" }, this.question, this.method);
  /** @type {Headline | null} */
  #headline = null;

  /** @param {DispatchAction} dispatchAction */
  constructor(dispatchAction) {
    this.dispatchAction = dispatchAction;
  }

  /** @param {Heading | null} heading Its question is shown only if there is no select. */
  showHeading(heading) {
    const { question = DEFAULT_TITLE, method = "" } = heading ?? {};
    if (!this.#headline) setText(this.question, question);
    setText(this.method, joinSentences([question, method]).slice(question.length));
  }

  /** @param {Headline | null} headline */
  showSelect(headline) {
    if (headline === this.#headline) return;
    this.#headline = headline;
    if (!headline) {
      setText(this.question, DEFAULT_TITLE);
      return;
    }
    const { prefix, labelSelect, suffix } = headline;
    // The style sheet sizes the select to `data-text`, instead of to its widest option.
    const container = createElement(
      "span",
      { class: "kv-label-select", "data-text": labelSelect.value || labelSelect.placeholder },
      createControl(labelSelect, this.dispatchAction),
    );
    replaceControls(this.question, [prefix, container, suffix]);
  }
}
