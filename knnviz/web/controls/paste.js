// Opens a table that is pasted anywhere on the page, or into a dialog on a device with no keyboard.

import { createButton, createElement } from "../dom.js";
import { translate } from "../i18n.js";

// Pasted text may become a table of its own, so it is sent and stored as a file with this name.
export const PASTED_FILE_NAME = "Pasted table"; // it is stored, so it is translated only for display
const TEXT_FIELD_SELECTOR = "input:not([type=range], [type=file], [type=checkbox]), textarea";

/** Translate a name that knnviz gave to a table. @param {string} fileName */
export function formatFileName(fileName) {
  if (fileName === "Shared table") return translate("Shared table"); // as in scene/links.py
  return fileName === PASTED_FILE_NAME ? translate("Pasted table") : fileName;
}

export class PasteDialog {
  textArea = createElement("textarea", {
    rows: 8,
    "aria-label": translate("Your table"),
    placeholder: translate("x y class\n1 2 A\n4 6 B\n3 3 ?"),
  });
  /** @type {HTMLDialogElement} */
  node = createElement(
    "dialog",
    { class: "kv-dialog", "aria-label": translate("Paste a table") },
    createElement(
      "p",
      {},
      translate("Paste a table from a PDF, a slide, a web page or a spreadsheet."),
    ),
    this.textArea,
    createElement(
      "div",
      { class: "kv-actions" },
      createButton(translate("Open the table"), () => this.#submitText(this.textArea.value)),
      createButton(translate("Cancel"), () => this.node.close()),
    ),
  );
  openButton = createButton(translate("Paste"), () => this.node.showModal());

  /** @param {(text: string) => void} onSubmit */
  constructor(onSubmit) {
    this.onSubmit = onSubmit;
    addEventListener("paste", (event) => this.#handlePaste(event));
  }

  /** @param {ClipboardEvent} event */
  #handlePaste(event) {
    const field = event.target instanceof Element && event.target.closest(TEXT_FIELD_SELECTOR);
    const isEmptyTextArea = field === this.textArea && !this.textArea.value;
    if (event.defaultPrevented || (field && !isEmptyTextArea)) return;
    event.preventDefault();
    this.#submitText(event.clipboardData?.getData("text/plain") ?? "");
  }

  /** @param {string} text */
  #submitText(text) {
    if (!text.trim()) return;
    this.node.close();
    this.textArea.value = "";
    this.onSubmit(text);
  }
}
