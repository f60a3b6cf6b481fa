// The editor's table body, with a text input in each cell. An input's `defaultValue` is its
// committed text: the server has it, or an action that sets it is pending.

import { createElement, requireValue, setText } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { OptimisticPage } from "./optimistic_page.js" */
/**
 * @typedef {[rowIndex: number, columnIndex: number]} Position Indices of a cell on screen.
 *   The cell with the row number has column index -1.
 */

const INPUT_ATTRIBUTES = {
  tabindex: -1,
  size: 1,
  dir: "auto",
  autocomplete: "off",
  autocapitalize: "off",
  spellcheck: "false",
};

export class Grid {
  node = createElement("tbody");
  /** @type {OptimisticPage | null} */
  page = null;
  /** @type {Map<number, HTMLTableRowElement>} By row number. */
  #rows = new Map();

  get rowCount() {
    return this.node.rows.length;
  }

  /** The number of the blank row at the end of the table. */
  get nextRowNumber() {
    return this.page?.nextRowNumber ?? 1;
  }

  /**
   * Update the existing inputs, which preserves focus and uncommitted text.
   * @param {OptimisticPage} page
   */
  renderRows(page) {
    const rowNumbers = [...page.rowNumbers, ...(page.isLastPage ? [page.nextRowNumber] : [])];
    const blankRow = this.#rows.get(this.nextRowNumber);
    if (page.source.id !== this.page?.source.id) {
      this.#rows.clear();
    } else if (blankRow && !rowNumbers.includes(this.nextRowNumber)) {
      // The blank row changes its number, and may hold uncommitted text.
      if (!this.#rows.has(page.nextRowNumber)) this.#rows.set(page.nextRowNumber, blankRow);
    }
    this.page = page;
    this.#rows = new Map(
      rowNumbers.map((rowNumber) => [rowNumber, this.#rows.get(rowNumber) ?? createRow()]),
    );
    for (const [rowNumber, row] of this.#rows) renderRow(row, rowNumber, page);
    syncChildren(this.node, [...this.#rows.values()]);
  }

  /** @param {EventTarget | null} target @returns {Position | null} */
  findPosition(target) {
    if (!(target instanceof Element) || !this.node.contains(target)) return null;
    const cell = target.closest("td") ?? target.closest("th");
    const row = cell?.closest("tr");
    return cell && row ? [row.sectionRowIndex, cell.cellIndex - 1] : null;
  }

  /** @param {Position} position */
  findInput([rowIndex, columnIndex]) {
    return this.node.rows[rowIndex]?.cells[columnIndex + 1]?.querySelector("input");
  }

  /** @param {Position} position @returns {[rowNumber: number, columnId: number]} */
  getCellId([rowIndex, columnIndex]) {
    return [Number(this.node.rows[rowIndex].dataset.id), this.page?.columns[columnIndex].id ?? 0];
  }
}

function createRow() {
  return createElement("tr", {}, createElement("th", { scope: "row" }));
}

/** @param {HTMLTableRowElement} row @param {number} rowNumber @param {OptimisticPage} page */
function renderRow(row, rowNumber, page) {
  const [numberCell, ...oldCells] = row.cells;
  const cellsById = new Map(oldCells.map((cell) => [Number(cell.dataset.id), cell]));
  row.dataset.id = String(rowNumber);
  setText(numberCell, rowNumber === page.nextRowNumber ? "+" : String(rowNumber));
  const cells = page.columns.map(({ id, name, kind }) => {
    const cell =
      cellsById.get(id) ??
      createElement("td", { "data-id": id }, createElement("input", INPUT_ATTRIBUTES));
    const input = requireValue(cell.querySelector("input"));
    input.classList.toggle("kv-number", kind === "number");
    input.ariaLabel = translate("Row {number}, {name}", { number: rowNumber, name });
    const text = page.getText(rowNumber, id);
    if (!isDirty(input) && input.defaultValue !== text) resetInput(input, text);
    return cell;
  });
  syncChildren(row, [numberCell, ...cells]);
}

/**
 * Like `replaceChildren`, but never detach a remaining child that has the focus.
 * @param {Element} parent @param {Element[]} children
 */
function syncChildren(parent, children) {
  const remaining = new Set(children);
  for (const child of [...parent.children]) if (!remaining.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const child of children) {
    if (child === next || child.contains(document.activeElement)) next = child.nextElementSibling;
    else parent.insertBefore(child, next);
  }
}

/**
 * Return whether `input` has uncommitted text. An input strips line breaks from its `value`.
 * @param {HTMLInputElement} input
 */
export function isDirty(input) {
  return input.value !== input.defaultValue.replace(/[\r\n]/g, "");
}

/** @param {HTMLInputElement} input @param {string} text Defaults to the committed text. */
export function resetInput(input, text = input.defaultValue) {
  input.value = input.defaultValue = text;
  if (input === document.activeElement) input.select();
}
