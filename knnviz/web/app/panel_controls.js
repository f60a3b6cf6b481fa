// The controls that are mounted inside Streamlit's panels.

import { SecondFilePicker } from "../controls/widgets.js";
import { createButton, createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";
import { TestResults } from "./test_results.js";

/** @import { MountData, SecondFilePurpose, SessionState } from "../protocol.js" */
/** @import { Page } from "./page.js" */

export class PanelControls {
  /** @param {Page} page */
  constructor(page) {
    this.shareForm = page.side.shareForm;
    this.testResults = new TestResults(
      (action) => page.dispatchAction(action),
      (queryAction) => {
        page.explorer.dispatchAction(queryAction);
        page.node.scrollIntoView({ behavior: "smooth" });
      },
      (kind) => page.requestDownload(kind),
    );
    this.testFilePicker = createFilePicker(page, "test");
    this.predictFilePicker = createFilePicker(page, "predict");
    /** @type {Record<string, HTMLElement>} By mount name; see ui/mounts.py. */
    this.nodes = {
      predictions: createElement(
        "div",
        { class: "kv kv-actions" },
        createButton(translate("Download the classified rows"), () =>
          page.requestDownload("predictions"),
        ),
      ),
      tested: this.testResults.node,
      "test file": this.testFilePicker.node,
      "predict file": this.predictFilePicker.node,
    };
  }

  /** @param {MountData} data */
  renderMountData({ name, tested, label, siteUrl }) {
    if (siteUrl) this.shareForm.baseUrl = siteUrl;
    if (tested) this.testResults.renderResults(tested);
    if (label) {
      const picker = name === "test file" ? this.testFilePicker : this.predictFilePicker;
      setText(picker.fileButton.label, label);
    }
  }

  /** @param {SessionState} state */
  renderState({ secondFiles }) {
    this.testFilePicker.setFileName(secondFiles.test);
    this.predictFilePicker.setFileName(secondFiles.predict);
  }
}

/** @param {Page} page @param {SecondFilePurpose} purpose */
function createFilePicker(page, purpose) {
  return new SecondFilePicker(
    (file) => page.dispatchAction({ type: "open_second_file", purpose, fileName: file.name }, file),
    () => page.dispatchAction({ type: "close_second_file", purpose }),
  );
}

/** Open Streamlit's analysis panel at `index`, and scroll to it. @param {number} index */
export function openAnalysisPanel(index) {
  const panel = document.querySelectorAll(".st-key-panels details")[index];
  const summary = panel?.querySelector("summary");
  if (!panel?.hasAttribute("open")) summary?.click();
  summary?.focus({ preventScroll: true });
  // The container's minimum height applies once the panel is open.
  requestAnimationFrame(() => summary?.scrollIntoView());
}
