// The editor's header row: a name input and a menu for each column.

import { createButton, createElement } from "../dom.js";
import { translate } from "../i18n.js";
import { clampValue } from "../plot/geometry.js";
import { getDisplayLength } from "../plot/text.js";
import { LevelDialog } from "./level_dialog.js";

/** @import { Action, SetColumnKind, TableColumn } from "../protocol.js" */
/** @import { OptimisticPage } from "./optimistic_page.js" */
/** @typedef {{ cell: HTMLElement, input: HTMLInputElement, menu: HTMLSelectElement }} Heading */

/** @type {[kind: SetColumnKind["kind"], title: string][]} */
const KIND_OPTIONS = [
  ["number", translate("Numbers")],
  ["category", translate("Categories")],
  ["text", translate("Text")],
];
const ORDINAL_KIND = "ordinal";
const ORDER_OPTION = "order";
const UNSORTED_OPTION = "unsorted";
const MIN_WIDTH_CHARACTERS = 4;
const MAX_WIDTH_CHARACTERS = 20;

/**
 * Open the list instead of changing a closed select's value, which would run each command in turn.
 * @param {KeyboardEvent} event
 */
function openMenuOnKey(event) {
  const { key, target, ctrlKey, metaKey, altKey } = event;
  const changesValue = /^(\S|Arrow\w+|Page\w+|Home|End)$/u.test(key);
  if (!changesValue || ctrlKey || metaKey || altKey) return;
  event.preventDefault();
  // WebKit has no `showPicker` for a select. There, only Space opens the list.
  if (target instanceof HTMLSelectElement) target.showPicker?.();
}

export class ColumnHeader {
  /** @type {Map<number, Heading>} By column id. */
  #headings = new Map();
  /** @type {TableColumn[]} */
  #columns = [];
  #tableId = "";
  #nextColumnId = 0;
  /** @type {number | null} The id of the added column, until it is drawn. */
  #columnIdToFocus = null;

  /** @param {(action: Action) => void} dispatchAction */
  constructor(dispatchAction) {
    this.dispatchAction = dispatchAction;
    this.levelDialog = new LevelDialog(dispatchAction);
    const addButton = createButton("+", () => this.#addColumn(), {
      class: "kv-add",
      "aria-label": translate("Add a column"),
      title: translate("Add a column"),
    });
    this.node = createElement("tr", {}, createElement("td"), createElement("td", {}, addButton));
  }

  /** @param {OptimisticPage} page */
  renderColumns({ source, columns, nextColumnId }) {
    const { id: tableId, firstColumnIndex, sortColumnId, isDescending } = source;
    for (const [id, { cell }] of this.#headings) {
      if (tableId === this.#tableId && columns.some((column) => column.id === id)) continue;
      cell.remove();
      this.#headings.delete(id);
    }
    if (tableId !== this.#tableId) this.levelDialog.node.close();
    this.#tableId = tableId;
    this.#columns = columns;
    this.#nextColumnId = nextColumnId;
    for (const [index, { id, name, kind, role, cells, levels }] of columns.entries()) {
      const isNew = !this.#headings.has(id);
      const { cell, input, menu } = this.#headings.get(id) ?? this.#createHeading(id);
      if (isNew) this.node.insertBefore(cell, this.node.cells[index + 1]);
      const maxLength = Math.max(getDisplayLength(name) + 2, ...cells.map(getDisplayLength));
      const width = clampValue(maxLength, MIN_WIDTH_CHARACTERS, MAX_WIDTH_CHARACTERS);
      cell.className = `kv-${kind} kv-${role}`;
      cell.title = name;
      cell.style.minWidth = `${width * 0.9 + 3}ch`;
      if (input.value === input.defaultValue && input.value !== name) {
        input.value = input.defaultValue = name;
      }
      const isSorted = id === sortColumnId;
      cell.ariaSort = isSorted ? (isDescending ? "descending" : "ascending") : null;
      for (const option of menu.options) {
        if (option.value === UNSORTED_OPTION) option.disabled = sortColumnId === null;
        if (option.value === ORDER_OPTION) option.disabled = !levels?.length;
        if (option.value === ORDINAL_KIND) option.hidden = option.disabled = kind !== ORDINAL_KIND;
      }
      const number = firstColumnIndex + index + 1;
      input.ariaLabel = translate("Name of column {number}", { number });
      menu.ariaLabel = translate("Menu of column {number}", { number });
      menu.value = menu.dataset.kind = kind;
      if (id === this.#columnIdToFocus) {
        this.#columnIdToFocus = null;
        input.focus();
        input.select();
      }
    }
  }

  #addColumn() {
    this.#columnIdToFocus = this.#nextColumnId;
    this.dispatchAction({ type: "add_column", columnId: this.#nextColumnId });
  }

  /** @param {number} columnId @returns {Heading} */
  #createHeading(columnId) {
    const input = createElement("input", {
      size: 1,
      dir: "auto",
      autocomplete: "off",
      spellcheck: "false",
    });
    input.addEventListener("focus", () => input.select());
    input.addEventListener("change", () => {
      input.defaultValue = input.value;
      this.dispatchAction({ type: "rename_column", columnId, name: input.value });
    });
    const kindOptions = KIND_OPTIONS.map(([value, title]) => new Option(title, value));
    const menu = createElement(
      "select",
      { onkeydown: openMenuOnKey },
      createElement(
        "optgroup",
        { label: translate("It holds") },
        kindOptions,
        new Option(translate("Ordered levels"), ORDINAL_KIND),
        new Option(translate("Order the levels…"), ORDER_OPTION),
      ),
      createElement(
        "optgroup",
        { label: translate("Sort the view") },
        new Option(translate("Sort ascending"), "ascending"),
        new Option(translate("Sort descending"), "descending"),
        new Option(translate("Original order"), UNSORTED_OPTION),
      ),
      new Option(translate("Predict this column"), "label"),
      new Option(translate("Delete this column"), "delete column"),
    );
    menu.addEventListener("change", () => {
      const choice = menu.value;
      const kind = KIND_OPTIONS.find(([value]) => value === choice)?.[0];
      // The other options are commands, which must remain selectable.
      if (!kind) menu.value = menu.dataset.kind ?? "";
      if (kind) {
        this.dispatchAction({ type: "set_column_kind", columnId, kind });
      } else if (choice === ORDER_OPTION || choice === ORDINAL_KIND) {
        const column = this.#columns.find(({ id }) => id === columnId);
        if (column) this.levelDialog.openDialog(column);
      } else if (choice === "label") {
        this.dispatchAction({ type: "set_label", name: input.defaultValue });
      } else if (choice === "delete column") {
        // The menu is about to be removed, and the focus with it.
        /** @type {HTMLElement | null} */ (menu.closest(".kv-editor"))?.focus();
        this.dispatchAction({ type: "delete_column", columnId });
      } else {
        this.dispatchAction({
          type: "sort_table",
          columnId: choice === UNSORTED_OPTION ? null : columnId,
          isDescending: choice === "descending",
        });
      }
    });
    const content = createElement("div", {}, input, createElement("span", {}, menu));
    const heading = { cell: createElement("th", { scope: "col" }, content), input, menu };
    this.#headings.set(columnId, heading);
    return heading;
  }
}
