// The table editor's mouse, keyboard and clipboard handling. Cells are sent as text, which the
// server parses as it does a file.

import { createButton, createElement, requireValue } from "../dom.js";
import { translate } from "../i18n.js";
import { joinCells, splitCells } from "./clipboard.js";
import { ColumnHeader } from "./column_header.js";
import { Grid, isDirty, resetInput } from "./grid.js";
import { OptimisticPage } from "./optimistic_page.js";
import { CellSelection } from "./selection.js";

/** @import { Action, TablePage } from "../protocol.js" */
/** @import { Position } from "./grid.js" */

/** @type {Map<string, [rowStep: number, columnStep: number]>} */
const ARROW_STEPS = new Map([
  ["ArrowUp", [-1, 0]],
  ["ArrowDown", [1, 0]],
  ["ArrowLeft", [0, -1]],
  ["ArrowRight", [0, 1]],
]);

export class Editor {
  grid = new Grid();
  deleteButton = createButton(translate("Delete rows"), () => this.#deleteSelectedRows(), {
    hidden: true,
  });
  /** @type {CellSelection} */
  selection = new CellSelection(this.grid, () => {
    this.deleteButton.hidden = !this.selection.hasWholeRows;
  });
  /** @type {number | null} The column in which a sequence of Tabs started. Enter returns to it. */
  #tabStartColumn = null;
  #isRendering = false;

  /** @param {(action: Action, blob?: Blob) => void} dispatchAction */
  constructor(dispatchAction) {
    this.dispatchAction = dispatchAction;
    this.header = new ColumnHeader(dispatchAction);
    const node = createElement(
      "div",
      {
        class: "kv-editor",
        tabindex: 0,
        role: "group",
        "aria-label": translate("The table. Enter goes into it, and Escape out."),
      },
      createElement("table", {}, createElement("thead", {}, this.header.node), this.grid.node),
    );
    this.node = node;
    node.addEventListener("keydown", (event) => this.#handleKeyDown(event));
    node.addEventListener("mousedown", (event) => this.#handleMouseDown(event));
    node.addEventListener("mouseover", ({ buttons, target }) => {
      if (buttons === 1) this.selection.extendRange(this.grid.findPosition(target));
    });
    node.addEventListener("focusout", ({ target }) => {
      // Removing a focused input fires this event while the grid is incomplete.
      if (!this.#isRendering) this.#commitInput(target);
    });
    node.addEventListener("copy", (event) => this.#copySelection(event));
    node.addEventListener("cut", (event) => {
      if (this.#copySelection(event)) this.#fillSelectedCells("");
    });
    node.addEventListener("paste", (event) => this.#pasteCells(event));
    addEventListener("pagehide", () => this.#commitInput(document.activeElement));
  }

  /** @param {TablePage} source @param {Action[]} pendingActions */
  renderPage(source, pendingActions) {
    const page = new OptimisticPage(source, pendingActions);
    const selectionKey = this.#getSelectionKey();
    if (getScrollKey(source) !== getScrollKey(this.grid.page?.source)) this.node.scrollTop = 0;
    const isSameTable = source.id === this.grid.page?.source.id;
    const focusedInput = document.activeElement;
    const uncommittedEdit = isSameTable ? this.#createCommitAction(focusedInput) : null;
    this.#isRendering = true;
    this.grid.renderRows(page);
    this.#isRendering = false;
    // The selection holds positions, at which there may now be other cells.
    if (this.#getSelectionKey() !== selectionKey) {
      const position = this.grid.findPosition(document.activeElement);
      if (position) this.selection.selectCell(position);
      else this.selection.clearRange();
    }
    this.header.renderColumns(page);
    // A search that is applied late, as after a reconnection, may hide the row being typed in.
    if (uncommittedEdit && !focusedInput?.isConnected) this.dispatchAction(uncommittedEdit);
  }

  #getSelectionKey() {
    const positions = this.selection.rows.flat().filter((cell) => this.grid.findInput(cell));
    return String([this.grid.page?.source.id, positions.map((cell) => this.grid.getCellId(cell))]);
  }

  /**
   * Return whether there is a cell at `position`.
   * @param {Position} position
   */
  focusCell(position) {
    const input = this.grid.findInput(position);
    if (!input) return false;
    input.focus();
    input.select();
    this.selection.selectCell(position);
    return true;
  }

  /** @param {EventTarget | null} input */
  #commitInput(input) {
    const action = this.#createCommitAction(input);
    if (!action || !(input instanceof HTMLInputElement)) return;
    input.defaultValue = input.value;
    this.dispatchAction(action);
  }

  /** @param {EventTarget | null} input @returns {Action | null} Null unless it is a dirty cell. */
  #createCommitAction(input) {
    const position = this.grid.findPosition(input);
    if (!position || !(input instanceof HTMLInputElement) || !isDirty(input)) return null;
    return { type: "set_cells", cells: [[...this.grid.getCellId(position), input.value]] };
  }

  /** @param {MouseEvent} event */
  #handleMouseDown(event) {
    const position = this.grid.findPosition(event.target);
    if (!position || event.button !== 0) return;
    // A click in the focused cell keeps its default action, which positions the caret.
    if (event.target === document.activeElement && !event.shiftKey) {
      this.selection.selectCell(position);
      return;
    }
    event.preventDefault();
    this.#tabStartColumn = null;
    if (event.shiftKey && this.selection.range) {
      this.selection.extendRange(position);
    } else {
      this.focusCell([position[0], Math.max(position[1], 0)]);
      this.selection.selectCell(position);
    }
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    if (event.isComposing) return;
    const { target } = event;
    const position = this.grid.findPosition(target);
    if (position && target instanceof HTMLInputElement) {
      if (this.#handleCellKey(event, target, position)) event.preventDefault();
    } else if (event.key === "Enter") {
      // From the container or a column's name, Enter moves to the first row.
      if (target === this.node) this.focusCell([0, 0]);
      if (target instanceof HTMLInputElement) {
        this.focusCell([0, (target.closest("th")?.cellIndex ?? 1) - 1]);
      }
    }
  }

  /**
   * Return whether the key was handled.
   * @param {KeyboardEvent} event @param {HTMLInputElement} input @param {Position} position
   */
  #handleCellKey({ key, shiftKey }, input, position) {
    const [rowIndex, columnIndex] = position;
    const direction = shiftKey ? -1 : 1;
    const arrowStep = ARROW_STEPS.get(key);
    // Left and Right move the caret, unless all of the text is selected.
    const isTextSelected = isWholeTextSelected(input);
    if (key === "Tab") {
      this.#commitInput(input);
      this.#tabStartColumn ??= columnIndex;
      const columnCount = this.grid.page?.columns.length ?? 1;
      const cellIndex = rowIndex * columnCount + columnIndex + direction;
      return this.focusCell([Math.floor(cellIndex / columnCount), cellIndex % columnCount]);
    }
    if (key === "Enter") {
      this.#commitInput(input);
      this.focusCell([rowIndex + direction, this.#tabStartColumn ?? columnIndex]);
      this.#tabStartColumn = null;
    } else if (arrowStep && (arrowStep[0] !== 0 || isTextSelected)) {
      this.#commitInput(input);
      this.#tabStartColumn = null;
      const start = (shiftKey && this.selection.range?.head) || position;
      /** @type {Position} */
      const destination = [start[0] + arrowStep[0], start[1] + arrowStep[1]];
      if (!shiftKey) this.focusCell(destination);
      else if (this.grid.findInput(destination)) this.selection.extendRange(destination);
    } else if (key === "Escape") {
      if (isDirty(input)) resetInput(input);
      else this.node.focus();
    } else if ((key === "Delete" || key === "Backspace") && this.selection.hasMultipleCells) {
      if (this.selection.hasWholeRows) this.#deleteSelectedRows();
      else this.#fillSelectedCells("");
    } else {
      return false;
    }
    return true;
  }

  #deleteSelectedRows() {
    const rowNumbers = this.selection.rows
      .map(([position]) => this.grid.getCellId(position)[0])
      .filter((rowNumber) => rowNumber !== this.grid.nextRowNumber);
    this.selection.clearRange();
    if (rowNumbers.length) this.dispatchAction({ type: "delete_rows", rowNumbers });
  }

  /** @param {string} text */
  #fillSelectedCells(text) {
    const positions = this.selection.rows
      .flat()
      .filter((position) => this.grid.findInput(position)?.value !== text);
    if (!positions.length) return;
    this.dispatchAction({
      type: "set_cells",
      cells: positions.map((position) => [...this.grid.getCellId(position), text]),
    });
  }

  /**
   * Copy the selected cells as tab-separated text, and return whether they were copied.
   * Unlike the Clipboard API, `event.clipboardData` needs no permission.
   * @param {ClipboardEvent} event
   */
  #copySelection(event) {
    const input = event.target;
    if (!(input instanceof HTMLInputElement) || !this.grid.findPosition(input)) return false;
    // The default action copies a single cell, unless its text would not paste back as one.
    const needsQuotes = /[\t\r\n]/.test(input.defaultValue) && isWholeTextSelected(input);
    if (!this.selection.hasMultipleCells && (!needsQuotes || isDirty(input))) return false;
    const rows = this.selection.rows.map((row) =>
      row.map((position) => {
        const cell = requireValue(this.grid.findInput(position));
        return isDirty(cell) ? cell.value : cell.defaultValue;
      }),
    );
    event.clipboardData?.setData("text/plain", joinCells(rows));
    event.preventDefault();
    return true;
  }

  /** @param {ClipboardEvent} event */
  #pasteCells(event) {
    const input = event.target;
    const text = event.clipboardData?.getData("text/plain") ?? "";
    const { page } = this.grid;
    const focusedPosition = this.grid.findPosition(input);
    if (!text || !page || !focusedPosition || !(input instanceof HTMLInputElement)) return;
    const { hasMultipleCells, rows: selectedRows } = this.selection;
    const rows = splitCells(text);
    const isSingleValue = rows.length === 1 && rows[0].length === 1;
    // The default action inserts a plain value like typed text.
    if (isSingleValue && !hasMultipleCells && !/[\t\n]/.test(rows[0][0])) return;
    event.preventDefault();
    resetInput(input);
    if (isSingleValue && hasMultipleCells) {
      this.#fillSelectedCells(rows[0][0]);
      return;
    }
    const position = hasMultipleCells ? selectedRows[0][0] : focusedPosition;
    this.dispatchAction(page.createPasteAction(rows, ...position), new Blob([text]));
  }
}

/** @param {HTMLInputElement} input */
function isWholeTextSelected({ selectionStart, selectionEnd, value }) {
  return selectionStart === 0 && selectionEnd === value.length;
}

/**
 * Return a value that changes when the editor has to scroll back to its first row.
 * @param {TablePage | undefined} page
 */
function getScrollKey(page) {
  return String([page?.firstIndex, page?.sortColumnId, page?.isDescending, page?.searchText]);
}
