// The content of the Share panel: the question, the link and the exports.

import { createField, replaceControls } from "../controls/renderer.js";
import { createButton, createElement, saveBlob, setText } from "../dom.js";
import { joinSentences, translate } from "../i18n.js";
import { exportPng, exportSvg } from "../plot/image_export.js";
import { createEmbedCode } from "./embed.js";

/** @import { DownloadKind, ShareView } from "../protocol.js" */
/** @import { Page } from "./page.js" */

const MAX_QUESTION_LENGTH = 600; // as in scene/settings.py
const LOCAL_HOST_NAME = /^(.*\.)?localhost$|^127(\.\d+){3}$|^0\.0\.0\.0$|^\[::1?\]$/;

/** @param {string} link */
function describeAccess(link) {
  return LOCAL_HOST_NAME.test(new URL(link).hostname)
    ? translate(
        "This link opens only on this computer. For a class, publish the static site, or send the offline page.",
      )
    : translate("The link opens for anyone who can reach its address.");
}

export class ShareForm {
  /** The address at which links open. */
  baseUrl = `${location.origin}${location.pathname}`;
  /** @type {HTMLTextAreaElement} */
  questionInput = createElement("textarea", {
    rows: 2,
    maxlength: MAX_QUESTION_LENGTH,
    dir: "auto",
    placeholder: translate("Which class wins at k = 3, and why?"),
    oninput: () => {
      this.page.dispatchAction({ type: "set_question", text: this.questionInput.value });
    },
  });
  /** @type {HTMLInputElement} */
  linkInput = createElement("input", {
    type: "text",
    readonly: true,
    "aria-label": translate("Link to this scene"),
    onfocus: () => this.linkInput.select(),
  });
  copyStatus = createElement("span", { role: "status" });
  copyButton = createButton(translate("Copy link"), () => this.#copyText(this.#link));
  embedButton = createButton(translate("Copy embed code"), () =>
    this.#copyText(createEmbedCode(this.#link)),
  );
  #link = "";
  linkRow = createElement("div", { class: "kv-actions", hidden: true }, [
    this.copyButton,
    this.linkInput,
    this.embedButton,
    this.copyStatus,
  ]);
  linkToggles = createElement("div", { class: "kv-actions" });
  linkNote = createElement("p");
  exportNote = createElement("p");

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    /** @param {string} text @param {DownloadKind} kind */
    const createDownloadButton = (text, kind) =>
      createButton(text, () => page.requestDownload(kind));
    /** @param {string} format @param {typeof exportPng} exportImage */
    const createImageButton = (format, exportImage) =>
      createButton(translate("Picture ({format})", { format: format.toUpperCase() }), async () =>
        saveBlob(await exportImage(page.explorer), `knnviz.${format}`),
      );
    this.exports = createElement(
      "fieldset",
      { class: "kv-exports", "aria-label": translate("Exports") },
      createImageButton("png", exportPng),
      createImageButton("svg", exportSvg),
      createDownloadButton(translate("Worksheet"), "worksheet"),
      createDownloadButton(translate("Answer key"), "key"),
      createDownloadButton(translate("Offline page (HTML)"), "page"),
      createDownloadButton(translate("scikit-learn script"), "script"),
    );
    this.node = createElement(
      "div",
      { class: "kv-share" },
      [this.linkToggles, this.linkRow, this.linkNote],
      createElement(
        "label",
        { class: "kv-question-field" },
        translate("Ask it as a question"),
        this.questionInput,
      ),
      [this.exports, this.exportNote],
    );
  }

  /** @param {ShareView | null} view Null if the scene has no prediction. */
  renderView(view) {
    const toggles = (view?.linkToggles ?? []).map((toggle) =>
      createField(toggle, (action) => this.page.dispatchAction(action)),
    );
    replaceControls(this.linkToggles, toggles);
    const link = view?.fragment ? `${this.baseUrl}#${view.fragment}` : "";
    if (link !== this.#link) {
      setText(this.copyStatus, "");
      this.#link = this.linkInput.value = link;
    }
    this.linkRow.hidden = !link;
    const notes = [...(view?.linkNotes ?? []), link && describeAccess(link)];
    setText(this.linkNote, joinSentences(notes));
    setText(
      this.exportNote,
      view ? joinSentences(view.exportNotes) : translate("There is no answer to share yet."),
    );
    this.exports.disabled = !view;
  }

  /** @param {string} text Ignored while the field has the focus. */
  setQuestion(text) {
    if (document.activeElement !== this.questionInput) this.questionInput.value = text;
  }

  /** @param {boolean} isStale A link that lacks the latest change must not be copied. */
  setStale(isStale) {
    this.copyButton.disabled = this.embedButton.disabled = this.linkInput.disabled = isStale;
  }

  /** @param {string} text */
  async #copyText(text) {
    this.linkInput.value = this.#link;
    try {
      await navigator.clipboard.writeText(text);
      setText(this.copyStatus, translate("Copied"));
    } catch {
      // The Clipboard API is available only in a secure context.
      this.linkInput.value = text;
      this.linkInput.focus();
      setText(this.copyStatus, translate("Press Ctrl+C"));
    }
  }
}
