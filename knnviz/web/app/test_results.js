// A test's confusion matrix and its list of rows. A matrix cell filters the list, and a listed row
// can be made the query.

import { createButton, createElement, createTable } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { Attributes, Child } from "../dom.js" */
/** @import { Action, DownloadKind, TestedRows } from "../protocol.js" */

export class TestResults {
  node = createElement("div", { class: "kv kv-test-results" });
  #renderedJson = "";

  /**
   * @param {(action: Action) => void} dispatchAction
   * @param {(queryAction: Action) => void} onSelectRow
   * @param {(kind: DownloadKind) => void} onDownload
   */
  constructor(dispatchAction, onSelectRow, onDownload) {
    this.dispatchAction = dispatchAction;
    this.onSelectRow = onSelectRow;
    this.onDownload = onDownload;
  }

  /** @param {TestedRows} tested */
  renderResults(tested) {
    const json = JSON.stringify(tested);
    if (json === this.#renderedJson) return;
    this.#renderedJson = json;
    const hasMatrix = tested.matrix.length > 0;
    const buttons = createElement(
      "div",
      { class: "kv-actions" },
      hasMatrix && this.#createFilterButton(translate("Mistakes"), "misclassified", tested),
      hasMatrix && this.#createFilterButton(translate("All rows"), "all", tested),
      createButton(translate("Download the tested rows"), () => this.onDownload("tested")),
      createButton(translate("Download the report"), () => this.onDownload("report")),
    );
    const list = createElement(
      "div",
      { class: "kv-test-rows" },
      tested.rowCount ? this.#createRowList(tested) : translate("There are none."),
      this.#createShowMoreButton(tested),
    );
    const scrollTop = this.node.querySelector(".kv-test-rows")?.scrollTop ?? 0;
    this.node.replaceChildren(
      createElement("div", { class: "kv-matrix" }, hasMatrix && this.#createMatrix(tested)),
      buttons,
      list,
    );
    if (tested.pageCount > 1) list.scrollTop = scrollTop;
  }

  /**
   * @param {string} text @param {TestedRows["rowFilter"]} rowFilter
   * @param {TestedRows} tested @param {Attributes} [attributes]
   */
  #createFilterButton(text, rowFilter, tested, attributes) {
    const isActive = String(rowFilter) === String(tested.rowFilter);
    return createButton(
      text,
      () => this.dispatchAction({ type: "list_test_rows", rowFilter, pageCount: 1 }),
      { "aria-pressed": String(isActive), ...attributes },
    );
  }

  /** @param {TestedRows} tested */
  #createShowMoreButton({ rowCount, names, rowFilter, pageCount }) {
    const remainingCount = rowCount - names.length;
    if (remainingCount <= 0) return null;
    return createButton(translate("Show more ({count:,} left)", { count: remainingCount }), () => {
      this.dispatchAction({ type: "list_test_rows", rowFilter, pageCount: pageCount * 2 });
    });
  }

  /** @param {TestedRows} tested */
  #createMatrix(tested) {
    const [headings, ...rows] = tested.matrix;
    const cells = rows.map((texts, rowIndex) =>
      texts.map((text, columnIndex) => {
        // Column 0 names the true class, and one column of counts follows for each class.
        const isCount = columnIndex >= 1 && columnIndex <= rows.length;
        if (columnIndex === 0) return createElement("span", { title: text }, text);
        if (!isCount || text === "0") return text;
        return this.#createFilterButton(text, [rowIndex, columnIndex - 1], tested, {
          "aria-label": translate("{count} of {true_class}, predicted as {predicted_class}", {
            count: text,
            true_class: texts[0],
            predicted_class: rows[columnIndex - 1][0],
          }),
        });
      }),
    );
    return createTable(headings, createBody(cells));
  }

  /** @param {TestedRows} tested */
  #createRowList({ names, queryActions, targets, predictions, ties, images }) {
    if (images) {
      const thumbnails = images.map((src, index) =>
        createElement(
          "button",
          {
            type: "button",
            title: names[index],
            onclick: () => this.onSelectRow(queryActions[index]),
          },
          createElement("img", { class: "kv-thumbnail", src, alt: names[index] }),
          `${targets[index]} → ${predictions[index]}`,
        ),
      );
      return createElement("div", { class: "kv-gallery" }, thumbnails);
    }
    const cells = names.map((name, index) => [
      createButton(name, () => this.onSelectRow(queryActions[index])),
      targets[index],
      predictions[index],
      ties[index],
    ]);
    return createTable(
      [translate("row"), translate("true"), translate("predicted"), translate("tie")],
      createBody(cells),
    );
  }
}

/** @param {Child[][]} rows */
function createBody(rows) {
  const tableRows = rows.map((contents) => {
    const cells = contents.map((content) => createElement("td", {}, content));
    return createElement("tr", {}, cells);
  });
  return createElement("tbody", {}, tableRows);
}
