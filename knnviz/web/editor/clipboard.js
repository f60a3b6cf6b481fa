// The plain text that spreadsheets put on the clipboard. `scene/clipboard.py` parses a paste; this
// copy of its grammar only lets the editor draw the cells before the server has replied.

const QUOTED_CELL = /"([^"]*(?:""[^"]*)*)"(?=[\t\n]|$)/y;
const UNQUOTED_CELL = /[^\t\n]*/y;

/**
 * Split `text` into rows at line ends, and rows into cells at tabs.
 * @param {string} text
 */
export function splitCells(text) {
  const normalized = text.replace(/\r\n?/g, "\n").replace(/\n$/, "");
  const literalRows = normalized.split("\n").map((line) => line.split("\t"));
  if (!normalized.includes('"')) return literalRows;
  const rows = splitQuotedCells(normalized);
  const hasMergedRows = rows.flat().some((cell) => cell.includes("\t") && cell.includes("\n"));
  const isRectangular = literalRows.every((row) => row.length === literalRows[0].length);
  return hasMergedRows && isRectangular ? literalRows : rows;
}

/**
 * The inverse of `splitCells`. Each row ends in a line end, so that a last empty cell is preserved.
 * @param {string[][]} rows
 */
export function joinCells(rows) {
  return rows.map((row) => `${row.map(quoteCell).join("\t")}\n`).join("");
}

/** @param {string} text */
function quoteCell(text) {
  return /^"|[\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {string} text */
function splitQuotedCells(text) {
  /** @type {string[][]} */
  const rows = [[]];
  for (let offset = 0; offset <= text.length; offset++) {
    QUOTED_CELL.lastIndex = UNQUOTED_CELL.lastIndex = offset;
    const content = QUOTED_CELL.exec(text)?.[1] ?? "";
    const isQuoted = content.trim() !== "" && /[\t\n"]/.test(content);
    const cell = isQuoted ? content.replaceAll('""', '"') : (UNQUOTED_CELL.exec(text)?.[0] ?? "");
    rows[rows.length - 1].push(cell);
    offset = (isQuoted ? QUOTED_CELL : UNQUOTED_CELL).lastIndex;
    if (text[offset] === "\n") rows.push([]);
  }
  return rows;
}
