// The bar above the explorer, and the messages below it.

import { Menu } from "../controls/menu.js";
import { formatFileName, PASTED_FILE_NAME, PasteDialog } from "../controls/paste.js";
import { FileButton } from "../controls/widgets.js";
import { createElement, STAR_COLOUR, setText } from "../dom.js";
import { translate } from "../i18n.js";
import { ErrorPanel, SummaryPanel } from "./import_summary.js";
import { openAnalysisPanel } from "./panel_controls.js";

/** @import { Action, SessionState } from "../protocol.js" */
/** @import { StoredWorkControls } from "./stored_work.js" */

const OWN_TABLE_TITLE = translate("Your own table");
const OFFLINE_STATUS = translate(
  "Offline. What you do is kept, and applied when the connection is back.",
);
const SITE_ANALYSIS_NOTE = translate(
  "For Choose k, Best model and Classify a file, use Save project and open it in the knnviz app.",
);
// In the order of the panels in ui/page.py.
const ANALYSIS_PANELS = [
  {
    title: translate("Choose k"),
    hint: translate("The score at every k, and a test on held-out rows"),
  },
  {
    title: translate("Best model"),
    hint: translate("Search metrics, scalings, weights and columns"),
  },
  { title: translate("Classify a file"), hint: translate("Predict every row of a second file") },
];

export class Header {
  /** @type {HTMLSelectElement} */
  sampleSelect = createElement("select", {
    "aria-label": translate("Sample"),
    onchange: () => this.dispatchAction({ type: "open_sample", key: this.sampleSelect.value }),
  });
  lessonMenu = new Menu(translate("Lessons"));
  analysisMenu = new Menu(translate("Analysis"), [
    createElement(
      "span",
      { class: "kv-wide-label" },
      ANALYSIS_PANELS.map(({ title }) => title).join(" · "),
    ),
    createElement("span", { class: "kv-narrow-label" }, translate("Analyse")),
  ]);
  trailingControls = createElement("div", { class: "kv-trailing" }, this.analysisMenu.node);
  status = createElement("span", { class: "kv-status", role: "status" });

  /**
   * @param {(action: Action, blob?: Blob) => void} dispatchAction
   * @param {StoredWorkControls} storedWork
   * @param {HTMLElement} questionBanner
   * @param {(heightPx: number) => void} onSummaryResize
   * @param {boolean} isSite Whether this is the static site, which has no analysis panels.
   */
  constructor(dispatchAction, storedWork, questionBanner, onSummaryResize, isSite) {
    this.dispatchAction = dispatchAction;
    this.errorPanel = new ErrorPanel(dispatchAction);
    this.summaryPanel = new SummaryPanel(dispatchAction, onSummaryResize);
    const uploadButton = new FileButton(translate("Upload"), (file) =>
      dispatchAction({ type: "open_file", fileName: file.name }, file),
    );
    const pasteDialog = new PasteDialog((text) => {
      const blob = new Blob([text]);
      dispatchAction({ type: "open_file", fileName: PASTED_FILE_NAME, isPasted: true }, blob);
    });
    if (isSite) {
      this.analysisMenu.node.remove();
    } else {
      this.analysisMenu.setItems(
        ANALYSIS_PANELS.map(({ title, hint }, index) => ({
          title,
          hint,
          onSelect: () => openAnalysisPanel(index),
        })),
      );
    }
    /** The site's replacement for the analysis panels. The page puts it below the explorer. */
    this.analysisNote =
      isSite && createElement("p", { class: "kv-analysis-note" }, SITE_ANALYSIS_NOTE);
    const logo = createElement("span", { style: { color: STAR_COLOUR } }, "★");
    const bar = createElement(
      "div",
      { class: "kv-actions" },
      createElement("b", { class: "kv-logo" }, logo, " knnviz"),
      this.sampleSelect,
      this.summaryPanel.sheetContainer,
      uploadButton.node,
      pasteDialog.openButton,
      this.lessonMenu.node,
      this.summaryPanel.openButton,
      storedWork.node,
      this.status,
      this.trailingControls,
    );
    const banners = [
      this.errorPanel.node,
      storedWork.warning,
      this.summaryPanel.node,
      questionBanner,
    ];
    const dialogs = [pasteDialog.node, storedWork.dialog];
    this.node = createElement("header", { class: "kv-header" }, bar, banners, dialogs);
  }

  /**
   * The titles are in English.
   * @param {Record<string, string>} sampleTitles @param {Record<string, string>} lessonTitles
   */
  setMenuOptions(sampleTitles, lessonTitles) {
    this.lessonMenu.setItems(
      Object.entries(lessonTitles).map(([key, title]) => ({
        title: translate(title),
        onSelect: () => this.dispatchAction({ type: "open_lesson", key }),
      })),
    );
    this.sampleSelect.replaceChildren(
      createElement("option", { value: "", hidden: true }, OWN_TABLE_TITLE),
      ...Object.entries(sampleTitles).map(([key, title]) => new Option(translate(title), key)),
    );
  }

  /**
   * @param {SessionState} state
   * @param {string | null} localError Takes precedence over the error of `state`.
   * @param {boolean} isSamplePending
   */
  renderState({ sample, file, error, rejection }, localError, isSamplePending) {
    setText(this.sampleSelect.options[0], file ? formatFileName(file.name) : OWN_TABLE_TITLE);
    if (!isSamplePending) this.sampleSelect.value = sample;
    this.errorPanel.renderError(localError ?? error, localError ? null : rejection);
  }

  /** @param {boolean} isOffline @param {boolean} isBusy */
  renderStatus(isOffline, isBusy, offlineText = OFFLINE_STATUS) {
    setText(this.status, isOffline ? offlineText : isBusy ? translate("Working…") : "");
    this.status.className = `kv-status ${isOffline ? "kv-offline" : isBusy ? "kv-busy" : ""}`;
  }
}
