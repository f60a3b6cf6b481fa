import assert from "node:assert/strict";
import { test } from "node:test";

import { isCorrectGuess, parseGuess } from "../../knnviz/web/controls/number_guess.js";

/** Each case is the exact value, its displayed text, the correct guesses and the incorrect ones. */
const CASES = [
  [
    3280 / 3,
    "1,093",
    ["1093.33", "1093,33", "1,093.33", "1.093,33", "1 093,3", "1’093.333333", "1093", "€1093"],
    ["1000", "1", "1090", "1100", "1093.0", "1093.34", "109333", "1.09", "-1093.33", "1e3"],
  ],
  [670, "670", ["670", "670,0", "+670.", "6.7e2", "６７０"], ["67", "671", "670.1", "6,70"]],
  [-2.5, "−2.5", ["-2.5", "−2,5", "- 2.50"], ["2.5", "-2", "-3"]],
  [1.4, "1.4", ["1.4"], ["1", "14"]],
  [0.6, "0.6", [".6", "0,60"], ["1", "0"]],
  [1 / 30, "0.03333", ["0.03", "0,033"], ["0", "0.0", "0.04"]],
  [0, "0", ["0", "-0", "0.00"], ["0.1"]],
  [1.005, "1.005", ["1.01", "1.00"], ["1.02"]],
  [92158.651, "92,160", ["92160", "92,159", "92158.65"], ["92000", "92"]],
];

test("a guess is correct if it is the answer rounded to the typed digits", () => {
  for (const [value, displayedText, correctGuesses, incorrectGuesses] of CASES) {
    const guesses = [...correctGuesses, ...incorrectGuesses];
    const accepted = guesses.filter((guess) => isCorrectGuess(guess, value, displayedText));
    assert.deepEqual(accepted, correctGuesses);
  }
});

test("text that is not a number has no reading", () => {
  for (const text of ["", "-", ".", "abc", "0x10", "1,2,3", "1e999", "Infinity", "12 34"]) {
    assert.deepEqual(parseGuess(text), [], text);
  }
});
