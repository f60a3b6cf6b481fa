// An explorer without a session: for the offline page, notebooks and the plots of handouts.

import { Explorer } from "./explorer.js";

/** @import { AnswerView, Box, FigureView, Layers, Question } from "../protocol.js" */

/** @param {Box} box The visible range, which cannot be changed. */
export function createStaticExplorer(box) {
  return new Explorer({ dispatchAction() {}, isPending: () => false }, box);
}

/**
 * Resolve when all layers are drawn. `explorer.node` must already be in the document.
 * @param {Explorer} explorer
 * @param {{ figure: FigureView, answer: AnswerView } & Layers} viewModels
 * @param {number} k
 * @param {Question | null} question
 */
export async function renderStaticScene(explorer, viewModels, k, question) {
  explorer.showAnswer(viewModels.figure, viewModels.answer, { k, question });
  await explorer.showLayers(viewModels);
  await explorer.scheduler.lastTask;
}
