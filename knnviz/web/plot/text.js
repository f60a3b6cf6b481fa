// Measuring and shortening of the text that is drawn in SVG, which neither wraps nor clips it.

import { createElement, requireValue } from "../dom.js";

const measuringContext = requireValue(createElement("canvas").getContext("2d"));
const segmenter = new Intl.Segmenter();
const WIDE_CHARACTER = /[\p{sc=Han}\p{sc=Hangul}\p{sc=Hiragana}\p{sc=Katakana}\uff01-\uff60]/gu;

/** Return the length of `text`, counting a full-width character as 2. @param {string} text */
export function getDisplayLength(text) {
  return text.replace(WIDE_CHARACTER, "  ").length;
}

/** Return the width in pixels. @param {string} text @param {string} font A CSS `font` value. */
export function measureText(text, font) {
  measuringContext.font = font;
  return measuringContext.measureText(text).width;
}

/**
 * Replace the middle of a long text with an ellipsis, as similar names often differ at the end.
 * @param {string} text @param {number} maxLength In graphemes.
 */
export function truncateText(text, maxLength) {
  if (text.length <= maxLength) return text;
  const graphemes = Array.from(segmenter.segment(text), ({ segment }) => segment);
  if (graphemes.length <= maxLength) return text;
  const endLength = Math.floor(maxLength / 3);
  const start = graphemes.slice(0, maxLength - endLength - 1);
  return [...start, "…", ...graphemes.slice(-endLength)].join("");
}

/**
 * Shorten each name. Names that would become equal start at the word in which they differ.
 * @param {string[]} names @param {number} maxLength
 */
export function truncateNames(names, maxLength) {
  const texts = names.map((name) => truncateText(name, maxLength));
  return names.map((name, index) => {
    const similarNames = names.filter((_, other) => texts[other] === texts[index]);
    const words = name.match(/[^\s_-]*[\s_-]*/g) ?? [];
    const wordIndex = words.findIndex((_, lastIndex) => {
      const prefix = words.slice(0, lastIndex + 1).join("");
      return similarNames.some((other) => !other.startsWith(prefix));
    });
    if (wordIndex <= 0) return texts[index];
    return truncateText(`…${words.slice(wordIndex).join("")}`, maxLength);
  });
}
