// The k axis under the slider: a ribbon with the winner at each k, the score curve, and the ticks.

import { createChip, createElement, createSvgElement, setText } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { MarkerStyle, ScoresView, StepView } from "../protocol.js" */

/**
 * @typedef {object} Run Consecutive values of k that have the same winner.
 * @property {number} styleIndex
 * @property {number} firstK
 * @property {number} lastK
 */

const TICK_INTERVALS = [1, 2, 5, 10, 20, 50, 100];
const MAX_TICK_COUNT = 10;

/** @param {StepView[]} steps */
function groupIntoRuns(steps) {
  /** @type {Run[]} */
  const runs = [];
  for (const [index, { winnerStyleIndex }] of steps.entries()) {
    const k = index + 1;
    const lastRun = runs.at(-1);
    if (lastRun?.styleIndex === winnerStyleIndex) lastRun.lastK = k;
    else runs.push({ styleIndex: winnerStyleIndex, firstK: k, lastK: k });
  }
  return runs;
}

export class SliderTrack {
  ribbonTitle = createElement("span", { class: "kv-track-title" });
  ribbon = createElement("div", { class: "kv-ribbon", role: "img" });
  scoreTitle = createElement("span", { class: "kv-track-title", "data-testid": "score" });
  scoreLine = createSvgElement("polyline", {
    fill: "none",
    stroke: "currentColor",
    "stroke-width": 1.5,
    "vector-effect": "non-scaling-stroke",
  });
  scoreSvg = createSvgElement(
    "svg",
    { preserveAspectRatio: "none", "aria-hidden": true },
    this.scoreLine,
  );
  scoreMarker = createElement("i");
  scoreChart = createElement("div", { class: "kv-scores" }, this.scoreSvg, this.scoreMarker);
  ticks = createElement("div", { class: "kv-ticks", "aria-hidden": true });
  /** @type {ScoresView | null} */
  scores = null;
  maxK = 0;

  /**
   * Return the CSS `left` of the centre of the cell for `k`.
   * @param {number} k
   */
  getCellOffset(k) {
    return `${(100 * (k - 0.5)) / this.maxK}%`;
  }

  /** @param {number} maxK */
  setMaxK(maxK) {
    if (maxK === this.maxK) return;
    this.maxK = maxK;
    const interval = TICK_INTERVALS.find((candidate) => maxK / candidate <= MAX_TICK_COUNT) ?? 100;
    const ticks = Array.from({ length: maxK }, (_, index) => index + 1)
      .filter((k) => k === 1 || k % interval === 0)
      .map((k) => createElement("span", { style: { left: this.getCellOffset(k) } }, String(k)));
    this.ticks.replaceChildren(...ticks);
    this.scoreSvg.setAttribute("viewBox", `0 0 ${maxK} 1`);
  }

  /**
   * @param {StepView[]} steps Empty while the answer is hidden.
   * @param {MarkerStyle[]} styles
   */
  showWinners(steps, styles) {
    const runs = groupIntoRuns(steps);
    const isRegression = steps.some(({ meanFormula }) => meanFormula);
    const descriptions = runs.map(({ firstK, lastK }) => {
      const { prediction } = steps[firstK - 1];
      return lastK > firstK && !isRegression
        ? translate("{prediction} at k = {first_k} to {last_k}", {
            prediction,
            first_k: firstK,
            last_k: lastK,
          })
        : translate("{prediction} at k = {k}", { prediction, k: firstK });
    });
    const segments = runs.map(({ styleIndex, firstK, lastK }, index) => {
      const style = { flex: `${lastK - firstK + 1} 1 0`, color: styles[styleIndex].colour };
      const chip = !isRegression && createChip(styles[styleIndex]);
      return createElement("span", { style, title: descriptions[index] }, chip);
    });
    this.ribbon.replaceChildren(...segments);
    this.ribbon.setAttribute(
      "aria-label",
      descriptions.join("; ") || translate("The answers are hidden"),
    );
    const title = isRegression ? translate("mean") : translate("winner");
    setText(this.ribbonTitle, runs.length ? title : "");
  }

  /**
   * @param {ScoresView | null} scores Null if they are hidden, or not yet received for this table.
   * @param {number} k
   */
  showScore(scores, k) {
    if (scores !== this.scores) {
      this.scores = scores;
      const points = scores?.heights.map((height, index) => `${index + 0.5},${1 - height}`) ?? [];
      this.scoreLine.setAttribute("points", points.join(" "));
    }
    const height = scores?.heights[k - 1];
    this.scoreMarker.hidden = height === undefined;
    this.scoreMarker.style.left = this.getCellOffset(k);
    this.scoreMarker.style.bottom = `${100 * (height ?? 0)}%`;
    setText(this.scoreTitle, scores ? `${scores.title} ${scores.texts[k - 1] ?? "–"}` : "");
    const tooltip = scores?.tooltip ?? "";
    this.scoreChart.title = tooltip;
    this.scoreTitle.title = tooltip;
  }
}
