// The query's feature values as editable fields, and the note or error under them.

import { createButton, createElement, requireValue, STAR_COLOUR, setText } from "../dom.js";
import { joinSentences, translate } from "../i18n.js";
import { clampValue } from "../plot/geometry.js";

/** @import { Action, Point, QueryField, QueryView } from "../protocol.js" */

// With more fields than each of these, the fields become smaller, then narrower, and then scroll.
const MAX_FULL_SIZE_FIELDS = 4;
const MAX_WIDE_FIELDS = 8;
const MAX_EXPANDED_FIELDS = 16;

/**
 * Return the fields in table order, but the plotted ones first if not all are in view.
 * @param {QueryView} query
 */
function sortFields({ fields, axes }) {
  if (fields.length <= MAX_EXPANDED_FIELDS) return fields;
  return fields.toSorted((a, b) => Number(axes.includes(b.name)) - Number(axes.includes(a.name)));
}

/**
 * A plotted field that has options is ordinal, and shows its nearest level.
 * @param {QueryField} field @param {number} coordinate
 */
function formatCoordinate({ options, usesDecimalComma }, coordinate) {
  if (options) return options[clampValue(Math.round(coordinate), 0, options.length - 1)];
  return String(coordinate).replace(".", usesDecimalComma ? "," : ".");
}

export class QueryForm {
  expandButton = createButton("", () => this.setExpanded(this.isCollapsed), {
    class: "kv-expand-fields",
    hidden: true,
  });
  isCollapsed = false;
  fieldList = createElement("div", { class: "kv-fields" });
  note = createElement("div", { class: "kv-query-note", "aria-live": "polite" });
  /** @type {Map<string, HTMLInputElement | HTMLSelectElement | HTMLOutputElement>} By feature name. */
  inputs = new Map();
  /** @type {WeakSet<Element>} The inputs with text that has been typed but not submitted. */
  dirtyInputs = new WeakSet();
  /** @type {QueryView | null} */
  query = null;
  renderedFieldsKey = "";

  /**
   * @param {(action: Action) => void} dispatchAction
   * @param {boolean} isReadOnly
   * @param {HTMLElement} drawingPad Inserted before the fields.
   */
  constructor(dispatchAction, isReadOnly, drawingPad) {
    this.dispatchAction = dispatchAction;
    this.isReadOnly = isReadOnly;
    const icon = createElement(
      "span",
      { style: { color: STAR_COLOUR }, "aria-hidden": true },
      "★ ",
    );
    this.node = createElement(
      "div",
      { class: "kv-query", role: "group", "aria-label": translate("Query") },
      createElement("b", {}, icon, translate("Query")),
      this.expandButton,
      drawingPad,
      this.fieldList,
    );
  }

  /** @param {QueryView} query @param {string | null} [error] */
  showQuery(query, error) {
    const fields = sortFields(query);
    const key = JSON.stringify(fields.map((field) => [field.name, field.options, field.isOrdinal]));
    if (key !== this.renderedFieldsKey) this.renderFields(fields, key);
    this.query = query;
    // Do not overwrite text that the user has to correct, or is typing.
    if (error) return;
    for (const { name, value } of query.fields) {
      const input = requireValue(this.inputs.get(name));
      if (!this.dirtyInputs.has(input) && input.value !== value) input.value = value;
    }
  }

  /** @param {QueryView} query @param {string | null} [error] */
  showNote(query, error) {
    setText(this.note, error ?? joinSentences(query.notes));
    this.note.classList.toggle("kv-invalid", Boolean(error));
  }

  /**
   * Write `position` into the fields of the plotted features, without waiting for the session.
   * @param {Point} position
   */
  showPosition(position) {
    const { axes, fields } = requireValue(this.query);
    for (const [axis, name] of axes.entries()) {
      const field = requireValue(fields.find((other) => other.name === name));
      const input = requireValue(this.inputs.get(name));
      input.value = formatCoordinate(field, position[axis]);
      this.dirtyInputs.delete(input);
    }
  }

  clearForm() {
    this.renderFields([], "");
    this.note.replaceChildren();
  }

  /** @param {QueryField[]} fields @param {string} key Identifies `fields`. */
  renderFields(fields, key) {
    this.renderedFieldsKey = key;
    this.inputs.clear();
    this.fieldList.replaceChildren(...fields.map((field, index) => this.createField(field, index)));
    this.node.classList.toggle("kv-compact", fields.length > MAX_FULL_SIZE_FIELDS);
    this.node.classList.toggle("kv-narrow", fields.length > MAX_WIDE_FIELDS);
    this.expandButton.hidden = fields.length <= MAX_EXPANDED_FIELDS;
    this.setExpanded(fields.length <= MAX_EXPANDED_FIELDS);
  }

  /** A collapsed list scrolls, so every field can still be focused. @param {boolean} isExpanded */
  setExpanded(isExpanded) {
    this.isCollapsed = !isExpanded;
    this.fieldList.classList.toggle("kv-collapsed", this.isCollapsed);
    this.expandButton.setAttribute("aria-expanded", String(isExpanded));
    const text = isExpanded
      ? translate("Show fewer")
      : translate("Show all {count} fields", { count: this.inputs.size });
    setText(this.expandButton, text);
  }

  /** @param {QueryField} field @param {number} index */
  createField({ name, options, isOrdinal }, index) {
    const id = `kv-options-${index}`;
    let input;
    if (this.isReadOnly) input = createElement("output");
    else if (isOrdinal) input = this.createLevelSelect(name, options ?? []);
    else input = this.createInput(name, options ? id : undefined);
    this.inputs.set(name, input);
    const choices = !isOrdinal && options?.map((value) => createElement("option", { value }));
    return createElement(
      "label",
      {},
      createElement("span", { title: name, dir: "auto" }, name),
      input,
      choices && createElement("datalist", { id }, choices),
    );
  }

  /** @param {string} name The feature's. @param {string[]} levels "" is a missing value. */
  createLevelSelect(name, levels) {
    const options = levels.map((level) => new Option(level || translate("(missing)"), level));
    const select = createElement("select", { "aria-label": name }, options);
    select.addEventListener("change", () => this.submitFields(select, select.value));
    return select;
  }

  /** @param {string} name The feature's. @param {string | undefined} datalistId */
  createInput(name, datalistId) {
    // There is no `inputmode`, as the numeric keypads of phones have no minus sign.
    const attributes = { type: "text", autocomplete: "off", autocapitalize: "off", dir: "auto" };
    const input = createElement("input", { ...attributes, list: datalistId });
    input.addEventListener("input", () => {
      // The browser's undo may restore the submitted text.
      const field = this.query?.fields.find((other) => other.name === name);
      if (input.value === field?.value) this.dirtyInputs.delete(input);
      else this.dirtyInputs.add(input);
    });
    input.addEventListener("blur", () => this.dirtyInputs.delete(input));
    input.addEventListener("change", () => this.submitFields(input, input.value));
    input.addEventListener("paste", (event) => {
      // An input would discard the line ends between a spreadsheet's cells.
      const text = event.clipboardData?.getData("text/plain") ?? "";
      if (!/[\t\n]/.test(text.trimEnd())) return;
      event.preventDefault();
      input.value = text.trim().replace(/\s+/g, " ");
      this.submitFields(input, text);
    });
    return input;
  }

  /**
   * Send `text` as the value of `editedInput`, and every other field that the session lacks.
   * @param {HTMLInputElement | HTMLSelectElement} editedInput @param {string} text
   */
  submitFields(editedInput, text) {
    this.dirtyInputs.delete(editedInput);
    const entries = requireValue(this.query).fields.flatMap(({ name, value }) => {
      const input = this.inputs.get(name);
      if (input === editedInput) return [[name, text]];
      return input && input.value !== value ? [[name, input.value]] : [];
    });
    this.dispatchAction({ type: "set_query_values", values: Object.fromEntries(entries) });
  }
}
