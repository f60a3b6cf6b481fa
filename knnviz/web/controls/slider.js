// The k slider, the text input for k, and the play button.

import {
  createButton,
  createElement,
  createSvgElement,
  debounceCallback,
  updateElement,
} from "../dom.js";
import { translate } from "../i18n.js";
import { SliderTrack } from "./slider_track.js";

/** @import { MarkerStyle, StepView } from "../protocol.js" */

const COMMIT_DELAY_MS = 250;
const MAX_PLAYBACK_DURATION_MS = 15_000;
const MAX_PLAYBACK_INTERVAL_MS = 900;
const PLAY_ICON_PATH = "M2,1L9,5L2,9Z";
const PAUSE_ICON_PATH = "M2,1H4.2V9H2ZM5.8,1H8V9H5.8Z";

export class Slider {
  track = new SliderTrack();
  rangeInput = createElement("input", {
    type: "range",
    min: 1,
    max: 1,
    step: 1,
    "aria-label": "k",
  });
  textInput = createElement("input", {
    type: "text",
    inputmode: "numeric",
    "aria-label": translate("Number of neighbours"),
  });
  hasUncommittedK = false; // the user has changed k since the last `onCommit`
  isPointerDown = false;
  /** @type {number | undefined} Set during playback. */
  playbackTimer;
  /** @type {string | undefined} */
  renderedIconPath;
  scheduleCommit = debounceCallback(() => {
    if (!this.isPointerDown && !this.playbackTimer) this.commitK();
  }, COMMIT_DELAY_MS);

  /**
   * @param {object} callbacks
   * @param {() => void} callbacks.onInput Called whenever the user or the playback changes k.
   * @param {(k: number) => void} callbacks.onCommit Called once the slider is idle.
   */
  constructor({ onInput, onCommit }) {
    this.onInput = onInput;
    this.onCommit = onCommit;
    const { rangeInput, textInput, track } = this;
    updateElement(rangeInput, {
      oninput: () => this.selectK(this.k),
      onkeydown: () => this.playbackTimer && this.stopPlayback(),
      onpointerdown: () => this.setPointerDown(true),
      onpointerup: () => this.setPointerDown(false),
      onpointercancel: () => this.setPointerDown(false),
      onblur: () => this.setPointerDown(false),
    });
    updateElement(textInput, {
      onfocus: () => textInput.select(),
      onchange: () => {
        this.stopPlayback();
        this.selectK(Number.parseInt(textInput.value, 10) || this.k);
      },
    });
    for (const element of [track.ribbon, track.scoreChart]) {
      element.addEventListener("click", (event) => this.handleTrackClick(event));
    }
    this.playButton = createButton("", () => this.togglePlayback(), { class: "kv-button kv-play" });
    const prefix = createElement("span", { "aria-hidden": true }, "k =");
    this.node = createElement(
      "div",
      { class: "kv-slider" },
      createElement("label", { class: "kv-k" }, prefix, textInput),
      createElement("div", { class: "kv-track" }, rangeInput),
      this.playButton,
      [track.ribbonTitle, track.ribbon, track.scoreTitle, track.scoreChart, track.ticks],
    );
    this.renderPlayButton();
  }

  get k() {
    return Number(this.rangeInput.value);
  }

  get maxK() {
    return Number(this.rangeInput.max);
  }

  /**
   * Show `k`, clamped to the slider's range, without calling the callbacks.
   * @param {number} k
   */
  setK(k) {
    const { rangeInput, textInput } = this;
    rangeInput.value = String(k);
    // An answer with an unchanged k must not overwrite what the user is typing.
    if (textInput.defaultValue !== rangeInput.value || textInput !== document.activeElement) {
      textInput.defaultValue = rangeInput.value;
      textInput.value = rangeInput.value;
    }
  }

  /** @param {StepView[]} steps @param {MarkerStyle[]} styles @param {boolean} isAnswerHidden */
  setSteps(steps, styles, isAnswerHidden) {
    this.track.setMaxK(steps.length);
    this.track.showWinners(isAnswerHidden ? [] : steps, styles);
    this.rangeInput.max = String(steps.length);
    this.node.style.setProperty("--steps", String(steps.length));
    this.setK(this.k); // the new maximum may have clamped k
  }

  /**
   * Set `k` as user input.
   * @param {number} k
   */
  selectK(k) {
    this.setK(k);
    this.textInput.value = this.rangeInput.value;
    this.hasUncommittedK = true;
    this.onInput();
    this.scheduleCommit();
  }

  /** If k is uncommitted, stop the playback and call `onCommit` immediately. */
  commitK() {
    if (!this.hasUncommittedK) return;
    this.cancelInteraction();
    this.onCommit(this.k);
  }

  /** Stop the playback and drop the pending commit, as when a new scene has its own k. */
  cancelInteraction() {
    this.hasUncommittedK = false;
    this.stopPlayback();
  }

  /** @param {boolean} isPointerDown */
  setPointerDown(isPointerDown) {
    this.isPointerDown = isPointerDown;
    this.stopPlayback();
  }

  /** @param {MouseEvent} event */
  handleTrackClick(event) {
    const { left, width } = this.track.ribbon.getBoundingClientRect();
    this.stopPlayback();
    this.selectK(Math.ceil(((event.clientX - left) / width) * this.maxK));
  }

  togglePlayback() {
    if (this.playbackTimer) this.stopPlayback();
    else this.startPlayback();
  }

  startPlayback() {
    const intervalMs = Math.min(MAX_PLAYBACK_INTERVAL_MS, MAX_PLAYBACK_DURATION_MS / this.maxK);
    this.playbackTimer = setInterval(() => {
      if (this.k < this.maxK) this.selectK(this.k + 1);
      else this.stopPlayback();
    }, intervalMs);
    this.renderPlayButton();
    this.selectK(this.k < this.maxK ? this.k + 1 : 1);
  }

  stopPlayback() {
    clearInterval(this.playbackTimer);
    this.playbackTimer = undefined;
    this.renderPlayButton();
    if (this.hasUncommittedK) this.scheduleCommit();
  }

  renderPlayButton() {
    const [d, label] = this.playbackTimer
      ? [PAUSE_ICON_PATH, translate("Pause")]
      : [PLAY_ICON_PATH, translate("Play: sweep k")];
    // Replacing the icon between pointerdown and pointerup would suppress the click event.
    if (d === this.renderedIconPath) return;
    this.renderedIconPath = d;
    const path = createSvgElement("path", { d, fill: "currentColor" });
    const icon = createSvgElement("svg", { viewBox: "0 0 10 10", "aria-hidden": true }, path);
    this.playButton.classList.toggle("kv-auto-hide", !this.playbackTimer);
    updateElement(this.playButton, { "aria-label": label, title: label }).replaceChildren(icon);
  }
}
