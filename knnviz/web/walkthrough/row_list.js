// The rows with their distances, as a table and as a bar chart. Both are in table order at first,
// then sorted, and then have a separator after the last voter.

import { formatSeparator, formatVote, scrollToSeparator } from "../controls/ranking.js";
import { createChip, createElement, createTable, setText } from "../dom.js";
import { translate } from "../i18n.js";
import { clampValue } from "../plot/geometry.js";
import { animateElement, animateFadeIn, getMeasureDelayMs, STAGE } from "./stages.js";

/** @import { MarkerStyle, StepView, WalkthroughRow, WalkthroughView } from "../protocol.js" */

const ROW_HEIGHT = 22; // must match styles/walkthrough.css
const COLUMN_TITLES = [
  "#",
  translate("row"),
  translate("label"),
  translate("distance"),
  translate("vote"),
];
const [RANK_COLUMN, DISTANCE_COLUMN, VOTE_COLUMN] = [0, 3, 4];
// Rows further down are out of view, so they are not animated.
const MAX_ANIMATED_ROWS = 20;
const SORT_DURATION_MS = 900;

/** @param {WalkthroughRow} row @param {MarkerStyle} style */
function createTableRow({ name, label, distance }, style) {
  return createElement(
    "tr",
    {},
    createElement("td"),
    createElement("td", { title: name }, createElement("bdi", {}, name)),
    createElement("td", { title: label }, createChip(style), createElement("bdi", {}, label)),
    createElement("td", { title: distance }, distance),
    createElement("td"),
  );
}

export class RowList {
  body = createElement("tbody");
  separator = createElement(
    "tr",
    { class: "kv-stage-separator" },
    createElement("td", { colspan: COLUMN_TITLES.length }),
  );
  scroller = createElement(
    "div",
    {
      class: "kv-stage-table",
      tabindex: 0,
      role: "group",
      "aria-label": translate("The distances"),
    },
    createTable(COLUMN_TITLES, this.body),
  );
  chart = createElement("div", { class: "kv-stage-chart", "aria-hidden": true });
  node = createElement("div", { class: "kv-stage-rows" }, this.scroller, this.chart);
  /** @type {{ row: WalkthroughRow, tableRow: HTMLTableRowElement, bar: HTMLElement }[]} */
  #items = []; // nearest first
  #rankedCount = 0;
  /** @type {boolean | null} Null if the items are not yet in the document. */
  #isSorted = null;

  /** @param {(index: number | null) => void} onHover Receives an index into `view.rows`. */
  constructor(onHover) {
    this.scroller.addEventListener("pointerover", ({ target }) => {
      const index = this.#items.findIndex(
        ({ tableRow }) => target instanceof Node && tableRow.contains(target),
      );
      onHover(index < 0 ? null : index);
    });
    this.scroller.addEventListener("pointerleave", () => onHover(null));
  }

  /** @param {WalkthroughView} view @param {MarkerStyle[]} styles */
  setRows({ rows, rankedCount }, styles) {
    this.#items = rows.map((row) => {
      const style = styles[row.styleIndex];
      const barStyle = { width: `${row.relativeDistance * 100}%`, color: style.colour };
      const bar = createElement("i", { style: barStyle });
      return { row, tableRow: createTableRow(row, style), bar };
    });
    this.#rankedCount = rankedCount;
    this.#isSorted = null;
  }

  /** @param {number} stage @param {StepView} step @param {number} k */
  showStage(stage, step, k) {
    const isSorted = stage >= STAGE.sort;
    if (isSorted !== this.#isSorted) this.#setRowOrder(isSorted);
    const hasSeparator = stage >= STAGE.take;
    const separatorIndex = Math.min(step.votingRows, this.#rankedCount);
    for (const [index, { row, tableRow, bar }] of this.#items.entries()) {
      const vote = index < separatorIndex ? formatVote(step, index, row.weight) : "";
      // The stylesheet hides the votes until they are counted, so the columns keep their widths.
      setText(tableRow.cells[VOTE_COLUMN], vote);
      for (const node of [tableRow, bar]) {
        node.classList.toggle("kv-non-voter", hasSeparator && index >= separatorIndex);
      }
    }
    if (!hasSeparator) {
      this.separator.remove();
      return;
    }
    const unlistedCount = step.votingRows - separatorIndex;
    setText(this.separator.cells[0], formatSeparator(step, k, unlistedCount));
    this.body.insertBefore(this.separator, this.#items[separatorIndex]?.tableRow ?? null);
    scrollToSeparator(this.scroller, separatorIndex, ROW_HEIGHT);
  }

  /** Call after `showStage`. @param {number} stage @param {number} previousStage */
  animateStage(stage, previousStage) {
    if (stage <= STAGE.sort) this.scroller.scrollTop = 0;
    if (stage === STAGE.measure && previousStage !== STAGE.sort) this.#animateMeasuring();
    else if (stage === STAGE.measure || previousStage === STAGE.measure) this.#animateSorting();
    else if (stage === STAGE.take && previousStage < stage) animateFadeIn(this.separator, 300);
  }

  /** @param {boolean} isSorted */
  #setRowOrder(isSorted) {
    this.#isSorted = isSorted;
    for (const [index, { tableRow }] of this.#items.entries()) {
      const rank = index < this.#rankedCount ? String(index + 1) : "…";
      setText(tableRow.cells[RANK_COLUMN], isSorted ? rank : "");
    }
    const items = isSorted
      ? this.#items
      : this.#items.toSorted((a, b) => a.row.tableIndex - b.row.tableIndex);
    this.body.replaceChildren(...items.map(({ tableRow }) => tableRow));
    this.chart.replaceChildren(...items.map(({ bar }) => bar));
  }

  #animateMeasuring() {
    for (const { row, tableRow, bar } of this.#items) {
      const delayMs = getMeasureDelayMs(row.tableIndex, this.#items.length);
      animateElement(bar, [{ scale: "0 1" }, { scale: "1 1" }], 400, delayMs);
      if (row.tableIndex < MAX_ANIMATED_ROWS) {
        animateFadeIn(tableRow.cells[DISTANCE_COLUMN], delayMs + 250);
      }
    }
  }

  /** Slide each row and bar from its index in the other order. */
  #animateSorting() {
    /** @param {Element} element @param {string} offset */
    const slideFrom = (element, offset) => {
      const keyframes = [{ transform: `translateY(${offset})` }, { transform: "none" }];
      animateElement(element, keyframes, SORT_DURATION_MS);
    };
    for (const [rank, { row, tableRow, bar }] of this.#items.entries()) {
      const [from, to] = this.#isSorted ? [row.tableIndex, rank] : [rank, row.tableIndex];
      slideFrom(bar, `${(from - to) * 100}%`);
      if (Math.min(from, to) >= MAX_ANIMATED_ROWS) continue;
      // A row that starts far out of view would cross the list too fast to be seen.
      const start = clampValue(from, 0, MAX_ANIMATED_ROWS);
      if (to < MAX_ANIMATED_ROWS * 3) slideFrom(tableRow, `${(start - to) * ROW_HEIGHT}px`);
    }
  }
}
