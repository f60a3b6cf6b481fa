// The explorer: draws the view models at the slider's k, and dispatches the user's actions.

import { DrawingPad } from "../controls/drawing_pad.js";
import { QueryForm } from "../controls/query_form.js";
import { QuestionPanel } from "../controls/question.js";
import { Ranking } from "../controls/ranking.js";
import { Slider } from "../controls/slider.js";
import { VerdictPanel } from "../controls/verdict_panel.js";
import { createElement, requireValue, setText } from "../dom.js";
import { translate } from "../i18n.js";
import { createMistakeRings } from "../plot/annotations.js";
import { Background } from "../plot/background.js";
import { HoldoutLayer } from "../plot/holdout.js";
import { Hover } from "../plot/hover.js";
import { Mistakes } from "../plot/mistakes.js";
import { Overlay } from "../plot/overlay.js";
import { Plot } from "../plot/plot.js";
import { PointerController } from "../plot/pointer.js";
import { RedrawScheduler } from "../plot/redraw_scheduler.js";
import { Star } from "../plot/star.js";
import { Toolbar } from "../plot/toolbar.js";
import { Viewport } from "../plot/viewport.js";
import { ViewportReporter } from "../plot/viewport_reporter.js";
import { MOVES_QUERY_ACTIONS } from "../transport/action_kinds.js";
import { HeadlinePanel } from "./headline.js";

/** @import { Action, AnswerView, Box, FigureView, Layers } from "../protocol.js" */
/** @import { Question, ScoresView, StepView } from "../protocol.js" */
/** @import { ActionDispatcher } from "../transport/outbox.js" */

export class Explorer {
  plot = new Plot();
  background = new Background();
  overlay = new Overlay();
  mistakes = new Mistakes();
  holdout = new HoldoutLayer();
  caption = createElement("p", { class: "kv-caption" });
  /** @type {Star} */
  star = new Star(this);
  /** @type {RedrawScheduler} */
  scheduler = new RedrawScheduler(this, () => this.#handleRedraw());
  /** @type {FigureView | null} */
  figure = null;
  /** @type {AnswerView | null} */
  answer = null;
  /** @type {ScoresView | null} */
  scores = null;
  /** @type {StepView | null} */
  drawnStep = null;
  /** @type {number | null} The k of the last session state. */
  #sessionK = null;
  isAnswerHidden = false;
  shouldResetViewport = false; // treat the next figure's viewport key as new, even if it is not
  onStep = () => {}; // called after each `drawStep`
  onAnswerVisibilityChange = () => {};

  /**
   * @param {ActionDispatcher} dispatcher
   * @param {Box | null} fixedBox Set if there is no session to compute layers for another range.
   */
  constructor(dispatcher, fixedBox) {
    this.dispatcher = dispatcher;
    this.fixedBox = fixedBox;
    this.isStatic = Boolean(fixedBox);
    /** @param {Action} action */
    const dispatchAction = (action) => this.dispatchAction(action);
    this.slider = new Slider({
      onInput: () => this.drawStep(),
      onCommit: (k) => dispatchAction({ type: "set_k", k }),
    });
    this.headline = new HeadlinePanel(dispatchAction);
    this.hover = new Hover(this);
    this.question = new QuestionPanel(this);
    this.ranking = new Ranking((index) => this.hover.showNeighbour(index));
    this.drawingPad = new DrawingPad(
      { dispatchAction, isPending: (...types) => dispatcher.isPending(...types) },
      this.isStatic,
      () => this.answer && this.syncAnswerVisibility(),
    );
    this.queryForm = new QueryForm(dispatchAction, this.isStatic, this.drawingPad.node);
    this.verdictPanel = new VerdictPanel(dispatchAction, this.isStatic, this.question.node, [
      this.queryForm.node,
      this.queryForm.note,
      this.ranking.node,
    ]);
    const label = this.isStatic
      ? translate("The plot")
      : translate("The plot. Arrow keys move the star.");
    this.surface = createElement(
      "div",
      {
        class: "kv-plot",
        tabindex: 0,
        role: "application",
        "aria-label": label,
        "data-hint": translate("★ Drag the star"),
        "data-short-hint": translate("★ Drag"),
      },
      [this.background.node, this.plot.node, this.plot.legend, this.holdout.node],
      [this.overlay.node, this.star.handle, this.hover.tooltip.node],
    );
    this.pointerController = new PointerController(this);
    this.viewport = new Viewport(this);
    this.viewportReporter = new ViewportReporter(this);
    this.toolbar = new Toolbar(this);
    const plotFrame = createElement(
      "div",
      { class: "kv-plot-frame" },
      this.surface,
      this.toolbar.node,
    );
    const children = [this.slider.node, plotFrame, this.caption];
    this.node = createElement("div", { class: "kv kv-explorer" }, children);
    new ResizeObserver(() => this.scheduler.requestRedraw()).observe(this.surface);
  }

  /** The figure and its answer. Throws in the empty state. */
  get viewModels() {
    return { figure: requireValue(this.figure), answer: requireValue(this.answer) };
  }

  get step() {
    return this.viewModels.answer.steps[this.slider.k - 1];
  }

  get captionText() {
    const { figure } = this.viewModels;
    const caption = this.plot.isStretched ? figure.stretchedCaption : figure.caption;
    const hasHiddenOutliers =
      figure.inlierBounds && this.plot.requestedBox === this.viewport.inlierBox;
    return hasHiddenOutliers
      ? translate("{caption} Some outlying rows are beyond the axes.", { caption })
      : caption;
  }

  get shouldHideAnswer() {
    return this.question.isAnswerHidden || this.drawingPad.isCleared;
  }

  /** The row that is the query, while its label is the hidden answer. */
  get hiddenRow() {
    return (this.isAnswerHidden && this.answer?.queryRow) || null;
  }

  get isDrawn() {
    return Boolean(this.answer) && this.plot.isDrawn;
  }

  /** Also true while the answer is hidden, so that an accidental tap cannot alter the question. */
  get isReadOnly() {
    return this.isStatic || this.isAnswerHidden;
  }

  get isQueryPending() {
    return this.dispatcher.isPending(...MOVES_QUERY_ACTIONS);
  }

  /** @param {Action} action */
  dispatchAction(action) {
    this.dispatcher.dispatchAction(action);
    this.verdictPanel.setBusy(this.isQueryPending);
    this.question.renderStatus();
  }

  /**
   * @param {FigureView} figure
   * @param {AnswerView} answer Must have been computed for `figure`.
   * @param {{ k: number, question: Question | null, queryError?: string | null }} sessionState
   */
  showAnswer(figure, answer, { k, question, queryError }) {
    const { slider } = this;
    const isAnswerStale = this.isQueryPending || this.star.isDragging;
    const isNewFigure = figure !== this.figure;
    const isNewViewport =
      figure.viewportKey !== this.figure?.viewportKey || this.shouldResetViewport;
    const hasStarMoved =
      !isAnswerStale && String(answer.queryPosition) !== String(this.answer?.queryPosition);
    this.shouldResetViewport = false;

    this.question.showQuestion(question, figure);
    if (answer !== this.answer) slider.setSteps(answer.steps, figure.styles, this.shouldHideAnswer);
    if (isNewViewport && (figure.lesson || k !== this.#sessionK)) slider.cancelInteraction();
    this.#sessionK = k;
    if (!slider.hasUncommittedK && !this.dispatcher.isPending("set_k")) slider.setK(k);

    if (!isAnswerStale || isNewViewport) {
      this.star.optimisticPosition = null;
      this.queryForm.showQuery(answer.query, queryError);
    }
    this.queryForm.showNote(answer.query, queryError);
    this.drawingPad.showImage(answer.query.image);

    this.figure = figure;
    this.answer = answer;
    this.node.classList.remove("kv-empty");
    this.verdictPanel.setBusy(this.isQueryPending);
    if (isNewFigure) {
      this.headline.showHeading(figure.heading);
      setText(this.caption, this.captionText);
      this.verdictPanel.fitVerdictFont(answer.steps);
      this.toolbar.updateTools(figure, { shouldResetSelection: isNewViewport });
    }

    const isNewRange = this.viewport.updateRange({ isNewFigure, isNewViewport, hasStarMoved });
    this.scheduler.syncInputs({ isNewFigure, isNewRange });
    if (this.isAnswerHidden === this.shouldHideAnswer) this.drawStep();
    else this.syncAnswerVisibility();
  }

  /** @param {Layers} layers An absent layer is unchanged, and a null one is removed. */
  async showLayers({ density, scores, regions, mistakes, holdoutPredictions }) {
    const layers = [density, scores, regions, mistakes, holdoutPredictions];
    if (layers.every((layer) => layer === undefined)) return;
    if (density !== undefined) this.background.setDensity(density);
    if (scores !== undefined) this.scores = scores;
    await Promise.all([
      regions !== undefined && this.background.setRegions(regions),
      mistakes !== undefined && this.mistakes.setViewModel(mistakes),
      holdoutPredictions !== undefined && this.holdout.setPredictions(holdoutPredictions),
    ]);
    this.drawStep();
  }

  /**
   * Replace the plot with `message`, which explains why there is no answer.
   * @param {string} message @param {Question | null} question
   */
  showEmptyState(message, question) {
    this.question.showQuestion(question, null);
    this.figure = null;
    this.answer = null;
    this.node.classList.add("kv-empty");
    setText(this.caption, message);
    this.verdictPanel.showEmptyState();
    this.queryForm.clearForm();
    this.drawingPad.showImage(null);
    this.ranking.clearRows();
    this.headline.showHeading(null);
  }

  /** Hide or reveal the answer, to match the question panel. */
  syncAnswerVisibility() {
    const { figure, answer } = this.viewModels;
    this.isAnswerHidden = this.shouldHideAnswer;
    this.drawnStep = null;
    this.node
      .closest(".kv-page")
      ?.classList.toggle("kv-answer-hidden", this.question.isAnswerHidden);
    this.slider.setSteps(answer.steps, figure.styles, this.isAnswerHidden);
    this.toolbar.updateTools(figure, { shouldResetSelection: true });
    this.scheduler.syncInputs();
    this.onAnswerVisibilityChange();
    this.drawStep();
  }

  #handleRedraw() {
    if (this.figure) setText(this.caption, this.captionText);
    this.toolbar.showAllButton.hidden = !this.plot.isZoomed && this.figure?.view !== "map";
    this.drawStep();
    this.viewportReporter.reportViewport();
  }

  /** Draw everything that depends on k. The Plotly figure is not redrawn. */
  drawStep() {
    this.question.renderStatus();
    if (!this.scheduler.isUpToDate) return;
    const { plot, background, overlay, step, isAnswerHidden } = this;
    const { figure, answer } = this.viewModels;
    const { k } = this.slider;
    const isNewStep = step !== this.drawnStep;

    background.drawLayers(plot, figure, answer, k, isAnswerHidden);
    // The vote is drawn around the query that it was computed for, not the optimistic position.
    const origin = isAnswerHidden
      ? this.star.position
      : (step.queryPosition ?? answer.queryPosition);
    const theme = requireValue(this.scheduler.drawnTheme);
    overlay.setContext({ plot, figure, answer, theme, starPixels: plot.toPixels(origin) });
    this.holdout.drawMarkers(plot, figure, theme, isAnswerHidden);
    if (isAnswerHidden) {
      overlay.hideVote(step);
    } else {
      const regressionLine = background.getRegressionLine(answer, k);
      const mistakeFlags = this.mistakes.getFlags(figure, k);
      const errorShapes = mistakeFlags?.length
        ? createMistakeRings(overlay.context, mistakeFlags)
        : this.holdout.createErrorShapes(overlay.context, k);
      overlay.drawVote(step, errorShapes, regressionLine);
    }
    const hasScores = this.scores?.version === answer.scoresVersion && !isAnswerHidden;
    this.slider.track.showScore(hasScores ? this.scores : null, k);
    if (isNewStep && !this.pointerController.gesture) this.hover.clearHover();
    this.star.drawPosition();

    if (isAnswerHidden) {
      this.ranking.clearRows();
      this.verdictPanel.hideVote(k);
      if (this.drawingPad.isCleared) this.verdictPanel.clearVote(translate("Draw the query"));
    } else if (isNewStep) {
      this.ranking.showVote(answer, step, k, figure.styles, this.star.isDragging);
      this.verdictPanel.showVote(step, k, figure.styles);
    }
    this.drawnStep = step;
    this.onStep();
  }
}
