// A question about the scene: the form for the student's guess, the feedback, and the banner.
// Each text is bound to a scene digest and a k, and is visible only while both are on screen.

import { createChip, createElement } from "../dom.js";
import { translate } from "../i18n.js";
import { isCorrectGuess, parseGuess } from "./number_guess.js";
import { QuestionBanner } from "./question_banner.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { FigureView, MarkerStyle, Question } from "../protocol.js" */

/** @param {string} value @param {MarkerStyle} style */
function createClassChoice(value, style) {
  const input = createElement("input", { type: "radio", name: "guess", value });
  const name = createElement("bdi", {}, style.name);
  return createElement("label", { class: "kv-button" }, input, createChip(style), name);
}

// It has no `inputmode`, as the numeric keyboards of phones lack a minus key.
function createNumberInput() {
  const input = createElement("input", {
    type: "text",
    name: "guess",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    enterkeyhint: "done",
    placeholder: translate("A number"),
    "aria-label": translate("Your prediction, a number"),
  });
  input.addEventListener("input", () => {
    const isValid = !input.value.trim() || parseGuess(input.value).length > 0;
    input.setCustomValidity(isValid ? "" : translate("Type a number, such as 12.5 or -3."));
  });
  return input;
}

/**
 * Return the sentence that grades a guess, with each of `names` in a `bdi` element.
 * @param {boolean} isCorrect @param {number} k @param {Record<string, string>} names
 */
function createFeedback(isCorrect, k, names) {
  const params = { k, guess: "{guess}", prediction: "{prediction}" };
  const text = isCorrect
    ? translate("Right. At k = {k} the answer is {prediction}.", params)
    : translate("You said {guess}. At k = {k} the answer is {prediction}.", params);
  return text
    .split(/[{}]/)
    .map((part, index) => (index % 2 ? createElement("bdi", {}, names[part]) : part));
}

export class QuestionPanel {
  /** @type {Question | null} */
  viewModel = null;
  isAnswerHidden = false;
  #hasRendered = false;
  #renderedChoicesKey = "";
  /** @type {{ digest: string | undefined, k: number } | null} What `feedback` describes. */
  #gradedScene = null;
  choices = createElement("div", {
    class: "kv-choices",
    role: "group",
    "aria-label": translate("Your prediction"),
    "aria-describedby": "kv-question-text",
  });
  form = createElement(
    "form",
    { hidden: true },
    this.choices,
    createElement("button", { class: "kv-button kv-primary" }, translate("Reveal")),
  );
  feedback = createElement("p", { class: "kv-feedback", role: "status" });
  node = createElement("div", { class: "kv-guess" }, this.form, this.feedback);
  #banner;

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    const callbacks = {
      onHide: () => this.#setAnswerHidden(true),
      onNext: () => {
        const key = this.viewModel?.lesson?.nextKey;
        if (key) explorer.dispatchAction({ type: "open_lesson", key });
      },
      onClose: () => {
        explorer.slider.rangeInput.focus({ preventScroll: true });
        explorer.dispatchAction({ type: "set_question", text: "" });
      },
      onRestore: () => this.#restoreScene(),
      onPose: () => {
        this.#moveFocus();
        explorer.slider.commitK();
        explorer.dispatchAction({ type: "set_question", text: this.viewModel?.text ?? "" });
      },
    };
    this.#banner = new QuestionBanner(callbacks, explorer.isStatic);
    this.banner = this.#banner.node;
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#revealAnswer();
    });
  }

  /** @param {Question | null} viewModel @param {FigureView | null} figure */
  showQuestion(viewModel, figure) {
    const isNewQuestion = viewModel?.text !== this.viewModel?.text;
    if (isNewQuestion) this.#resetGuess();
    this.viewModel = viewModel;
    // The local value takes precedence until the session acknowledges it.
    if (!this.explorer.dispatcher.isPending("set_answer_hidden")) {
      this.isAnswerHidden = Boolean(viewModel?.isHidden);
    }
    this.#renderPanel(figure);
    // Neither loading the page nor an Undo in the editor takes the focus.
    const isEditing = document.activeElement?.closest(".kv-editor");
    if (isNewQuestion && viewModel?.lesson && this.#hasRendered && !isEditing) this.#moveFocus();
    this.#hasRendered = true;
  }

  /** Show only the texts that are true of the scene on screen. Called at each step of k. */
  renderStatus() {
    const basis = this.viewModel?.basis;
    const graded = this.#gradedScene;
    const isChanged = basis && !this.#isOnScreen(basis.posedDigest, basis.posedK);
    this.#banner.setSceneChanged(Boolean(isChanged));
    const isFeedbackOutdated = graded && !this.#isOnScreen(graded.digest, graded.k);
    this.feedback.classList.toggle("kv-invisible", Boolean(isFeedbackOutdated));
  }

  /** @param {string | undefined} digest @param {number} k */
  #isOnScreen(digest, k) {
    const { slider, isQueryPending, star, drawingPad } = this.explorer;
    if (isQueryPending || star.isDragging || drawingPad.isCleared) return false;
    return digest === this.viewModel?.basis?.currentDigest && k === slider.k;
  }

  #resetGuess() {
    this.form.reset();
    this.choices.querySelector("input")?.setCustomValidity("");
    this.#clearFeedback();
  }

  #clearFeedback() {
    this.#gradedScene = null;
    this.feedback.replaceChildren();
  }

  #revealAnswer() {
    const { step, slider } = this.explorer;
    const { prediction, predictedValue } = step;
    const guess = String(new FormData(this.form).get("guess") ?? "").trim();
    const isCorrect =
      predictedValue === null
        ? guess === prediction
        : isCorrectGuess(guess, predictedValue, prediction);
    this.#resetGuess();
    if (guess) {
      this.#gradedScene = { digest: this.viewModel?.basis?.currentDigest, k: slider.k };
      this.feedback.append(...createFeedback(isCorrect, slider.k, { guess, prediction }));
    }
    this.feedback.classList.toggle("kv-correct", isCorrect);
    this.#setAnswerHidden(false);
  }

  #restoreScene() {
    const { explorer } = this;
    const basis = this.viewModel?.basis;
    this.#moveFocus();
    if (basis && basis.posedDigest === basis.currentDigest && !explorer.isQueryPending) {
      explorer.slider.stopPlayback();
      explorer.slider.selectK(basis.posedK);
    } else {
      explorer.dispatchAction({ type: "restore_question_scene" });
    }
  }

  /** @param {boolean} isHidden */
  #setAnswerHidden(isHidden) {
    const { explorer } = this;
    this.isAnswerHidden = isHidden;
    explorer.dispatchAction({ type: "set_answer_hidden", isHidden });
    this.#renderPanel(explorer.figure);
    if (explorer.answer) explorer.syncAnswerVisibility();
    this.#moveFocus();
  }

  /** Focus the guess if one is expected, and otherwise the banner's text, which precedes Next. */
  #moveFocus() {
    if (!document.hasFocus()) return; // a frame must not take the keyboard from its slides
    const input = this.form.hidden ? null : this.choices.querySelector("input");
    // An on-screen keyboard would cover the plot.
    const opensKeyboard = input?.type === "text" && matchMedia("(pointer: coarse)").matches;
    (input && !opensKeyboard ? input : this.#banner.textBox).focus({ preventScroll: true });
    // If the screen is too short for both, the text matters more than the focused guess.
    this.banner.scrollIntoView({ block: "nearest" });
  }

  /** @param {FigureView | null} figure */
  #renderPanel(figure) {
    if (this.isAnswerHidden) this.#clearFeedback();
    this.form.hidden = !this.isAnswerHidden || !figure;
    if (figure && this.isAnswerHidden) this.#renderChoices(figure);
    // The banner replaces the heading.
    this.explorer.headline.node.hidden = Boolean(this.viewModel);
    this.#banner.renderQuestion(this.viewModel, this.isAnswerHidden);
    this.renderStatus();
  }

  /** @param {FigureView} figure */
  #renderChoices({ classes, styles }) {
    const key = JSON.stringify(styles);
    if (key === this.#renderedChoicesKey) return;
    this.#renderedChoicesKey = key;
    const inputs = classes.length
      ? classes.map((name, index) => createClassChoice(name, styles[index]))
      : [createNumberInput()];
    this.choices.replaceChildren(...inputs);
  }
}
