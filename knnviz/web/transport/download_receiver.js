// Collects the chunks of a download, and saves the file.

import { saveBlob } from "../dom.js";

/** @import { DownloadReply } from "../protocol.js" */

export class DownloadReceiver {
  /** @type {Blob[]} */
  #chunks = [];

  /** @param {Blob} chunk */
  addChunk(chunk) {
    this.#chunks.push(chunk);
  }

  discardChunks() {
    this.#chunks = [];
  }

  /** A download that fails midway has chunks too, but no `fileName`. @param {DownloadReply} reply */
  finishDownload({ fileName }) {
    if (fileName) saveBlob(new Blob(this.#chunks), fileName);
    this.discardChunks();
  }
}
