// The panel beside the plot: the verdict, the vote bars, and the notes on the vote.

import { createButton, createChip, createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";
import { getDisplayLength } from "../plot/text.js";

/** @import { Action, AlternativeScaling, MarkerStyle, StepView, VoteBar } from "../protocol.js" */

// The font is sized for at least this many characters.
const MIN_VERDICT_LENGTH = 26;
const MAX_RESERVED_BAR_ROWS = 4;

/** @param {VoteBar} bar @param {MarkerStyle} style */
function createBarCells({ share, text }, style) {
  const fill = createElement("i", {
    style: { width: `${share * 100}%`, background: style.colour },
  });
  const name = createElement("bdi", {}, style.name);
  return [
    createElement("span", { class: "kv-class", title: style.name }, createChip(style), name),
    createElement("span", { class: "kv-bar" }, fill),
    createElement("b", {}, text),
  ];
}

export class VerdictPanel {
  verdict = createElement("div", { class: "kv-verdict", "data-testid": "verdict", role: "status" });
  bars = createElement("div", { class: "kv-bars" });
  notes = createElement("div", { class: "kv-notes" });
  /** @type {MarkerStyle | null} */
  winnerStyle = null;

  /**
   * @param {(action: Action) => void} dispatchAction
   * @param {boolean} isReadOnly
   * @param {HTMLElement} guessForm Inserted under the verdict.
   * @param {HTMLElement[]} trailingElements Inserted under the notes.
   */
  constructor(dispatchAction, isReadOnly, guessForm, trailingElements) {
    this.dispatchAction = dispatchAction;
    this.isReadOnly = isReadOnly;
    const children = [this.verdict, guessForm, this.bars, this.notes, ...trailingElements];
    this.node = createElement("div", { class: "kv kv-verdict-panel" }, children);
  }

  /**
   * Size the font for the longest verdict, so that it does not change with k.
   * @param {StepView[]} steps
   */
  fitVerdictFont(steps) {
    const length = Math.max(
      MIN_VERDICT_LENGTH,
      ...steps.map(({ verdict }) => getDisplayLength(verdict) + 2),
    );
    this.verdict.style.setProperty("--verdict-length", String(length));
  }

  /** @param {boolean} isBusy */
  setBusy(isBusy) {
    this.verdict.setAttribute("aria-busy", String(isBusy));
  }

  /** @param {StepView} step @param {number} k @param {MarkerStyle[]} styles */
  showVote(step, k, styles) {
    const { verdict, meanFormula, alternativeScaling } = step;
    const winnerStyle = styles[step.winnerStyleIndex];
    if (this.verdict.textContent !== verdict || this.winnerStyle !== winnerStyle) {
      // The verdict shortens a long class name.
      const text = createElement("span", { title: winnerStyle.name || verdict }, verdict);
      this.verdict.replaceChildren(createChip(winnerStyle), text);
      this.winnerStyle = winnerStyle;
    }
    const rowCount = meanFormula ? 1 : Math.min(styles.length, MAX_RESERVED_BAR_ROWS);
    this.bars.style.setProperty("--rows", String(rowCount));
    this.bars.replaceChildren(
      ...(meanFormula ? [createElement("p", { class: "kv-mean-formula" }, meanFormula)] : []),
      ...step.bars.flatMap((bar) => createBarCells(bar, styles[bar.styleIndex])),
    );
    this.notes.replaceChildren(
      ...(alternativeScaling ? [this.createScalingNote(alternativeScaling)] : []),
      ...step.notes.map((note) => createElement("p", {}, note)),
    );
    Object.assign(this.verdict.dataset, { k, prediction: step.prediction });
  }

  /** @param {AlternativeScaling} alternativeScaling */
  createScalingNote({ text, scaling }) {
    const label =
      scaling === "none"
        ? translate("Switch to raw units")
        : translate("Switch to min-max scaling");
    const switchScaling = () => this.dispatchAction({ type: "set_scaling", scaling });
    const button =
      !this.isReadOnly && createButton(translate("Switch"), switchScaling, { "aria-label": label });
    return createElement("p", {}, text, " ", button);
  }

  /** @param {number} k */
  hideVote(k) {
    this.clearVote(translate("What do you predict?"));
    this.verdict.dataset.k = String(k);
  }

  showEmptyState() {
    this.clearVote(translate("No answer yet"));
    delete this.verdict.dataset.k;
  }

  /** @param {string} placeholder The text to show instead of the verdict. */
  clearVote(placeholder) {
    setText(this.verdict, placeholder);
    this.winnerStyle = null;
    this.bars.replaceChildren();
    this.notes.replaceChildren();
    delete this.verdict.dataset.prediction;
  }
}
