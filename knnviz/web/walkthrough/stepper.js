// Back, a button for each stage, and Next. No button is ever disabled or replaced while it could
// have the focus.

import { createButton, createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";
import { STAGE } from "./stages.js";

export class Stepper {
  stage = 0;

  /** @param {(stage: number) => void} onSelect */
  constructor(onSelect) {
    this.onSelect = onSelect;
    this.backButton = createButton(translate("Back"), () => this.#selectStage(this.stage - 1));
    this.nextButton = createButton(
      translate("Next"),
      () => this.#selectStage(this.stage === STAGE.choose ? STAGE.measure : this.stage + 1),
      { class: "kv-button kv-stage-next" },
    );
    // These are not tab stops, as Back, Next and the arrow keys reach every stage.
    this.stageButtons = Object.values(STAGE).map((stage) =>
      createButton("", () => this.#selectStage(stage), { class: "kv-stage", tabindex: -1 }),
    );
    this.node = createElement(
      "div",
      { class: "kv-stepper", role: "group", "aria-label": translate("Steps") },
      [this.backButton, ...this.stageButtons, this.nextButton],
    );
    this.node.addEventListener("keydown", (event) => this.#handleKeyDown(event));
  }

  /** @param {number} stage @param {string[]} titles */
  showStage(stage, titles) {
    this.stage = stage;
    for (const [index, button] of this.stageButtons.entries()) {
      setText(button, titles[index]);
      button.ariaCurrent = index === stage ? "step" : null;
      button.classList.toggle("kv-stage-reached", index <= stage);
    }
    this.backButton.ariaDisabled = String(stage === STAGE.measure);
    setText(this.nextButton, stage === STAGE.choose ? translate("Again") : translate("Next"));
  }

  /** @param {number} stage Ignored if it is out of range. */
  #selectStage(stage) {
    if (stage >= STAGE.measure && stage <= STAGE.choose) this.onSelect(stage);
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    const stage = {
      ArrowLeft: this.stage - 1,
      ArrowRight: this.stage + 1,
      Home: STAGE.measure,
      End: STAGE.choose,
    }[event.key];
    if (stage === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    this.#selectStage(stage);
    if (this.stageButtons.some((button) => button === event.target)) {
      this.stageButtons[this.stage].focus();
    }
  }
}
