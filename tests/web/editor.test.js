import assert from "node:assert/strict";
import { test } from "node:test";

import { joinCells, splitCells } from "../../knnviz/web/editor/clipboard.js";
import { matchShortcut } from "../../knnviz/web/editor/history_shortcuts.js";
import { OptimisticPage } from "../../knnviz/web/editor/optimistic_page.js";
import texts from "../scene/clipboard_texts.json" with { type: "json" };

const PAGE = {
  id: "table",
  columns: [
    { id: 0, name: "x", kind: "number", role: "feature", cells: ["9", "1"] },
    { id: 1, name: "class", kind: "category", role: "label", cells: ["b", "a"] },
  ],
  firstColumnIndex: 0,
  columnCount: 2,
  nextColumnId: 2,
  rowNumbers: [2, 1],
  firstIndex: 0,
  pageSize: 100,
  rowCount: 2,
  nextRowNumber: 3,
};

function createPaste(text, rowIndex, columnIndex, source = PAGE) {
  const page = new OptimisticPage(source, []);
  return { ...page.createPasteAction(splitCells(text), rowIndex, columnIndex), tableId: "table" };
}

function listRows(page) {
  return page.rowNumbers.map((row) => [
    row,
    ...page.columns.map(({ id }) => page.getText(row, id)),
  ]);
}

for (const [name, { text, cells }] of Object.entries({
  ...texts.libreoffice,
  ...texts.constructed,
})) {
  test(`clipboard text ${name} is split as in Python, and survives a copy`, () => {
    assert.deepEqual(splitCells(text), cells);
    assert.deepEqual(splitCells(joinCells(cells)), cells);
  });
}

test("any two copied cells paste back unchanged", () => {
  const cells = ["", '"', '""', '"a', 'a"', '"a"', "a\tb", "a\nb", '"a\nb"', "0,2", "a b"];
  for (const first of cells) {
    for (const second of cells) {
      for (const rows of [[[first, second]], [[first], [second]]]) {
        assert.deepEqual(splitCells(joinCells(rows)), rows);
      }
    }
  }
});

test("a pending paste follows the shown rows and reserves the rows and columns that it adds", () => {
  const page = new OptimisticPage(PAGE, [createPaste("c\t5\nd\t6\n", 1, 1)]);
  assert.deepEqual(listRows(page), [
    [2, "9", "b", ""],
    [1, "1", "c", "5"],
    [3, "", "d", "6"],
  ]);
  assert.deepEqual([page.nextRowNumber, page.nextColumnId], [4, 3]);
});

test("a pending paste omits a repeated header", () => {
  const page = new OptimisticPage(PAGE, [createPaste("X\tclass\n5\tc\n", 2, 0)]);
  assert.deepEqual([listRows(page).at(-1), page.nextRowNumber], [[3, "5", "c"], 4]);
});

test("a paste that runs past the following pages reserves only the rows beyond them", () => {
  const source = { ...PAGE, rowCount: 5, nextRowNumber: 6 };
  const page = new OptimisticPage(source, [createPaste("1\n".repeat(7), 0, 0, source)]);
  assert.deepEqual([page.rowNumbers, page.nextRowNumber], [[2, 1], 8]);
});

test("a pending column is inserted before the label", () => {
  const page = new OptimisticPage(PAGE, [{ type: "add_column", columnId: 2, tableId: "table" }]);
  assert.deepEqual(
    page.columns.map(({ name }) => name),
    ["x", "column 2", "class"],
  );
});

test("a pending Undo hides a pending paste without releasing its row numbers", () => {
  const actions = [createPaste("5\n6\n", 1, 0), { type: "undo" }];
  const undone = new OptimisticPage(PAGE, actions);
  assert.deepEqual(listRows(undone), listRows(new OptimisticPage(PAGE, [])));
  assert.equal(undone.nextRowNumber, 4);
  assert.equal(new OptimisticPage(PAGE, [...actions, { type: "redo" }]).getText(3, 0), "6");
});

test("shortcuts follow the letter, or the position on a non-Latin layout", () => {
  for (const [event, expected] of [
    [{ key: "z", code: "KeyY", ctrlKey: true }, "undo"],
    [{ key: "Z", code: "KeyZ", metaKey: true, shiftKey: true }, "redo"],
    [{ key: "y", code: "KeyY", ctrlKey: true }, "redo"],
    [{ key: "я", code: "KeyZ", ctrlKey: true }, "undo"],
    [{ key: "y", code: "KeyY", metaKey: true }, null],
    [{ key: "z", code: "KeyZ", ctrlKey: true, altKey: true }, null],
    [{ key: "z", code: "KeyZ" }, null],
  ]) {
    assert.equal(matchShortcut(event), expected);
  }
});
