// The column beside the plot: the verdict, and under it the tabs, Settings or Share.

import { createLanguageSelect } from "../controls/language_select.js";
import { Tabs } from "../controls/widgets.js";
import { createElement } from "../dom.js";
import { TableTab } from "../editor/table_tab.js";
import { translate } from "../i18n.js";
import { Walkthrough } from "../walkthrough/walkthrough.js";
import { ShareForm } from "./share.js";
import { SettingsForm, SidePanel } from "./side_panels.js";
import { WorkingTab } from "./working.js";

/** @import { SetOpenPanel, Update } from "../protocol.js" */
/** @import { Page } from "./page.js" */

export class SideColumn {
  workingTab = new WorkingTab();

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.tableTab = new TableTab(
      (action, blob) => page.dispatchAction(action, blob),
      (kind) => page.requestDownload(kind),
    );
    this.walkthrough = new Walkthrough(page.explorer);
    this.tabs = new Tabs(
      {
        table: this.tableTab.node,
        working: this.workingTab.node,
        walkthrough: this.walkthrough.node,
      },
      () => this.sendOpenPanel(),
    );
    this.settingsForm = new SettingsForm((action) => page.dispatchAction(action));
    this.shareForm = new ShareForm(page);
    /** @param {SidePanel} panel */
    const togglePanel = (panel) => this.#togglePanel(panel);
    this.settingsPanel = new SidePanel(translate("Settings"), this.settingsForm.node, togglePanel);
    this.settingsPanel.node.append(createLanguageSelect());
    this.sharePanel = new SidePanel(translate("Share"), this.shareForm.node, togglePanel);
    const parts = [page.explorer.verdictPanel, this.settingsPanel, this.sharePanel, this.tabs];
    const nodes = parts.map(({ node }) => node);
    this.node = createElement("div", { class: "kv-side" }, nodes);
  }

  /** @returns {SetOpenPanel["panel"]} */
  get openPanel() {
    if (this.settingsPanel.isOpen) return "settings";
    return this.sharePanel.isOpen ? "share" : this.tabs.selectedId;
  }

  /** The session builds the view model of only the open panel. */
  sendOpenPanel() {
    document.body.dataset.kvPanel = this.openPanel;
    this.page.dispatchAction({ type: "set_open_panel", panel: this.openPanel });
  }

  /** A student predicts the answer from the table, and checks it against the working. */
  selectTabForQuestion() {
    const { question, isAnswerHidden } = this.page.explorer;
    if (!question.viewModel) return;
    this.tabs.selectTab(isAnswerHidden ? "table" : "working");
    this.sendOpenPanel();
  }

  /** @param {Update} update The changed fields. */
  renderForms(update) {
    const { sessionState, share } = this.page.viewModels;
    if (update.settings) this.settingsForm.renderGroups(update.settings);
    if (update.share || update.sessionState) {
      this.shareForm.renderView(sessionState?.sceneError ? null : (share ?? null));
    }
    if (!this.page.isPending("set_question")) {
      this.shareForm.setQuestion(sessionState?.question?.text ?? "");
    }
  }

  /** Render the tabs that depend on k. */
  renderTabs() {
    const { page } = this;
    const { sessionState, working, walkthrough } = page.viewModels;
    const { slider, isQueryPending, isAnswerHidden } = page.explorer;
    const isStale = working?.k !== slider.k || isQueryPending || page.isPending("set_open_panel");
    const html = sessionState?.sceneError ? "" : (working?.html ?? "");
    this.workingTab.renderHtml(html, { isStale, isAnswerHidden });
    this.walkthrough.renderView(walkthrough ?? null);
  }

  /** @param {SidePanel} toggledPanel */
  #togglePanel(toggledPanel) {
    // The link must contain the displayed k, so this pauses playback.
    this.page.explorer.slider.commitK();
    if (this.openPanel === "walkthrough") this.tabs.selectTab("table");
    for (const panel of [this.settingsPanel, this.sharePanel]) {
      panel.setOpen(panel === toggledPanel && !panel.isOpen);
    }
    this.sendOpenPanel();
  }
}
