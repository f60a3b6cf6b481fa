// The banner with a question or a lesson. It has one text for the scene that the question was posed
// on and one for any other scene. Both occupy the same box, so switching never moves the slider.

import { createButton, createElement } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { Question } from "../protocol.js" */

/**
 * @typedef {object} BannerCallbacks
 * @property {() => void} onHide
 * @property {() => void} onNext
 * @property {() => void} onClose
 * @property {() => void} onRestore Return to the scene that the question was posed on.
 * @property {() => void} onPose Pose the question on the current scene.
 */

export class QuestionBanner {
  #posedText = createElement("div");
  #changedText = createElement("div");
  #renderedKey = "";
  textBox = createElement(
    "div",
    { id: "kv-question-text", class: "kv-question-text", tabindex: 0 },
    this.#posedText,
    this.#changedText,
  );

  /** @param {BannerCallbacks} callbacks @param {boolean} isStatic */
  constructor({ onHide, onNext, onClose, onRestore, onPose }, isStatic) {
    this.isStatic = isStatic;
    this.hideButton = createButton(translate("Hide the answer"), onHide);
    this.nextButton = createButton(translate("Next"), onNext);
    this.closeButton = createButton(translate("Close"), onClose);
    this.restoreButton = createButton(translate("Restore it"), onRestore, { class: "kv-link" });
    this.poseButton = createButton(translate("Ask about this one"), onPose, { class: "kv-link" });
    const buttons = [this.hideButton, this.nextButton, this.closeButton];
    this.node = createElement(
      "div",
      {
        class: "kv-question-banner",
        role: "region",
        "aria-label": translate("Question"),
        hidden: true,
      },
      this.textBox,
      createElement("div", { class: "kv-actions" }, buttons),
    );
  }

  /** @param {Question | null} question @param {boolean} isAnswerHidden */
  renderQuestion(question, isAnswerHidden) {
    this.node.hidden = !question;
    if (!question) return;
    const { text, lesson, basis } = question;
    this.hideButton.hidden = !text || isAnswerHidden;
    this.nextButton.hidden = this.isStatic || !lesson?.nextKey;
    this.closeButton.hidden = this.isStatic || (!lesson && isAnswerHidden);
    this.poseButton.hidden = this.isStatic || Boolean(lesson) || isAnswerHidden;
    // Without a session, only k can be restored.
    this.restoreButton.hidden = this.isStatic && basis?.posedDigest !== basis?.currentDigest;
    const key = JSON.stringify([text, lesson, isAnswerHidden]);
    if (key === this.#renderedKey) return;
    this.#renderedKey = key;

    /** @param {(string | Node)[]} children */
    const createParagraph = (...children) =>
      createElement(
        "p",
        {},
        lesson && createElement("b", {}, translate("{title}.", { title: lesson.title }), " "),
        children,
      );
    const links = [this.restoreButton, " ", this.poseButton];
    if (lesson && !isAnswerHidden) {
      const exercise = createElement(
        "p",
        {},
        createElement("b", {}, translate("Try it: {exercise}", { exercise: lesson.exercise })),
      );
      const notice = translate("You have changed the lesson's scene.");
      this.#posedText.replaceChildren(createParagraph(lesson.answer), exercise);
      this.#changedText.replaceChildren(
        createParagraph(notice, " ", ...links),
        exercise.cloneNode(true),
      );
    } else {
      const notice = createElement("b", {}, translate("Asked about an earlier scene:"), " ");
      const quotation = createElement("q", { dir: "auto" }, text);
      this.#posedText.replaceChildren(createParagraph(createElement("bdi", {}, text)));
      this.#changedText.replaceChildren(createParagraph(notice, quotation, " ", ...links));
    }
  }

  /** @param {boolean} isSceneChanged Whether the scene differs from the question's. */
  setSceneChanged(isSceneChanged) {
    this.node.classList.toggle("kv-changed", isSceneChanged);
    this.#posedText.classList.toggle("kv-invisible", isSceneChanged);
    this.#changedText.classList.toggle("kv-invisible", !isSceneChanged);
  }
}
