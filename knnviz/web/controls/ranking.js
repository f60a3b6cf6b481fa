// The table of the nearest rows, with a separator after the last voter.

import { createChip, createElement, createTable, setText } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { AnswerView, MarkerStyle, RankingView, StepView } from "../protocol.js" */

const ROW_HEIGHT = 23; // must match styles/verdict_panel.css
const MAX_VISIBLE_ROWS = 9; // likewise
const COLUMN_TITLES = [
  "#",
  translate("nearest rows"),
  translate("distance"),
  translate("label"),
  translate("vote"),
];
const VOTE_COLUMN_INDEX = COLUMN_TITLES.length - 1;

/** @param {Element | null} icon @param {string} name */
function createNameCell(icon, name) {
  return createElement("td", { title: name }, icon, createElement("bdi", {}, name));
}

/**
 * Create a table row whose vote cell is empty, as the vote depends on k.
 * @param {RankingView} ranking @param {number} index @param {MarkerStyle[]} styles
 */
function createRow({ names, distances, labels, styleIndices, images }, index, styles) {
  const thumbnail =
    images && createElement("img", { class: "kv-thumbnail", src: images[index], alt: "" });
  return createElement(
    "tr",
    {},
    createElement("td", {}, String(index + 1)),
    createNameCell(thumbnail, names[index]),
    createElement("td", {}, distances[index]),
    createNameCell(createChip(styles[styleIndices[index]]), labels[index]),
    createElement("td"),
  );
}

/** @param {StepView} step @param {number} index @param {string} weight */
export function formatVote(step, index, weight) {
  if (index < step.fullVoteRows) return weight;
  if (index >= step.votingRows) return "";
  return weight === "1" ? step.tieShareText : `${step.tieShareText} × ${weight}`;
}

/**
 * Return the text of the line below the last voting row.
 * @param {StepView} step @param {number} k @param {number} unlistedCount
 */
export function formatSeparator({ radiusText: radius }, k, unlistedCount) {
  return unlistedCount > 0
    ? translate("{count:,} more vote · k = {k} · radius {radius}", {
        count: unlistedCount,
        k,
        radius,
      })
    : translate("k = {k} · radius {radius}", { k, radius });
}

/**
 * Scroll by whole rows, to show the header, the separator and as many voters as fit.
 * @param {HTMLElement} scroller @param {number} separatorIndex @param {number} rowHeight In pixels.
 */
export function scrollToSeparator(scroller, separatorIndex, rowHeight) {
  const visibleRowCount = Math.floor(scroller.clientHeight / rowHeight);
  scroller.scrollTop = (separatorIndex + 2 - visibleRowCount) * rowHeight;
}

export class Ranking {
  body = createElement("tbody");
  separator = createElement(
    "tr",
    { class: "kv-separator" },
    createElement("td", { colspan: COLUMN_TITLES.length }),
  );
  /** @type {HTMLTableRowElement[]} */
  rows = [];
  /** @type {RankingView | null} */
  viewModel = null;

  /**
   * @param {(neighbourIndex: number | null) => void} onHover Receives the index in
   *   `AnswerView.neighbours` of the hovered or tapped row, or null if there is none.
   */
  constructor(onHover) {
    this.node = createElement(
      "div",
      {
        class: "kv-ranking",
        tabindex: 0,
        role: "group",
        "aria-label": translate("The nearest rows"),
      },
      createTable(COLUMN_TITLES, this.body),
    );
    /** @param {Event} event */
    const reportHover = ({ target }) => {
      const index = this.rows.findIndex((row) => target instanceof Node && row.contains(target));
      onHover(this.viewModel?.neighbourIndices[index] ?? null);
    };
    this.node.addEventListener("pointerover", reportHover);
    this.node.addEventListener("click", reportHover);
    this.node.addEventListener("pointerleave", (event) => {
      if (event.pointerType === "mouse") onHover(null);
    });
  }

  /**
   * @param {AnswerView} answer @param {StepView} step
   * @param {number} k @param {MarkerStyle[]} styles
   * @param {boolean} isDragging Omits the rows below the visible ones, as their layout is slow.
   */
  showVote({ ranking }, step, k, styles, isDragging) {
    if (ranking !== this.viewModel) this.clearRows();
    this.viewModel = ranking;
    const maxRowCount = isDragging ? step.votingRows + MAX_VISIBLE_ROWS : Infinity;
    while (this.rows.length < Math.min(ranking.names.length, maxRowCount)) {
      this.rows.push(this.body.appendChild(createRow(ranking, this.rows.length, styles)));
    }
    for (const [index, row] of this.rows.entries()) {
      setText(row.cells[VOTE_COLUMN_INDEX], formatVote(step, index, ranking.weights[index]));
      row.classList.toggle("kv-non-voter", index >= step.votingRows);
    }
    const unlistedCount = step.votingRows - this.rows.length;
    setText(this.separator.cells[0], formatSeparator(step, k, unlistedCount));
    this.body.insertBefore(this.separator, this.rows[step.votingRows] ?? null);
    scrollToSeparator(this.node, Math.min(step.votingRows, this.rows.length), ROW_HEIGHT);
  }

  clearRows() {
    this.viewModel = null;
    this.rows = [];
    this.body.replaceChildren();
  }

  /** @param {number | null} neighbourIndex Null removes the highlight. */
  highlightNeighbour(neighbourIndex) {
    for (const [index, row] of this.rows.entries()) {
      row.classList.toggle(
        "kv-highlighted",
        this.viewModel?.neighbourIndices[index] === neighbourIndex,
      );
    }
  }
}
