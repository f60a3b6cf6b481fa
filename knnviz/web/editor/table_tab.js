// The Table tab: the editor, its buttons, pagination, and the notes on the rows.

import { createControl, replaceControls } from "../controls/renderer.js";
import { createButton, createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";
import { REPLACES_TABLE_ACTIONS, VIEW_ONLY_ACTIONS } from "../transport/action_kinds.js";
import { trackAvailableHeight } from "./available_height.js";
import { Editor } from "./editor.js";
import { installHistoryShortcuts } from "./history_shortcuts.js";
import { SearchBox } from "./search_box.js";

/** @import { Action, DownloadKind, SessionState, TablePage, UnlabelledRow } from "../protocol.js" */

/** @type {Action["type"][]} */
const PAGE_ACTIONS = [
  "set_table_page",
  "set_column_page",
  "show_table_row",
  "sort_table",
  "search_table",
];
// Matches "row 12" as the visitor's language writes it. A catalog's notes must use the same form.
const ROW_REFERENCE = new RegExp(
  ["(?<!\\w)(", translate("row {number}", { number: "\\d+" }), ")"].join(""),
);

export class TableTab {
  undoButton = createButton(translate("Undo"), () => this.dispatchAction({ type: "undo" }), {
    hidden: true,
  });
  redoButton = createButton(translate("Redo"), () => this.dispatchAction({ type: "redo" }), {
    hidden: true,
  });
  resetButton = createButton(
    translate("Reset"),
    () => this.dispatchAction({ type: "reset_edits" }),
    {
      hidden: true,
    },
  );
  rangeLabel = createElement("span");
  /** @type {HTMLInputElement} */
  rowInput = createElement("input", {
    type: "text",
    inputmode: "numeric",
    placeholder: translate("Go to row"),
    "aria-label": translate("Go to row"),
    onchange: () => this.#showRow(Number(this.rowInput.value.replace(/\D/g, ""))),
  });
  pager = createElement(
    "div",
    { class: "kv-actions" },
    createButton("‹", () => this.#switchPage(-1), { "aria-label": translate("Previous rows") }),
    createButton("›", () => this.#switchPage(1), { "aria-label": translate("Next rows") }),
    this.rangeLabel,
    this.rowInput,
  );
  columnRangeLabel = createElement("span");
  columnPager = createElement(
    "div",
    { class: "kv-actions", hidden: true },
    createButton("‹", () => this.#switchColumnPage(-1), {
      "aria-label": translate("Previous columns"),
    }),
    createButton("›", () => this.#switchColumnPage(1), { "aria-label": translate("Next columns") }),
    this.columnRangeLabel,
  );
  footer = createElement("div", { class: "kv-table-footer" });
  /** @type {number | null} The number of the row to focus once its page has arrived. */
  #rowToFocus = null;
  /** @type {Action[]} The pending actions that the editor last drew. */
  #renderedActions = [];
  /** @type {TablePage | null} The page whose sort, search and position a new session lacks. */
  #pageToRestore = null;
  #isRestoringView = false;

  /**
   * @param {(action: Action, blob?: Blob) => void} dispatchAction
   * @param {(kind: DownloadKind) => void} onDownload
   */
  constructor(dispatchAction, onDownload) {
    this.dispatchAction = dispatchAction;
    this.editor = new Editor(dispatchAction);
    this.searchBox = new SearchBox(dispatchAction);
    this.undoButton.title = "Ctrl+Z";
    this.redoButton.title = "Ctrl+Shift+Z";
    const buttons = createElement(
      "div",
      { class: "kv-actions" },
      createButton(translate("Download"), () => onDownload("table"), {
        title: translate("The table, as a CSV file"),
      }),
      createButton(translate("Save project"), () => onDownload("project"), {
        title: translate("The whole table, the settings, the query and k, as one file"),
      }),
      this.undoButton,
      this.redoButton,
      this.resetButton,
      this.editor.deleteButton,
    );
    const children = [this.editor.node, buttons, this.pager, this.columnPager, this.footer];
    this.node = createElement("div", { class: "kv-table" }, this.searchBox.node, children);
    this.node.append(this.editor.header.levelDialog.node);
    trackAvailableHeight(this.editor.node);
    installHistoryShortcuts((type) => {
      if (!this.node.inert) dispatchAction({ type });
    });
  }

  /** Resend the sort, the search and the page, once a new session has the same table open. */
  restoreView() {
    this.#pageToRestore = this.editor.grid.page?.source ?? null;
  }

  /** @param {TablePage | null} page @param {SessionState} state @param {Action[]} pendingActions */
  renderTable(page, state, pendingActions) {
    const changes = pendingActions.filter(({ type }) => !VIEW_ONLY_ACTIONS.includes(type));
    this.#renderButtons(state, changes);
    this.editor.node.hidden = this.footer.hidden = this.searchBox.node.hidden = !page;
    this.pager.hidden = !page || page.rowNumbers.length === page.rowCount;
    this.columnPager.hidden = !page || page.columns.length === page.columnCount;
    // An edit typed while another table is loading would apply to neither table.
    this.editor.node.inert = changes.some(
      ({ type }) => type !== "undo" && type !== "redo" && REPLACES_TABLE_ACTIONS.includes(type),
    );
    if (!page || this.#resendView(page)) return;
    // The rows stay as they are until the new session has the same view.
    const isPagePending = pendingActions.some(isPageRequest);
    if (this.#isRestoringView && isPagePending) return;
    this.#isRestoringView = false;
    this.searchBox.renderSearch(page, isPagePending);
    const isNewPage = page !== this.editor.grid.page?.source;
    // Without a pending edit, the other actions do not affect the rows.
    const actions = changes.some(isEdit) ? changes : [];
    const hasSameActions =
      actions.length === this.#renderedActions.length &&
      actions.every((action, index) => action === this.#renderedActions[index]);
    this.#renderedActions = actions;
    if (isNewPage || !hasSameActions) this.editor.renderPage(page, actions);
    if (isNewPage) this.#renderFooter(page);
    if (this.#rowToFocus && !isPagePending) this.#focusRow(page, this.#rowToFocus);
  }

  /** @param {SessionState} state @param {Action[]} changes The pending actions on the scene. */
  #renderButtons({ undoStepCount, redoStepCount, isEdited }, changes) {
    const hasPendingEdit = changes.some(isEdit);
    const canUndo = undoStepCount > 0 || hasPendingEdit;
    const canRedo = redoStepCount > 0 || (canUndo && changes.some(({ type }) => type === "undo"));
    // Both appear together, so that neither moves under the pointer between two clicks.
    this.undoButton.hidden = this.redoButton.hidden = !canUndo && !canRedo;
    this.undoButton.disabled = !canUndo && !changes.length;
    this.redoButton.disabled = !canRedo;
    this.resetButton.hidden = !isEdited && !hasPendingEdit;
  }

  /**
   * Return whether actions were dispatched, each of which renders the table again.
   * @param {TablePage} page The first page of a new session.
   */
  #resendView(page) {
    const previous = this.#pageToRestore;
    this.#pageToRestore = null;
    if (previous?.id !== page.id) return false;
    const { sortColumnId: columnId, isDescending, searchText, firstIndex } = previous;
    /** @type {Action[]} */
    const actions = [];
    if (searchText) actions.push({ type: "search_table", text: searchText });
    if (columnId !== null) actions.push({ type: "sort_table", columnId, isDescending });
    if (firstIndex) actions.push({ type: "set_table_page", firstIndex });
    if (previous.firstColumnIndex) {
      actions.push({ type: "set_column_page", firstIndex: previous.firstColumnIndex });
    }
    this.#isRestoringView = actions.length > 0;
    for (const action of actions) this.dispatchAction(action);
    return actions.length > 0;
  }

  /**
   * Focus the row `rowNumber`, or else the one with the next number, or else the blank row.
   * @param {TablePage} page @param {number} rowNumber
   */
  #focusRow({ rowNumbers }, rowNumber) {
    this.#rowToFocus = null;
    const rowIndex = rowNumbers.indexOf(Math.min(...rowNumbers.filter((n) => n >= rowNumber)));
    this.editor.focusCell([rowIndex < 0 ? rowNumbers.length : rowIndex, 0]);
  }

  /** @param {1 | -1} direction */
  #switchPage(direction) {
    const { firstIndex = 0, pageSize = 0, rowNumbers = [] } = this.editor.grid.page?.source ?? {};
    const offset = direction > 0 ? rowNumbers.length : -pageSize;
    this.dispatchAction({ type: "set_table_page", firstIndex: firstIndex + offset });
  }

  /** @param {1 | -1} direction */
  #switchColumnPage(direction) {
    const { firstColumnIndex = 0, columns = [] } = this.editor.grid.page?.source ?? {};
    const firstIndex = firstColumnIndex + (direction > 0 ? columns.length : -1);
    this.dispatchAction({ type: "set_column_page", firstIndex });
  }

  /** @param {number} rowNumber */
  #showRow(rowNumber) {
    if (!rowNumber) return;
    // The protocol takes integers, and JSON writes a larger number with an exponent.
    this.#rowToFocus = Math.min(rowNumber, Number.MAX_SAFE_INTEGER);
    this.dispatchAction({ type: "show_table_row", rowNumber: this.#rowToFocus });
  }

  /** @param {TablePage} page */
  #renderFooter(page) {
    const { firstColumnIndex, columns, columnCount, notes, toggles, unlabelledRows } = page;
    const rowRange = getRange(page.firstIndex, page.rowNumbers.length, page.rowCount);
    setText(this.rangeLabel, translate("{first:,} to {last:,} of {total:,}", rowRange));
    const columnRange = getRange(firstColumnIndex, columns.length, columnCount);
    setText(
      this.columnRangeLabel,
      translate("Columns {first:,} to {last:,} of {total:,}", columnRange),
    );
    const paragraphs = notes.map((note) => this.#createNote(note));
    replaceControls(this.footer, [
      ...(notes.length ? [createElement("div", { class: "kv-note" }, paragraphs)] : []),
      ...toggles.map((toggle) => createControl(toggle, this.dispatchAction)),
      ...(unlabelledRows.length ? [this.#createRowSelect(unlabelledRows)] : []),
    ]);
  }

  /**
   * Each `ROW_REFERENCE` in `note` becomes a link to that row of the table.
   * @param {string} note
   */
  #createNote(note) {
    const parts = note.split(ROW_REFERENCE).map((text, index) => {
      if (index % 2 === 0) return text;
      const rowNumber = Number(text.replace(/\D/g, ""));
      return createButton(text, () => this.#showRow(rowNumber), { class: "kv-link" });
    });
    return createElement("p", {}, parts);
  }

  /** @param {UnlabelledRow[]} rows */
  #createRowSelect(rows) {
    const select = createElement(
      "select",
      { "aria-label": translate("Ask about a row without a label") },
      new Option(translate("Ask about a row without a label…"), ""),
      rows.map(({ rowNumber, name }) => new Option(name, String(rowNumber))),
    );
    select.addEventListener("change", () => {
      if (!select.value) return;
      this.dispatchAction({ type: "set_query_row", rowNumber: Number(select.value) });
    });
    return select;
  }
}

/** @param {number} firstIndex @param {number} itemCount @param {number} totalCount */
function getRange(firstIndex, itemCount, totalCount) {
  return { first: firstIndex + 1, last: firstIndex + itemCount, total: totalCount };
}

/** @param {Action} action */
function isPageRequest({ type }) {
  return PAGE_ACTIONS.includes(type);
}

/** @param {Action} action */
function isEdit(action) {
  return "tableId" in action && Boolean(action.tableId);
}
