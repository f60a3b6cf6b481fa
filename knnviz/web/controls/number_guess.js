// Parsing and grading of a typed numeric prediction. The offline page has no session to do this.

/** @typedef {{ value: number, resolution: number }} Reading `resolution` is the last digit's unit. */

// A whole number is too coarse to count if rounding changed the answer by more than this fraction.
const MAX_WHOLE_NUMBER_ERROR = 0.05;
const RELATIVE_TOLERANCE = 1e-12;
const NOTATIONS = [
  ["\\.", ","],
  [",", "\\."],
].map(([decimalMark, groupMark]) => {
  const groups = `[1-9]\\d{0,2}(?:(?:${groupMark}\\d{2,3})*${groupMark}\\d{3}|(?:[ '’]\\d{3})+)`;
  return new RegExp(`^([+-]?) ?(\\d*|${groups})(?:${decimalMark}(\\d*))?(?:e([+-]?\\d+))?$`, "i");
});

/**
 * Return the readings of `text` with a decimal point and with a decimal comma. `1,093` has two.
 * @param {string} text @returns {Reading[]} Empty if `text` is not a number.
 */
export function parseGuess(text) {
  const normalized = text
    .normalize("NFKC")
    .replace(/[−–]/g, "-")
    .replace(/[\p{Sc}\p{Cf}]/gu, "")
    .trim();
  return NOTATIONS.flatMap((notation) => {
    const [, sign, whole = "", fraction = "", exponent = "0"] = notation.exec(normalized) ?? [];
    if (!whole && !fraction) return [];
    const value = Number(`${sign}${whole.replace(/\D/g, "")}.${fraction}e${exponent}`);
    const resolution = 10 ** (Number(exponent) - fraction.length);
    return Number.isFinite(value) ? [{ value, resolution }] : [];
  });
}

/**
 * Return whether `text` is `exactValue` rounded to the digits typed, or is the displayed answer.
 * Trailing zeros are digits, so `1000` does not match 1093.
 * @param {string} text @param {number} exactValue
 * @param {string} displayedText `exactValue` as the verdict rounds it, with a decimal point.
 */
export function isCorrectGuess(text, exactValue, displayedText) {
  const [displayed] = parseGuess(displayedText);
  const magnitude = Math.abs(exactValue);
  return parseGuess(text).some(({ value, resolution }) => {
    const error = Math.abs(value - exactValue) - RELATIVE_TOLERANCE * magnitude;
    const isPrecise =
      (resolution < 1 && value !== 0) || error <= MAX_WHOLE_NUMBER_ERROR * magnitude;
    const isAsDisplayed = value === displayed?.value && resolution === displayed.resolution;
    return isAsDisplayed || (error <= resolution / 2 && isPrecise);
  });
}
