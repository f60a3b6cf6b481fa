// The editor's page with the unacknowledged edits applied, so that they show at once, even offline.
// An action carries the row numbers and column ids that it was drawn with, and the server uses them.

import { PASTED_FILE_NAME } from "../controls/paste.js";
import { VIEW_ONLY_ACTIONS } from "../transport/action_kinds.js";

/** @import { Action, PasteCells, PasteTarget, TableColumn, TablePage } from "../protocol.js" */

// Limits the inputs that are created for a wide paste before the server has paginated it.
const MAX_ADDED_COLUMNS = 20;
/** @type {WeakMap<PasteTarget, string[][]>} The cells of each paste, which its action lacks. */
const pastedRows = new WeakMap();

export class OptimisticPage {
  /** @type {Map<string, string>} The text of each cell, by "<row number> <column id>". */
  #texts = new Map();

  /** @param {TablePage} page @param {Action[]} pendingActions */
  constructor(page, pendingActions) {
    this.source = page;
    /** @type {TableColumn[]} Read their cells with `getText`. */
    this.columns = page.columns.map((column) => ({ ...column }));
    /** @type {number[]} */
    this.rowNumbers = [...page.rowNumbers];
    this.nextRowNumber = page.nextRowNumber;
    this.nextColumnId = page.nextColumnId;
    this.followingRowCount = page.rowCount - page.firstIndex - page.rowNumbers.length;
    this.followingColumnCount = page.columnCount - page.firstColumnIndex - page.columns.length;
    for (const { id, cells } of page.columns) {
      for (const [index, text] of cells.entries()) this.#setText(page.rowNumbers[index], id, text);
    }
    const edits = pendingActions.filter((action) => isEditOf(page, action));
    const undoneActions = findUndoneActions(page, pendingActions);
    for (const edit of edits) {
      const { columns, rowNumbers } = this;
      const texts = this.#texts;
      const isUndone = undoneActions.includes(edit);
      // An undone edit is applied to copies. It still reserves its row numbers and column ids.
      if (isUndone) {
        this.columns = columns.map((column) => ({ ...column }));
        this.rowNumbers = [...rowNumbers];
        this.#texts = new Map();
      }
      this.#applyEdit(edit);
      if (isUndone) [this.columns, this.rowNumbers, this.#texts] = [columns, rowNumbers, texts];
    }
  }

  get isLastPage() {
    return this.followingRowCount === 0;
  }

  /** @param {number} rowNumber @param {number} columnId */
  getText(rowNumber, columnId) {
    return this.#texts.get(`${rowNumber} ${columnId}`) ?? "";
  }

  /**
   * @param {string[][]} rows The pasted cells.
   * @param {number} rowIndex @param {number} columnIndex The position of the first of them.
   * @returns {PasteCells}
   */
  createPasteAction(rows, rowIndex, columnIndex) {
    const { nextRowNumber, nextColumnId, isLastPage } = this;
    const dataRows = this.#hasRepeatedHeader(rows, columnIndex) ? rows.slice(1) : rows;
    const rowNumbers = this.rowNumbers.slice(rowIndex, rowIndex + rows.length);
    const target = { rowNumbers, isLastPage, nextRowNumber, nextColumnId };
    pastedRows.set(target, dataRows);
    return {
      type: "paste_cells",
      rowNumber: rowNumbers[0] ?? nextRowNumber,
      columnId: this.columns[columnIndex].id,
      fileName: PASTED_FILE_NAME,
      target,
    };
  }

  /** @param {string[][]} rows @param {number} columnIndex */
  #hasRepeatedHeader(rows, columnIndex) {
    const isHeading = (/** @type {string} */ text, /** @type {number} */ offset) => {
      const column = this.columns.at(columnIndex + offset);
      if (text.trim().toLowerCase() !== column?.name.toLowerCase()) return false;
      return this.rowNumbers.every((rowNumber) => this.getText(rowNumber, column.id) !== text);
    };
    return rows.length > 1 && rows[0].every(isHeading);
  }

  /** @param {Action} edit */
  #applyEdit(edit) {
    if (edit.type === "set_cells") {
      for (const [rowNumber, columnId, text] of edit.cells) {
        this.#addRow(rowNumber);
        this.#setText(rowNumber, columnId, text);
      }
    } else if (edit.type === "paste_cells" && edit.target) {
      this.#applyPaste(edit.columnId, edit.target);
    } else if (edit.type === "add_point" && edit.rowNumber) {
      this.#addRow(edit.rowNumber);
    } else if (edit.type === "delete_rows") {
      this.rowNumbers = this.rowNumbers.filter((number) => !edit.rowNumbers.includes(number));
    } else if (edit.type === "add_column") {
      const index = this.columns.length - Number(this.columns.at(-1)?.role === "label");
      this.#addColumn(edit.columnId ?? this.nextColumnId, index);
    } else if (edit.type === "rename_column") {
      const column = this.columns.find(({ id }) => id === edit.columnId);
      if (column) column.name = edit.name;
    } else if (edit.type === "delete_column" && this.columns.length > 1) {
      this.columns = this.columns.filter(({ id }) => id !== edit.columnId);
    }
  }

  /** @param {number} firstColumnId @param {PasteTarget} target */
  #applyPaste(firstColumnId, target) {
    const rows = pastedRows.get(target) ?? [];
    const columnIndex = this.columns.findIndex(({ id }) => id === firstColumnId);
    if (columnIndex < 0) return;
    const width = rows.reduce((maxLength, row) => Math.max(maxLength, row.length), 0);
    const newColumnCount = columnIndex + width - this.columns.length - this.followingColumnCount;
    for (let offset = 0; offset < newColumnCount; offset++) {
      this.#addColumn(target.nextColumnId + offset, this.columns.length);
    }
    const rowNumbers = target.rowNumbers.slice(0, rows.length);
    const newRowCount = rows.length - rowNumbers.length - this.followingRowCount;
    const drawnRowCount = this.isLastPage ? Math.min(newRowCount, this.source.pageSize) : 0;
    for (let offset = 0; offset < drawnRowCount; offset++) {
      rowNumbers.push(target.nextRowNumber + offset);
      this.#addRow(target.nextRowNumber + offset);
    }
    this.nextRowNumber = Math.max(this.nextRowNumber, target.nextRowNumber + newRowCount);
    const columns = this.columns.slice(columnIndex);
    for (const [rowIndex, rowNumber] of rowNumbers.entries()) {
      for (const [offset, text] of rows[rowIndex].slice(0, columns.length).entries()) {
        this.#setText(rowNumber, columns[offset].id, text.trim());
      }
    }
  }

  /** @param {number} rowNumber Ignored if it is already in use. */
  #addRow(rowNumber) {
    if (rowNumber < this.nextRowNumber) return;
    this.nextRowNumber = rowNumber + 1;
    if (this.isLastPage) this.rowNumbers.push(rowNumber);
  }

  /** @param {number} id @param {number} index */
  #addColumn(id, index) {
    this.nextColumnId = Math.max(this.nextColumnId, id + 1);
    const isFull = this.columns.length >= this.source.columns.length + MAX_ADDED_COLUMNS;
    if (this.followingColumnCount > 0 || isFull) return;
    let number = this.source.firstColumnIndex + index + 1;
    while (this.columns.some(({ name }) => name === `column ${number}`)) number++;
    /** @type {TableColumn} */
    const column = {
      id,
      name: `column ${number}`,
      kind: "number",
      role: "other",
      cells: [],
      levels: [],
    };
    this.columns.splice(index, 0, column);
  }

  /** @param {number} rowNumber @param {number} columnId @param {string} text */
  #setText(rowNumber, columnId, text) {
    this.#texts.set(`${rowNumber} ${columnId}`, text);
  }
}

/** @param {TablePage} page @param {Action} action */
function isEditOf(page, action) {
  return "tableId" in action && action.tableId === page.id;
}

/**
 * Return the pending edits of `page` that a later pending Undo reverts.
 * @param {TablePage} page @param {Action[]} pendingActions
 */
function findUndoneActions(page, pendingActions) {
  /** @type {Action[][]} */
  const [undoStack, redoStack, discarded] = [[], [], []];
  for (const action of pendingActions) {
    if (action.type === "undo") {
      redoStack.push(...undoStack.splice(-1));
    } else if (action.type === "redo") {
      undoStack.push(...redoStack.splice(-1));
    } else if (!VIEW_ONLY_ACTIONS.includes(action.type)) {
      discarded.push(...redoStack.splice(0));
      // Only the server knows how many undo steps any other action adds.
      if (isEditOf(page, action)) undoStack.push(action);
      else undoStack.length = 0;
    }
  }
  return [...discarded, ...redoStack];
}
