// Settings and Share. One at a time opens under the verdict, so that the verdict is seen to change.

import { createField, replaceControls } from "../controls/renderer.js";
import { createButton, createCloseButton, createElement } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { DispatchAction } from "../controls/renderer.js" */
/** @import { ControlGroup } from "../protocol.js" */

export class SidePanel {
  /**
   * @param {string} title @param {HTMLElement} content
   * @param {(panel: SidePanel) => void} onToggle Called when the user asks to open or close it.
   */
  constructor(title, content, onToggle) {
    const togglePanel = () => onToggle(this);
    this.button = createButton(title, togglePanel, { "aria-expanded": "false" });
    this.node = createElement(
      "section",
      { class: "kv-side-panel", "aria-label": title, tabindex: -1, hidden: true },
      createElement(
        "header",
        {},
        createElement("h2", {}, title),
        createCloseButton(translate("Close {title}", { title }), togglePanel),
      ),
      content,
    );
    this.node.addEventListener("keydown", (event) => event.key === "Escape" && togglePanel());
  }

  get isOpen() {
    return !this.node.hidden;
  }

  /** The focus moves into the panel as it opens, and back to its button as it closes. */
  setOpen(/** @type {boolean} */ isOpen) {
    if (isOpen === this.isOpen) return;
    if (this.node.contains(document.activeElement)) this.button.focus();
    this.node.hidden = !isOpen;
    this.button.ariaExpanded = String(isOpen);
    if (isOpen) this.node.focus({ preventScroll: true });
  }
}

export class SettingsForm {
  node = createElement("div", { class: "kv-settings" });
  /** @type {Map<string, { json: string, node: HTMLElement }>} By title. */
  #renderedGroups = new Map();

  /** @param {DispatchAction} dispatchAction */
  constructor(dispatchAction) {
    this.dispatchAction = dispatchAction;
  }

  /** An unchanged group keeps its elements, and so any text being typed. */
  renderGroups(/** @type {ControlGroup[]} */ groups) {
    const previousGroups = this.#renderedGroups;
    this.#renderedGroups = new Map();
    for (const group of groups.filter(({ controls }) => controls.length)) {
      const json = JSON.stringify(group);
      const previous = previousGroups.get(group.title);
      const node = previous?.node ?? createElement("fieldset");
      if (json !== previous?.json) {
        replaceControls(node, [
          createElement("legend", {}, group.title),
          ...group.controls.map((control) => createField(control, this.dispatchAction)),
          ...group.notes.map((note) => createElement("p", {}, note)),
        ]);
      }
      this.#renderedGroups.set(group.title, { json, node });
    }
    if (String([...previousGroups.keys()]) !== String([...this.#renderedGroups.keys()])) {
      const nodes = [...this.#renderedGroups.values()].map(({ node }) => node);
      replaceControls(this.node, nodes);
    }
  }
}
