// The dialog in which a user arranges the levels of an ordinal column.

import { createButton, createElement, setText } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { Action, TableColumn } from "../protocol.js" */

const MIN_LEVEL_COUNT = 2;

export class LevelDialog {
  #columnId = 0;
  /** @type {string[]} Lowest first. */
  #levels = [];
  #title = createElement("b", { dir: "auto" });
  #list = createElement("ol");
  #newLevelInput = createElement("input", {
    type: "text",
    dir: "auto",
    autocomplete: "off",
    autocapitalize: "off",
    placeholder: translate("Another level"),
    "aria-label": translate("Another level"),
    onkeydown: (/** @type {KeyboardEvent} */ event) => {
      if (event.key === "Enter" && !event.isComposing) this.#addLevel();
    },
  });
  #submitButton = createButton(translate("Use this order"), () => this.#submitLevels());

  /** @param {(action: Action) => void} dispatchAction */
  constructor(dispatchAction) {
    this.dispatchAction = dispatchAction;
    /** @type {HTMLDialogElement} */
    this.node = createElement(
      "dialog",
      { class: "kv-dialog kv-levels", "aria-label": translate("Order of the levels") },
      this.#title,
      createElement(
        "p",
        {},
        translate("Put the lowest level first. Each counts as the number beside it."),
      ),
      this.#list,
      createElement(
        "div",
        { class: "kv-actions" },
        this.#newLevelInput,
        createButton(translate("Add"), () => this.#addLevel()),
      ),
      createElement(
        "div",
        { class: "kv-actions" },
        this.#submitButton,
        createButton(translate("Cancel"), () => this.node.close()),
      ),
    );
  }

  /** @param {TableColumn} column */
  openDialog({ id, name, levels }) {
    this.#columnId = id;
    this.#levels = [...(levels ?? [])];
    this.#newLevelInput.value = "";
    setText(this.#title, translate("Order of “{name}”", { name }));
    this.#renderLevels();
    this.node.showModal();
  }

  #renderLevels() {
    this.#list.replaceChildren(...this.#levels.map((_, index) => this.#createItem(index)));
    this.#submitButton.disabled = this.#levels.length < MIN_LEVEL_COUNT;
  }

  /** @param {number} index */
  #createItem(index) {
    const level = this.#levels[index];
    return createElement(
      "li",
      {},
      createElement("small", {}, String(index)),
      createElement("span", { dir: "auto", title: level }, level),
      createButton("↑", () => this.#moveLevel(index, -1), {
        "aria-label": translate("Move {level} up", { level }),
        disabled: index === 0,
      }),
      createButton("↓", () => this.#moveLevel(index, 1), {
        "aria-label": translate("Move {level} down", { level }),
        disabled: index === this.#levels.length - 1,
      }),
      createButton("×", () => this.#removeLevel(index), {
        "aria-label": translate("Remove {level}", { level }),
      }),
    );
  }

  /** The focus follows the level. @param {number} index @param {1 | -1} offset */
  #moveLevel(index, offset) {
    this.#levels.splice(index + offset, 0, ...this.#levels.splice(index, 1));
    this.#renderLevels();
    const [up, down] = this.#list.children[index + offset].querySelectorAll("button");
    (offset < 0 ? [up, down] : [down, up]).find((button) => !button.disabled)?.focus();
  }

  /** @param {number} index */
  #removeLevel(index) {
    this.#levels.splice(index, 1);
    this.#renderLevels();
    const item = this.#list.children[Math.min(index, this.#levels.length - 1)];
    ([...(item?.querySelectorAll("button") ?? [])].at(-1) ?? this.#newLevelInput).focus();
  }

  #addLevel() {
    const level = this.#newLevelInput.value.trim();
    if (level && !this.#levels.includes(level)) this.#levels.push(level);
    this.#newLevelInput.value = "";
    this.#renderLevels();
  }

  #submitLevels() {
    this.#addLevel();
    this.node.close();
    this.dispatchAction({
      type: "set_column_order",
      columnId: this.#columnId,
      levels: this.#levels,
    });
  }
}
