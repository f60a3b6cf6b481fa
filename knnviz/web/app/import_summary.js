// The summary of how the open file was interpreted, and the corrections for a rejected file.

import { createControl, createField, replaceControls } from "../controls/renderer.js";
import { createButton, createCloseButton, createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { DispatchAction } from "../controls/renderer.js" */
/** @import { ImportSummary, PreviewColumn, ReadDetails, Rejection } from "../protocol.js" */
/** @import { SummaryItem } from "../protocol.js" */

/** A file's read options and first rows, folded behind a button. */
class DetailsPanel {
  node = createElement("div", { class: "kv-read-details", hidden: true });
  toggleButton = createButton(
    translate("How it was read"),
    () => this.setOpen(Boolean(this.node.hidden)),
    {
      class: "kv-button kv-disclosure",
      "aria-expanded": "false",
    },
  );

  /** @param {DispatchAction} dispatchAction */
  constructor(dispatchAction) {
    this.dispatchAction = dispatchAction;
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    this.node.hidden = !isOpen;
    this.toggleButton.ariaExpanded = String(isOpen);
  }

  /** @param {ReadDetails} details */
  renderDetails({ description, controls, preview, omittedColumnCount }) {
    const fields = controls.map((control) => createField(control, this.dispatchAction));
    const children = [createElement("div", { class: "kv-actions" }, fields)];
    if (preview.length) children.push(this.#createPreview(preview, omittedColumnCount));
    replaceControls(this.node, [...children, createElement("p", {}, description)]);
  }

  /** @param {PreviewColumn[]} columns @param {number} omittedCount */
  #createPreview(columns, omittedCount) {
    const headings = columns.map(({ name, role, kindSelect, unit }) =>
      createElement(
        "th",
        { scope: "col", class: `kv-${role}` },
        createElement("div", { title: name }, name),
        kindSelect && createControl(kindSelect, this.dispatchAction),
        unit && createElement("span", {}, unit),
      ),
    );
    const omitted = translate("and {count:,} more", { count: omittedCount });
    if (omittedCount) headings.push(createElement("th", { scope: "col" }, omitted));
    const rows = columns[0].cells.map((_, rowIndex) => {
      const cells = columns.map(({ cells }) => createElement("td", {}, cells[rowIndex]));
      return createElement("tr", {}, cells);
    });
    return createElement(
      "div",
      {
        class: "kv-preview",
        role: "group",
        "aria-label": translate("The first rows"),
        tabindex: 0,
      },
      createElement("table", {}, createElement("tr", {}, headings), rows),
    );
  }
}

export class SummaryPanel {
  overview = createElement("p");
  itemList = createElement("ul");
  openButton = createButton(translate("Import summary"), () => this.#setDismissed(false), {
    hidden: true,
  });
  closeButton = createCloseButton(translate("Dismiss the summary"), () => this.#setDismissed(true));
  sheetContainer = createElement("div", { class: "kv-sheet" });
  /** @type {ImportSummary | null} */
  #summary = null;

  /** @param {DispatchAction} dispatchAction @param {(heightPx: number) => void} onResize */
  constructor(dispatchAction, onResize) {
    this.dispatchAction = dispatchAction;
    this.details = new DetailsPanel(dispatchAction);
    const buttons = [this.details.toggleButton, this.closeButton];
    const content = createElement(
      "div",
      {},
      createElement("div", { class: "kv-summary-bar" }, this.overview, buttons),
      this.itemList,
    );
    this.node = createElement(
      "section",
      { class: "kv-summary", "aria-label": translate("Import summary"), hidden: true },
      content,
      this.details.node,
    );
    // The open details push the plot down instead of shrinking it, so they are not measured.
    // `onResize` resizes other observed elements, which within the callback is a loop error.
    const reportHeight = () => onResize(content.offsetHeight);
    new ResizeObserver(() => requestAnimationFrame(reportHeight)).observe(content);
  }

  /** @param {ImportSummary | null} summary */
  renderSummary(summary) {
    if (summary === this.#summary) return;
    if (summary?.id !== this.#summary?.id) {
      this.node.hidden = !summary;
      this.openButton.hidden = true;
      this.details.setOpen(false);
    }
    this.#summary = summary;
    const sheetSelect = summary?.sheetSelect;
    const sheetControls = sheetSelect ? [createControl(sheetSelect, this.dispatchAction)] : [];
    replaceControls(this.sheetContainer, sheetControls);
    if (!summary) return;
    setText(this.overview, summary.overview);
    const items = summary.items.map((item) => this.#createItem(item));
    replaceControls(this.itemList, items);
    this.details.renderDetails(summary.details);
  }

  /** @param {SummaryItem} item */
  #createItem({ tone, text, controls, isCorrectable }) {
    return createElement(
      "li",
      { "data-tone": tone },
      text,
      controls.map((control) => createControl(control, this.dispatchAction)),
      isCorrectable && createButton(translate("Correct"), () => this.details.setOpen(true)),
    );
  }

  /** @param {boolean} isDismissed */
  #setDismissed(isDismissed) {
    this.node.hidden = isDismissed;
    this.openButton.hidden = !isDismissed;
    (isDismissed ? this.openButton : this.closeButton).focus();
  }
}

export class ErrorPanel {
  message = createElement("p", { role: "alert" });
  labelContainer = createElement("div");
  #renderedRejectionJson = "";

  /** @param {DispatchAction} dispatchAction */
  constructor(dispatchAction) {
    this.dispatchAction = dispatchAction;
    this.details = new DetailsPanel(dispatchAction);
    setText(this.details.toggleButton, translate("Correct how it is read"));
    const bar = createElement(
      "div",
      { class: "kv-summary-bar" },
      this.message,
      this.details.toggleButton,
      createCloseButton(translate("Dismiss the error"), () =>
        dispatchAction({ type: "dismiss_error" }),
      ),
    );
    const children = [bar, this.labelContainer, this.details.node];
    this.node = createElement("div", { class: "kv-error", hidden: true }, children);
  }

  /** @param {string | null} error @param {Rejection | null} rejection */
  renderError(error, rejection) {
    this.node.hidden = !error;
    setText(this.message, error ?? "");
    const rejectionJson = JSON.stringify(rejection);
    if (rejectionJson === this.#renderedRejectionJson) return;
    this.#renderedRejectionJson = rejectionJson;
    this.details.toggleButton.hidden = !rejection;
    if (rejection) this.details.renderDetails(rejection.details);
    else this.details.setOpen(false);
    const select = rejection?.labelSelect;
    replaceControls(this.labelContainer, select ? [createField(select, this.dispatchAction)] : []);
  }
}
