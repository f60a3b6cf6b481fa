// A button that opens a list of commands. Unlike in a select, an arrow key runs none of them.

import { createButton, createElement } from "../dom.js";

/** @typedef {{ title: string, hint?: string, onSelect: () => void }} MenuItem */

const VIEWPORT_MARGIN_PX = 8;

export class Menu {
  list = createElement("div", {
    class: "kv-menu",
    role: "menu",
    popover: "auto",
    onkeydown: (/** @type {KeyboardEvent} */ event) => this.#handleKeyDown(event),
    ontoggle: () => this.#handleToggle(),
  });

  /** @param {string} name @param {(string | HTMLElement)[]} label The content of the button. */
  constructor(name, label = [name]) {
    const attributes = { type: "button", class: "kv-button kv-disclosure" };
    this.button = createElement("button", { ...attributes, "aria-haspopup": "menu" }, label);
    this.button.popoverTargetElement = this.list;
    this.button.ariaExpanded = "false";
    this.button.addEventListener("keydown", (event) => {
      if (event.key !== "ArrowDown") return;
      event.preventDefault();
      this.list.togglePopover(true);
    });
    this.list.ariaLabel = name;
    this.node = createElement("span", { class: "kv-menu-container" }, this.button, this.list);
  }

  /** @param {MenuItem[]} items */
  setItems(items) {
    const buttons = items.map(({ title, hint, onSelect }) => {
      const selectItem = () => {
        this.#closeMenu();
        onSelect();
      };
      const attributes = { class: undefined, role: "menuitem", tabindex: -1, "data-hint": hint };
      return createButton(title, selectItem, attributes);
    });
    this.list.replaceChildren(...buttons);
  }

  #closeMenu() {
    this.list.togglePopover(false);
    this.button.focus({ preventScroll: true });
  }

  #handleToggle() {
    const { list, button } = this;
    const isOpen = list.matches(":popover-open");
    button.ariaExpanded = String(isOpen);
    list.classList.toggle("kv-positioned", isOpen);
    if (!isOpen) return;
    const { left, bottom } = button.getBoundingClientRect();
    const maxLeft = document.documentElement.clientWidth - list.offsetWidth - VIEWPORT_MARGIN_PX;
    list.style.translate = `${Math.max(Math.min(left, maxLeft), 0)}px ${bottom + 4}px`;
    list.style.maxHeight = `${innerHeight - bottom - VIEWPORT_MARGIN_PX}px`;
    list.querySelector("button")?.focus({ preventScroll: true });
  }

  /** @param {KeyboardEvent} event */
  #handleKeyDown(event) {
    if (event.key === "Tab" || event.key === "Escape") this.#closeMenu();
    const items = [...this.list.querySelectorAll("button")];
    const index = items.findIndex((item) => item.matches(":focus"));
    const nextIndex = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
    if (nextIndex === undefined) return;
    event.preventDefault();
    items.at(nextIndex % items.length)?.focus();
  }
}
