// The rectangle of selected cells in the editor.

/** @import { Grid, Position } from "./grid.js" */

export class CellSelection {
  /** @type {{ anchor: Position, head: Position } | null} Opposite corners; only `head` moves. */
  range = null;

  /** @param {Grid} grid @param {() => void} onChange */
  constructor(grid, onChange) {
    this.grid = grid;
    this.onChange = onChange;
  }

  /** Whether the selection started on a row number, and so spans all columns. */
  get hasWholeRows() {
    return this.range?.anchor[1] === -1;
  }

  get hasMultipleCells() {
    return this.rows.flat().length > 1;
  }

  /** @returns {Position[][]} The selected positions, row by row. */
  get rows() {
    const { page, rowCount } = this.grid;
    if (!this.range || !page) return [];
    const { anchor, head } = this.range;
    const columnIndices = this.hasWholeRows
      ? [...page.columns.keys()]
      : listIndicesBetween(anchor[1], Math.max(head[1], 0));
    return listIndicesBetween(anchor[0], head[0])
      .filter((rowIndex) => rowIndex < rowCount)
      .map((rowIndex) => columnIndices.map((columnIndex) => [rowIndex, columnIndex]));
  }

  /** @param {Position} position */
  selectCell(position) {
    this.#setRange({ anchor: position, head: position });
  }

  /** @param {Position | null} head */
  extendRange(head) {
    if (head && this.range) this.#setRange({ anchor: this.range.anchor, head });
  }

  clearRange() {
    this.#setRange(null);
  }

  /** @param {CellSelection["range"]} range */
  #setRange(range) {
    this.range = range;
    for (const input of this.grid.node.querySelectorAll(".kv-selected")) {
      input.classList.remove("kv-selected");
    }
    if (this.hasMultipleCells) {
      for (const position of this.rows.flat()) {
        this.grid.findInput(position)?.classList.add("kv-selected");
      }
    }
    this.onChange();
  }
}

/**
 * Return the integers between two inclusive bounds, in ascending order.
 * @param {number} first @param {number} second
 */
function listIndicesBetween(first, second) {
  const start = Math.min(first, second);
  return Array.from({ length: Math.abs(first - second) + 1 }, (_, offset) => start + offset);
}
