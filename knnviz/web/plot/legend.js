// The legend of the classes. It is laid out before the figure, whose top margin then fits it.

import { createMarker, createSvgElement } from "../dom.js";
import { ERROR_RING_STYLE } from "./annotations.js";
import { createHollowMarker } from "./holdout.js";
import { measureText, truncateNames } from "./text.js";

/** @import { FigureView } from "../protocol.js" */
/** @import { Rect } from "./geometry.js" */
/** @import { Theme } from "./theme.js" */

// In pixels.
const SYMBOL_WIDTH = 18;
const ENTRY_GAP = 14;
const LINE_GAP = 5;
const MIN_HEIGHT = 34;
const BOTTOM_PADDING = 10;

const MAX_UNSEEN_CLASSES = 3;

// The first format that fits the width in its `maxLineCount` is used, or else the last.
const FORMATS = [
  { fontSize: 16, maxLength: 28, maxLineCount: 1 },
  { fontSize: 14, maxLength: 28, maxLineCount: 2 },
  { fontSize: 13, maxLength: 18, maxLineCount: 3 },
  { fontSize: 12, maxLength: 11, maxLineCount: Infinity },
];

/**
 * @typedef {object} LegendItem
 * @property {string} name
 * @property {(x: number, y: number, radius: number) => SVGElement} createSymbol
 */

/**
 * Return the classes of the training rows, and those that only test rows have.
 * @param {FigureView} figure @param {Theme} theme @returns {LegendItem[]}
 */
function listClassItems({ styles, legendCount, holdout }, theme) {
  const unseenStyles = holdout?.styles.slice(styles.length).slice(0, MAX_UNSEEN_CLASSES) ?? [];
  return [...styles.slice(0, legendCount), ...unseenStyles].map((style, index) => ({
    name: style.name,
    createSymbol: (x, y, radius) =>
      index < legendCount
        ? createMarker(style, x, y, radius)
        : createHollowMarker(style, x, y, radius, theme),
  }));
}

/** @param {FigureView} figure @param {Theme} theme @returns {LegendItem[]} */
function listHoldoutItems({ holdout }, theme) {
  if (!holdout) return [];
  // Grey, as a ring in the text colour marks a voter.
  const style = { ...holdout.styles[0], colour: "gray" };
  return [
    {
      name: holdout.title,
      createSymbol: (x, y, radius) => createHollowMarker(style, x, y, 0.85 * radius, theme),
    },
    {
      name: holdout.errorTitle,
      createSymbol: (cx, cy, radius) =>
        createSvgElement("circle", { cx, cy, r: 1.25 * radius, ...ERROR_RING_STYLE }),
    },
  ];
}

/**
 * @param {string[]} texts @param {number} maxWidth @param {string} fontFamily
 * @param {number} fontSize
 */
function wrapEntries(texts, maxWidth, fontFamily, fontSize) {
  let [x, line, width] = [0, 0, 0];
  const entries = texts.map((text) => {
    const entryWidth = SYMBOL_WIDTH + measureText(text, `${fontSize}px ${fontFamily}`);
    if (x > 0 && x + entryWidth > maxWidth) [x, line] = [0, line + 1];
    const entry = { text, x, line };
    width = Math.max(width, x + entryWidth);
    x += entryWidth + ENTRY_GAP;
    return entry;
  });
  return { entries, width, fontSize, lineCount: line + 1 };
}

/** @param {FigureView} figure @param {Theme} theme @param {number} maxWidth */
export function computeLegendLayout(figure, theme, maxWidth) {
  const [classItems, holdoutItems] = [
    listClassItems(figure, theme),
    listHoldoutItems(figure, theme),
  ];
  const names = classItems.map(({ name }) => name);
  const layouts = FORMATS.map(({ fontSize, maxLength }) => {
    const texts = [...truncateNames(names, maxLength), ...holdoutItems.map(({ name }) => name)];
    return wrapEntries(texts, maxWidth, theme.fontFamily, fontSize);
  });
  const layout =
    layouts.find(
      ({ lineCount, width }, index) =>
        lineCount <= FORMATS[index].maxLineCount && width <= maxWidth,
    ) ?? layouts[layouts.length - 1];
  const textHeight = layout.lineCount * (layout.fontSize + LINE_GAP);
  const height = Math.max(MIN_HEIGHT, textHeight + BOTTOM_PADDING);
  return { ...layout, items: [...classItems, ...holdoutItems], maxWidth, height };
}

/**
 * Create the legend just above `area`, aligned with its left edge if there is room.
 * @param {Theme} theme @param {ReturnType<typeof computeLegendLayout>} layout @param {Rect} area
 */
export function createLegendEntries(theme, layout, area) {
  const { entries, items, width, maxWidth, fontSize, lineCount } = layout;
  const left = Math.max(2, Math.min(area.x, maxWidth - width));
  return entries.flatMap(({ text, x, line }, index) => {
    const y = area.y - BOTTOM_PADDING - (lineCount - 1 - line) * (fontSize + LINE_GAP);
    const textStyle = { "font-size": fontSize, fill: theme.textColour };
    return [
      items[index].createSymbol(left + x + 7, y - fontSize / 3, fontSize * 0.36),
      createSvgElement("text", { x: left + x + SYMBOL_WIDTH, y, ...textStyle }, text),
    ];
  });
}
