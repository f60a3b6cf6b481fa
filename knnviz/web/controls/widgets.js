// Small controls, used on the page and in Streamlit's panels.

import { createButton, createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";

export class FileButton {
  label = createElement("span");

  /** @param {string} text @param {(file: File) => void} onSelect */
  constructor(text, onSelect) {
    const input = createElement("input", {
      type: "file",
      onchange: () => {
        if (input.files?.length) onSelect(input.files[0]);
        input.value = ""; // so that selecting the same file fires another change event
      },
    });
    setText(this.label, text);
    this.node = createElement("label", { class: "kv-button kv-file" }, input, this.label);
  }
}

/** Selects a file of rows to test on, or to predict. */
export class SecondFilePicker {
  nameLabel = createElement("span");

  /** @param {(file: File) => void} onSelect @param {() => void} onRemove */
  constructor(onSelect, onRemove) {
    this.fileButton = new FileButton("", onSelect);
    this.removeButton = createButton(translate("Remove"), onRemove);
    const children = [this.fileButton.node, this.nameLabel, this.removeButton];
    this.node = createElement("div", { class: "kv kv-actions" }, children);
  }

  /** @param {string | undefined} fileName */
  setFileName(fileName) {
    setText(this.nameLabel, fileName ?? "");
    this.removeButton.hidden = !fileName;
  }
}

const TAB_TITLES = {
  table: translate("Table"),
  working: translate("Working"),
  walkthrough: translate("Step by step"),
};

/** @typedef {keyof typeof TAB_TITLES} TabId */

export class Tabs {
  /**
   * @param {Partial<Record<TabId, HTMLElement>>} panels The first is selected initially.
   * @param {() => void} [onClick] Called after the user has selected a tab.
   */
  constructor(panels, onClick) {
    const entries = /** @type {[TabId, HTMLElement][]} */ (Object.entries(panels));
    this.tabs = entries.map(([id, panel]) => {
      const handleClick = () => {
        this.selectTab(id);
        onClick?.();
      };
      const button = createButton(TAB_TITLES[id], handleClick, { role: "tab", class: "kv-tab" });
      return { id, panel, button };
    });
    const buttons = this.tabs.map(({ button }) => button);
    const tabList = createElement("div", { role: "tablist" }, buttons);
    this.node = createElement("div", { class: "kv-tabs" }, tabList, Object.values(panels));
    this.selectedId = this.tabs[0].id;
    this.selectTab(this.selectedId);
  }

  /** @param {TabId} selectedId */
  selectTab(selectedId) {
    this.selectedId = selectedId;
    for (const { id, panel, button } of this.tabs) {
      panel.hidden = id !== selectedId;
      button.setAttribute("aria-selected", String(id === selectedId));
    }
  }
}
