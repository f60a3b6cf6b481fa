import assert from "node:assert/strict";
import { test } from "node:test";
import { wrapText } from "../../knnviz/web/plot/line_wrapping.js";

/** @param {string} line */
const countCharacters = (line) => line.replace(/[\u2068\u2069]/g, "").length;

test("lines break at spaces, and inside a word only if it is wider than a line", () => {
  assert.deepEqual(wrapText("one two 3.125", 8, countCharacters), ["one two", "3.125"]);
  assert.deepEqual(wrapText("abcdefg", 3, countCharacters), ["abc", "def", "g"]);
  assert.deepEqual(wrapText("", 3, countCharacters), []);
});

test("Chinese breaks between characters, but not before punctuation or inside a number", () => {
  const lines = wrapText("查询点的值，等于12.5。", 5, countCharacters);
  assert.deepEqual(lines, ["查询点的", "值，等于", "12.5。"]);
});

test("a bidi isolate that spans a line break is reopened", () => {
  const lines = wrapText("a \u2068אב גד\u2069 b", 4, countCharacters);
  assert.deepEqual(lines, ["a \u2068אב\u2069", "\u2068גד\u2069 b"]);
});
