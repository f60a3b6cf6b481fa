// The tooltip with the name, values and distance of the rows under the pointer.

import { createChip, createElement, requireValue } from "../dom.js";
import { translate } from "../i18n.js";
import { clampValue } from "./geometry.js";
import { truncateText } from "./text.js";

/** @import { MarkerStyle, Point } from "../protocol.js" */
/** @import { Hit } from "./hover.js" */

const MAX_ENTRIES = 3;
const MAX_NAME_LENGTH = 48;
const OFFSET_X = 14;
const OFFSET_Y = 18;

/** Isolate `text`, so that a right-to-left name cannot reorder the line. @param {string} text */
function createName(text) {
  return createElement("bdi", {}, truncateText(text, MAX_NAME_LENGTH));
}

/** @param {Hit} hit @param {MarkerStyle[]} styles @param {number} index @param {string | null} note */
function createEntry({ markers, distances }, styles, index, note) {
  const style = styles[markers.styleIndices[index]];
  const duplicateCount = markers.rowCounts[index] - 1;
  const suffix = duplicateCount
    ? [" ", translate("and {count:,} more like it", { count: duplicateCount })]
    : [];
  const cells = markers.tooltipColumns?.flatMap(({ name, values }, column) => [
    column > 0 && ", ",
    createName(name),
    " ",
    createName(values[index]),
  ]);
  return createElement(
    "div",
    {},
    createElement("b", {}, createName(markers.names?.[index] ?? ""), suffix),
    style.name && createElement("div", {}, createChip(style), createName(style.name)),
    createElement("div", {}, cells),
    distances &&
      createElement("div", {}, translate("distance {distance}", { distance: distances[index] })),
    note && createElement("div", {}, note),
  );
}

export class Tooltip {
  node = createElement("div", { class: "kv-tooltip", hidden: true });

  /**
   * @param {Hit} hit @param {MarkerStyle[]} styles @param {Point} markerPixels
   * @param {Point} starPixels The tooltip opens away from this point, so as not to cover it.
   * @param {(index: number) => string | null} getNote Returns the last line of a marker's entry.
   */
  showTooltip(hit, styles, [x, y], [starX, starY], getNote) {
    const { node } = this;
    const { markers, indices } = hit;
    const entries = indices
      .slice(0, MAX_ENTRIES)
      .map((index) => createEntry(hit, styles, index, getNote(index)));
    const omittedRowCount = indices
      .slice(MAX_ENTRIES)
      .reduce((sum, index) => sum + markers.rowCounts[index], 0);
    node.replaceChildren(...entries);
    if (omittedRowCount)
      node.append(translate("and {count} more here", { count: omittedRowCount }));
    node.hidden = false;

    const { offsetWidth: width, offsetHeight: height } = node;
    const { clientWidth: plotWidth, clientHeight: plotHeight } = requireValue(node.parentElement);
    const left = x >= starX ? x + OFFSET_X : x - OFFSET_X - width;
    const [topIfAbove, topIfBelow] = [y - OFFSET_Y - height, y + OFFSET_Y];
    const isAbove = (y < starY && topIfAbove > 0) || topIfBelow + height > plotHeight;
    node.style.left = `${clampValue(left, 0, plotWidth - width)}px`;
    node.style.top = `${clampValue(isAbove ? topIfAbove : topIfBelow, 0, plotHeight - height)}px`;
  }

  hideTooltip() {
    this.node.hidden = true;
  }
}
