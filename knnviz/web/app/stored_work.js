// The controls for work that is stored in this browser: Resume, Forget, and the storage warning.

import { formatFileName } from "../controls/paste.js";
import { createButton, createElement, setText } from "../dom.js";
import { catalog, translate } from "../i18n.js";
import { MAX_WORK_ENTRIES } from "../transport/database.js";

/** @import { Entry } from "../transport/database.js" */
/** @import { WorkStore } from "../transport/storage.js" */
/** @import { StorageFailure } from "../transport/work_writer.js" */

/** @type {Record<StorageFailure, string>} */
const WARNINGS = {
  unavailable: translate(
    "This browser’s storage is unavailable, so your work is not saved and ends with this tab. " +
      "Use Save project to keep it.",
  ),
  full: translate(
    "This browser’s storage is full, so your work is not saved completely. " +
      "Use Save project to keep it, or forget stored work to make room.",
  ),
  missing_file: translate(
    "A file of this work is not saved in this browser’s storage. " +
      "Open it again, or use Save project.",
  ),
  forgotten: translate(
    "Stored work was forgotten. What is open in this tab is not saved, and ends with it.",
  ),
};
const LIST_DESCRIPTION = translate(
  "This browser keeps your work on the {count} most recent tables, with their files. Anyone who uses it can resume them.",
  { count: MAX_WORK_ENTRIES },
);
const FORGET_DESCRIPTION = translate(
  "Forgetting deletes all of it, files included. Tabs that are still open keep showing their " +
    "work but no longer store it, so close them before you leave a shared computer.",
);
const FORGET_ERROR = translate(
  "The stored work could not be deleted. Clear this site’s data in the browser.",
);
const DISCARD_QUESTION = translate("The work in this tab is not saved. Replace it?");
const TIME_FORMAT = new Intl.DateTimeFormat(catalog.language, {
  dateStyle: "medium",
  timeStyle: "short",
});

export class StoredWorkControls {
  resumeButton = createButton("", () => this.#resumeEntry(this.#otherEntries[0]), {
    class: "kv-button kv-resume",
  });
  listButton = createButton(translate("Stored work"), () => this.#openDialog());
  /** Replaces `listButton` in the single-column layout. */
  footerButton = createButton(translate("Stored work"), () => this.#openDialog(), {
    class: "kv-button kv-stored-work-footer",
    hidden: true,
  });
  node = createElement(
    "div",
    { class: "kv-actions kv-stored-work", hidden: true },
    this.resumeButton,
    this.listButton,
  );
  entryList = createElement("ul");
  forgetError = createElement(
    "p",
    { class: "kv-error", role: "alert", hidden: true },
    FORGET_ERROR,
  );
  /** @type {HTMLDialogElement} */
  dialog = createElement(
    "dialog",
    { class: "kv-dialog kv-stored-list", "aria-label": translate("Stored work") },
    createElement("p", {}, LIST_DESCRIPTION),
    this.entryList,
    createElement("p", {}, FORGET_DESCRIPTION),
    this.forgetError,
    createElement(
      "div",
      { class: "kv-actions" },
      createButton(translate("Forget all stored work"), () => this.#deleteAllWork()),
      createButton(translate("Close"), () => this.dialog.close(), { autofocus: true }),
    ),
  );
  warningText = createElement("p", { role: "alert" });
  retryButton = createButton("", () => this.store.retryStorage().then(() => this.renderControls()));
  warning = createElement(
    "div",
    { class: "kv-note kv-storage-warning", hidden: true },
    this.warningText,
    this.retryButton,
  );
  /** @type {Entry[]} The stored work, apart from what is open in this tab. */
  #otherEntries = [];
  /** @type {string[]} In English, as entries store them. */
  sampleTitles = [];

  /** @param {WorkStore} store @param {(entryId: string) => void} onResume */
  constructor(store, onResume) {
    this.store = store;
    this.onResume = onResume;
  }

  renderControls() {
    const { record, entryId, writer } = this.store;
    this.#otherEntries = writer.workEntries.filter(({ id }) => id !== entryId);
    const latestEntry = record?.hasUserWork ? undefined : this.#otherEntries[0];
    // Until the tab's own work is known, it could be mistaken for work to resume.
    this.node.hidden = !record || !writer.workEntries.length;
    this.resumeButton.hidden = !latestEntry;
    const isOnlyEntry = latestEntry && this.#otherEntries.length === 1;
    setText(this.listButton, isOnlyEntry ? translate("Forget…") : translate("Stored work"));
    this.footerButton.hidden = Boolean(this.node.hidden || latestEntry);
    setText(this.resumeButton, latestEntry ? this.#formatResumeLabel(latestEntry) : "");

    const isForgotten = writer.failure === "forgotten";
    const failure = isForgotten || writer.hasUnsavedWork ? writer.failure : null;
    this.warning.hidden = !failure;
    this.retryButton.hidden = failure === "missing_file";
    setText(this.warningText, failure ? WARNINGS[failure] : "");
    setText(this.retryButton, isForgotten ? translate("Store it again") : translate("Try again"));
  }

  /** @param {Entry} entry */
  #formatTitle({ title }) {
    return this.sampleTitles.includes(title) ? translate(title) : formatFileName(title);
  }

  /** @param {Entry} entry */
  #formatResumeLabel(entry) {
    return translate("Resume {title}", { title: this.#formatTitle(entry) });
  }

  #openDialog() {
    const items = this.store.writer.workEntries.map((entry) => this.#createItem(entry));
    this.entryList.replaceChildren(...items);
    this.forgetError.hidden = true;
    this.dialog.showModal();
  }

  /** @param {Entry} entry */
  #createItem(entry) {
    const isOpen = entry.id === this.store.entryId;
    return createElement(
      "li",
      {},
      isOpen
        ? createElement("b", {}, this.#formatTitle(entry))
        : createButton(this.#formatResumeLabel(entry), () => this.#resumeEntry(entry)),
      createElement(
        "span",
        { class: "kv-muted" },
        isOpen ? translate("Open in this tab") : TIME_FORMAT.format(entry.changedAt),
      ),
    );
  }

  /** @param {Entry} entry */
  #resumeEntry({ id }) {
    const { failure, hasUnsavedWork } = this.store.writer;
    if (failure && hasUnsavedWork && !confirm(DISCARD_QUESTION)) return;
    this.dialog.close();
    this.onResume(id);
  }

  async #deleteAllWork() {
    try {
      await this.store.deleteAllWork();
      this.dialog.close();
    } catch {
      this.forgetError.hidden = false;
    }
    this.renderControls();
  }
}
