// The live page. It creates the components, dispatches their actions and renders server updates.

import { createField, replaceControls, resetControls } from "../controls/renderer.js";
import { createElement } from "../dom.js";
import { translate } from "../i18n.js";
import { renderHandoutSvg } from "../plot/image_export.js";
import {
  CONTINUOUS_ACTIONS,
  EDITS_TABLE_ACTIONS,
  REPLACES_TABLE_ACTIONS,
  VIEW_ONLY_ACTIONS,
} from "../transport/action_kinds.js";
import { Client } from "../transport/client.js";
import { applyEmbedView, IS_EMBEDDED } from "./embed.js";
import { Explorer } from "./explorer.js";
import { Header } from "./header.js";
import { PanelControls } from "./panel_controls.js";
import { SideColumn } from "./side_column.js";
import { StoredWorkControls } from "./stored_work.js";
import { StreamlitSync } from "./streamlit_sync.js";
import { installUnloadHandlers, reloadIfSaved } from "./unload.js";

/** @import { Action, DownloadKind, Update, Welcome } from "../protocol.js" */
/** @import { ClientHandlers, Host } from "../transport/client.js" */
/** @import { StreamlitMount } from "./mount.js" */

export class Page {
  /** @type {Update} The latest value of each field. */
  viewModels = {};
  /** @type {string | null} An upload or download error, which is not part of the session state. */
  #localError = null;
  #isLessonRequested = false;
  #menuKey = "";
  #modelControls = createElement("div", { class: "kv-model-controls" });
  /** @type {Update | null} Updates that are not yet rendered, as a link is about to replace them. */
  #deferredUpdate = null;

  /** @param {string} version The version of the loaded assets. @param {Host} host */
  constructor(version, host) {
    this.version = version;
    applyEmbedView();
    /** @type {ClientHandlers} */
    const clientHandlers = {
      onChange: (update) => this.#renderUpdate(update),
      onWelcome: (welcome) => this.#renderMenus(welcome),
      onStorageChange: () => this.storedWork.renderControls(),
      onError: (message) => this.#showError(message),
    };
    // The frames of a page share one sessionStorage, and their entries would evict stored work.
    this.client = new Client(clientHandlers, host, !IS_EMBEDDED);
    this.storedWork = new StoredWorkControls(this.client.store, (id) => this.#resumeWork(id));
    this.streamlitSync = host.isSite ? null : new StreamlitSync(this.client.store.tabId);
    /** @type {Explorer} */
    this.explorer = new Explorer(this, null);
    this.header = new Header(
      (action, blob) => this.dispatchAction(action, blob),
      this.storedWork,
      this.explorer.question.banner,
      (heightPx) => this.#setSummaryHeight(heightPx),
      host.isSite,
    );
    /** @type {SideColumn} */
    this.side = new SideColumn(this);
    /** @type {PanelControls} */
    this.panelControls = new PanelControls(this);
    this.node = createElement(
      "div",
      { class: "kv kv-page" },
      this.header.node,
      this.explorer.headline.node,
      this.explorer.node,
      this.side.node,
      this.storedWork.footerButton,
      this.header.analysisNote,
    );
    this.header.trailingControls.append(
      this.side.settingsPanel.button,
      this.side.sharePanel.button,
    );
    this.explorer.caption.before(this.#modelControls);
    this.explorer.showEmptyState(
      host.isSite ? translate("Loading…") : translate("Connecting…"),
      null,
    );
    this.explorer.onStep = () => this.#handleStep();
    this.explorer.onAnswerVisibilityChange = () => this.side.selectTabForQuestion();
    addEventListener("hashchange", () => this.#openLink());
    installUnloadHandlers(this.client.store, this.explorer.slider);
    this.#openLink();
  }

  /**
   * Called for each mounted component, on every run of the Streamlit script.
   * @param {StreamlitMount} mount
   */
  handleMount(mount) {
    const { data, parentElement } = mount;
    const node = data.name === "explorer" ? this.node : this.panelControls.nodes[data.name];
    if (node.parentNode !== parentElement) parentElement.replaceChildren(node);
    if (data.name === "explorer" && this.streamlitSync) {
      this.streamlitSync.mount = mount;
      this.#renderUpdate({});
    }
    this.panelControls.renderMountData(data);
    // The theme may have changed.
    this.renderExplorer();
  }

  /** @param {Action} action @param {Blob} [blob] The file, if `action` carries one. */
  dispatchAction(action, blob) {
    // An uncommitted k is the user's last action, so it is the one to undo.
    if (action.type === "undo" || action.type === "redo") this.explorer.slider.commitK();
    if (action.type === "add_point") {
      action = { ...action, rowNumber: this.side.tableTab.editor.grid.nextRowNumber };
    }
    if (EDITS_TABLE_ACTIONS.includes(action.type)) {
      action = Object.assign({}, action, { tableId: this.viewModels.table?.id });
    }
    if (action.type !== "set_viewport") this.#localError = null;
    if (action.type === "open_lesson" && action.key) this.#isLessonRequested = true;
    if (REPLACES_TABLE_ACTIONS.includes(action.type)) this.explorer.slider.cancelInteraction();
    this.client.sendAction(action, blob);
  }

  /** @param {Action["type"][]} types */
  isPending(...types) {
    return this.client.outbox.isPending(...types);
  }

  /** @param {DownloadKind} kind */
  async requestDownload(kind) {
    this.explorer.slider.commitK();
    let plotSvg;
    if (kind === "worksheet" || kind === "key") {
      // The session writes the handout after the pending actions, so its plot must include them.
      await this.client.waitForEmptyQueue();
      if (this.explorer.answer) {
        plotSvg = await renderHandoutSvg(this.explorer, this.viewModels, kind === "worksheet");
      }
    }
    this.client.requestDownload(kind, plotSvg);
  }

  /** @param {string} entryId */
  #resumeWork(entryId) {
    this.#localError = null;
    this.explorer.slider.commitK();
    this.client.resumeWork(entryId);
  }

  /** @param {string} message */
  #showError(message) {
    this.#localError = message;
    this.header.errorPanel.renderError(message, null);
    this.header.errorPanel.node.scrollIntoView({ block: "nearest" });
  }

  /** @param {number} heightPx The plot and the table shrink by this, to stay on the screen. */
  #setSummaryHeight(heightPx) {
    const height = heightPx ? `calc(${heightPx}px + 0.9rem)` : "0rem";
    this.node.style.setProperty("--kv-summary-height", height);
  }

  #openLink() {
    if (!/^#v\d/.test(location.hash)) return;
    const link = location.hash.slice(1);
    // Remove the fragment, or the next reload would open the link again and discard later edits.
    // An embedded page stores no edits, so it keeps the fragment.
    if (!IS_EMBEDDED) history.replaceState(history.state, "", location.pathname + location.search);
    this.dispatchAction({ type: "open_link", link });
  }

  // The slider sends k only once it stops, but a visible working needs intermediate values too.
  #handleStep() {
    const { k, hasUncommittedK } = this.explorer.slider;
    if (hasUncommittedK) {
      const isWorkingStale =
        this.side.openPanel === "working" && k !== this.viewModels.sessionState?.k;
      this.side.shareForm.setStale(true);
      if (isWorkingStale && !this.isPending("set_k")) this.dispatchAction({ type: "set_k", k });
      this.node.dataset.busy = "true";
      document.body.toggleAttribute("data-kv-moving", true);
    }
    this.side.renderTabs();
  }

  /** @param {Update} update The changed fields; empty after a local change. */
  #renderUpdate(update) {
    const { client, explorer, viewModels } = this;
    Object.assign(viewModels, update);
    if (update.isNew) this.#initializeSession();
    if (update.download?.error) this.#showError(update.download.error);
    const state = viewModels.sessionState;
    const pendingActions = client.outbox.queue.map(({ action }) => action);
    const isClientBusy = client.isBusy;
    const needsUpload = Boolean(state?.isFilePending) && !client.isRestoringFile;
    const isWaitingForServer = isClientBusy && !needsUpload;
    // Before the first session, the opening picture needs no reply to a step of k or a view action.
    const isOpeningCurrent =
      !client.connectionId &&
      !client.isResuming &&
      pendingActions.every(({ type }) => type === "set_k" || VIEW_ONLY_ACTIONS.includes(type));
    const showsBusy = isWaitingForServer && !isOpeningCurrent && !explorer.star.isDragging;
    this.header.renderStatus(client.isOffline, showsBusy, client.connection.offlineStatus);
    this.storedWork.renderControls();
    this.side.tableTab.node.inert = client.isResuming;
    if (!state) return;
    // Do not render the default scene if a link is about to replace it.
    if (!explorer.answer && !needsUpload && this.isPending("open_link")) {
      this.#deferredUpdate = { ...this.#deferredUpdate, ...update };
      this.node.dataset.busy = "true";
      return;
    }
    update = { ...this.#deferredUpdate, ...update };
    this.#deferredUpdate = null;

    this.header.renderState(state, this.#localError, this.isPending("open_sample"));
    // The table and the explorer stay unchanged while the file is resent to a new server.
    if (!client.isRestoringFile) {
      this.header.summaryPanel.renderSummary(viewModels.importSummary ?? null);
      explorer.headline.showSelect(viewModels.headline ?? null);
      this.side.tableTab.renderTable(viewModels.table ?? null, state, pendingActions);
      if (update.sessionState || update.answer || needsUpload) this.renderExplorer();
    }
    this.#renderModelControls(update);
    this.side.renderForms(update);
    if (update.sessionState && !pendingActions.length) resetControls(this.node);
    explorer.showLayers(update);
    this.panelControls.renderState(state);
    this.side.renderTabs();

    const areWidgetsStale = this.streamlitSync?.syncWidgets(
      client.connectionId,
      state.revision,
      !isClientBusy && !client.isOffline,
    );
    const isMoving = explorer.slider.hasUncommittedK || explorer.star.isDragging;
    this.side.shareForm.setStale(pendingActions.length > 0 || isMoving);
    const isOutOfSync = areWidgetsStale || explorer.slider.hasUncommittedK;
    const arePanelsStale = isOutOfSync || this.isPending(...CONTINUOUS_ACTIONS);
    document.body.toggleAttribute("data-kv-moving", arePanelsStale);
    this.node.dataset.busy = String(isOutOfSync || isWaitingForServer);
  }

  /** Send the view state to a session that the server has just created. */
  #initializeSession() {
    const { welcome, store } = this.client;
    // After a server upgrade, reload to get the new assets.
    if (!this.client.isSite && welcome?.version !== this.version) reloadIfSaved(store);
    // These actions are not the user's, so they must not dismiss an error.
    const localError = this.#localError;
    if (!this.client.isResuming) this.side.tableTab.restoreView();
    this.explorer.viewportReporter.resendViewport();
    if (this.side.openPanel !== "table") this.side.sendOpenPanel();
    if (localError) this.#showError(localError);
  }

  /** Rebuilding the menus would close one that is open. @param {Welcome} welcome */
  #renderMenus({ sampleTitles, lessonTitles }) {
    const menuKey = JSON.stringify([sampleTitles, lessonTitles]);
    if (menuKey === this.#menuKey) return;
    this.#menuKey = menuKey;
    this.storedWork.sampleTitles = Object.values(sampleTitles);
    this.header.setMenuOptions(sampleTitles, lessonTitles);
    this.header.sampleSelect.selectedIndex = -1; // until a state says which table is open
  }

  /** Also call this when the theme has changed. */
  renderExplorer() {
    const { explorer } = this;
    const { sessionState, figure, answer } = this.viewModels;
    if (!sessionState || this.client.isRestoringFile) return;
    if (!explorer.answer && this.isPending("open_link")) return;
    const { shortcuts, sceneError, k, question, queryError } = sessionState;
    explorer.toolbar.setShortcuts(shortcuts);
    // A lesson starts with its initial viewport, even if it is the lesson already on screen.
    if (this.#isLessonRequested && !this.isPending("open_lesson")) {
      explorer.shouldResetViewport = true;
      this.#isLessonRequested = false;
    }
    if (sceneError) {
      explorer.showEmptyState(sceneError, question);
    } else if (figure && answer) {
      explorer.showAnswer(figure, answer, { k: k ?? 1, question, queryError });
    }
  }

  /** @param {Update} update */
  #renderModelControls({ modelControls }) {
    if (!modelControls) return;
    const fields = modelControls.map((control) =>
      createField(control, (action) => this.dispatchAction(action)),
    );
    replaceControls(this.#modelControls, fields);
  }
}
