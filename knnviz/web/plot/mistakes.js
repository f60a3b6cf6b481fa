// The markers that leave-one-out validation misclassifies, at each k.

import { decompressBase64 } from "../dom.js";

/** @import { FigureView, MistakesView } from "../protocol.js" */

export class Mistakes {
  /** @type {MistakesView | null} The latest view model, which may still be decompressing. */
  latestViewModel = null;
  /** @type {{ figureVersion: string, flags: Uint8Array } | null} `flags` has shape (k, markers). */
  decoded = null;

  /** @param {MistakesView | null} viewModel */
  async setViewModel(viewModel) {
    this.latestViewModel = viewModel;
    const decoded = viewModel && {
      figureVersion: viewModel.figureVersion,
      flags: await decompressBase64(viewModel.isMisclassified),
    };
    if (this.latestViewModel === viewModel) this.decoded = decoded;
  }

  /**
   * Return one flag per marker of `figure`, or null if none have been received for that figure.
   * @param {FigureView} figure @param {number} k
   */
  getFlags(figure, k) {
    if (this.decoded?.figureVersion !== figure.version) return null;
    const markerCount = figure.markers?.x.length ?? 0;
    return this.decoded.flags.subarray((k - 1) * markerCount, k * markerCount);
  }
}
