// The Step by step tab: the prediction in five stages, on the plot, in a list and in code.
// While it is open, `data-stage` on the page makes the stylesheet hide the results of later stages.

import { createElement, setText } from "../dom.js";
import { joinSentences, translate } from "../i18n.js";
import { CodeListing } from "./code_listing.js";
import { PlotLayer } from "./plot_layer.js";
import { createPrimer } from "./primer.js";
import { RowList } from "./row_list.js";
import { STAGE } from "./stages.js";
import { Stepper } from "./stepper.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { WalkthroughView } from "../protocol.js" */

const HIDDEN_ANSWER_TEXT = translate("The steps appear with the answer.");
const NO_STAGE = -1;

export class Walkthrough {
  stepper = new Stepper((stage) => this.#selectStage(stage));
  rowList = new RowList((index) => this.plotLayer.highlightRow(index));
  codeListing = new CodeListing();
  notes = createElement("p", { class: "kv-stage-note" });
  status = createElement("p", { class: "kv-stage-status", role: "status" });
  placeholder = createElement("p");
  content = createElement("div", { class: "kv-stage-content", hidden: true }, [
    this.stepper.node,
    this.status,
    this.rowList.node,
    this.notes,
    this.codeListing.node,
    createPrimer(),
  ]);
  node = createElement(
    "section",
    { class: "kv-walkthrough", "aria-label": translate("Step by step") },
    this.placeholder,
    this.content,
  );
  /** @type {number} */
  #stage = STAGE.measure;
  /** @type {WalkthroughView | null} */
  #view = null;
  #drawnStage = NO_STAGE;
  /** @type {Map<string, unknown[]>} The inputs that each part was last drawn from. */
  #drawnInputs = new Map();

  /** @param {Explorer} explorer */
  constructor(explorer) {
    this.explorer = explorer;
    this.plotLayer = new PlotLayer(explorer.overlay);
  }

  /** @param {WalkthroughView | null} view Null if there is no answer, or none has arrived yet. */
  renderView(view) {
    const { explorer } = this;
    this.#view = view;
    const isOpen = !this.node.closest("[hidden]");
    const isActive = isOpen && Boolean(explorer.answer) && !explorer.isAnswerHidden;
    setText(this.placeholder, explorer.isAnswerHidden ? HIDDEN_ANSWER_TEXT : "");
    if (!isActive) {
      this.#resetStage();
      return;
    }
    this.#hideLaterResults();
    // The explorer calls again after its redraw. Until then, its figure may not match `view`.
    if (view && explorer.scheduler.isUpToDate) this.#drawStage(view);
  }

  /** @param {number} stage */
  #selectStage(stage) {
    this.#stage = stage;
    this.renderView(this.#view);
  }

  get #page() {
    return this.node.closest(".kv-page");
  }

  #resetStage() {
    this.#page?.removeAttribute("data-stage");
    if (this.#drawnStage !== NO_STAGE) this.plotLayer.clearLayer();
    this.content.hidden = true;
    this.explorer.verdictPanel.verdict.removeAttribute("data-caption");
    this.#stage = STAGE.measure;
    this.#drawnStage = NO_STAGE;
    this.#drawnInputs.clear();
  }

  #hideLaterResults() {
    const { figure } = this.explorer.viewModels;
    const { bars, queryPosition } = this.explorer.step;
    const page = this.#page;
    if (page?.getAttribute("data-stage") !== String(this.#stage)) {
      page?.setAttribute("data-stage", String(this.#stage));
    }
    // If only some classes have a bar, they are those with the most votes.
    page?.toggleAttribute("data-has-ranked-bars", bars.length < figure.classes.length);
    page?.toggleAttribute("data-is-star-prediction", Boolean(queryPosition));
  }

  /** @param {WalkthroughView} view */
  #drawStage(view) {
    const { plot, step, slider, verdictPanel, scheduler } = this.explorer;
    const { figure, answer } = this.explorer.viewModels;
    const texts = view.textsByK[slider.k - 1];
    if (!texts) return;
    const [stage, previousStage] = [this.#stage, this.#drawnStage];
    this.#drawnStage = stage;
    this.content.hidden = false;

    if (this.#hasNewInputs("rows", [view, figure])) {
      this.rowList.setRows(view, figure.styles);
      setText(this.notes, joinSentences(view.notes));
    }
    if (this.#hasNewInputs("plot", [view, answer, plot.area, scheduler.drawnTheme, stage])) {
      this.plotLayer.drawStage(view, stage);
    }
    if (this.#hasNewInputs("step", [view, figure, step, stage])) {
      this.stepper.showStage(stage, view.stageTitles);
      this.rowList.showStage(stage, step, slider.k);
      this.codeListing.showStage(view, stage, texts.codeNote);
      verdictPanel.verdict.dataset.caption = texts.captions[stage] ?? "";
    }
    if (stage === previousStage) return;
    setText(this.status, texts.captions[stage] ?? step.verdict);
    this.rowList.animateStage(stage, previousStage);
    this.plotLayer.animateStage(stage, previousStage);
    if (previousStage === NO_STAGE) this.#scrollToPlot();
  }

  /** Record `inputs`, and compare them by identity. @param {string} part @param {unknown[]} inputs */
  #hasNewInputs(part, inputs) {
    const previousInputs = this.#drawnInputs.get(part);
    this.#drawnInputs.set(part, inputs);
    return inputs.some((input, index) => input !== previousInputs?.[index]);
  }

  /** On a small screen, the user has scrolled past the plot to reach the tab. */
  #scrollToPlot() {
    const { verdictPanel, surface } = this.explorer;
    const nodes = [verdictPanel.verdict, surface];
    if (nodes.every((node) => node.getBoundingClientRect().top >= 0)) return;
    verdictPanel.verdict.scrollIntoView({ block: "start" });
    surface.scrollIntoView({ block: "nearest" });
  }
}
