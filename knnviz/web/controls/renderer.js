// Draws the controls that Python describes in session/controls.py, and dispatches their actions.

import { createButton, createElement } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { Action, ButtonControl, NumberControl, SelectControl, ToggleControl } from "../protocol.js" */
/** @typedef {SelectControl | ToggleControl | ButtonControl | NumberControl} Control */
/** @typedef {(action: Action) => void} DispatchAction */

// No column name, sheet name or read option can be this value.
const CUSTOM_OPTION_VALUE = "\n";

/**
 * The label of a select or a number is only its accessible name. `createField` also displays it.
 * @param {Control} control @param {DispatchAction} dispatchAction
 */
export function createControl(control, dispatchAction) {
  switch (control.type) {
    case "select":
      return createSelect(control, dispatchAction);
    case "toggle":
      return createToggle(control, dispatchAction);
    case "number":
      return createNumberInput(control, dispatchAction);
    case "button":
      return createButton(control.label, () => dispatchAction(control.action), {
        "data-control": control.label,
        "data-hint": control.hint || undefined,
        "aria-current": control.isCurrent,
      });
  }
}

/** @param {Control} control @param {DispatchAction} dispatchAction */
export function createField(control, dispatchAction) {
  const hasLabel = control.type === "select" || control.type === "number";
  const label = hasLabel && createElement("span", {}, control.label);
  return createElement("div", { class: "kv-field" }, label, createControl(control, dispatchAction));
}

/**
 * Replace the children of `container`. The focus stays on the control with the same label.
 * @param {HTMLElement} container @param {(Node | string)[]} children
 */
export function replaceControls(container, children) {
  const focused = document.activeElement;
  const label = container.contains(focused) ? focused?.getAttribute("data-control") : null;
  container.replaceChildren(...children);
  if (!label) return;
  const control = container.querySelector(`[data-control="${CSS.escape(label)}"]`);
  if (control instanceof HTMLElement) control.focus({ preventScroll: true });
}

/**
 * Show the session's value in each control. A rejected action changes no view model, so its
 * control would otherwise keep the rejected value.
 * @param {HTMLElement} container
 */
export function resetControls(container) {
  for (const control of container.querySelectorAll("[data-control]")) {
    if (control instanceof HTMLInputElement) {
      control.checked = control.defaultChecked;
      if (!control.matches(":focus")) control.value = control.defaultValue;
    }
    if (control instanceof HTMLSelectElement && control.value !== control.dataset.value) {
      control.value = control.dataset.value ?? "";
    }
  }
}

/** @param {SelectControl} control @param {DispatchAction} dispatchAction */
function createSelect({ label, value, options, placeholder, customValue }, dispatchAction) {
  const hasValue = options.some((option) => option.value === value);
  const select = createElement(
    "select",
    { "aria-label": label, "data-control": label, "data-value": value },
    !hasValue && createElement("option", { value, hidden: true }, placeholder),
    options.map((option) => new Option(option.title, option.value)),
    customValue && new Option(translate("Other…"), CUSTOM_OPTION_VALUE),
  );
  select.value = value;
  select.addEventListener("change", () => {
    const option = options.find((candidate) => candidate.value === select.value);
    if (option) dispatchAction(option.action);
  });
  if (!customValue) return select;

  const input = createElement("input", {
    type: "text",
    hidden: true,
    size: 6,
    "aria-label": translate("Other {label}", { label: label.toLowerCase() }),
  });
  select.addEventListener("change", () => {
    input.hidden = select.value !== CUSTOM_OPTION_VALUE;
    input.focus();
  });
  input.addEventListener("change", () => {
    if (input.value) dispatchAction({ ...customValue.action, [customValue.field]: input.value });
  });
  return createElement("div", { class: "kv-actions" }, select, input);
}

/** @param {ToggleControl} control @param {DispatchAction} dispatchAction */
function createToggle({ label, isOn, onAction, offAction }, dispatchAction) {
  const input = createElement("input", {
    type: "checkbox",
    checked: isOn,
    "data-control": label,
  });
  input.addEventListener("change", () => dispatchAction(input.checked ? onAction : offAction));
  return createElement("label", {}, input, createElement("bdi", {}, label));
}

/** @param {NumberControl} control @param {DispatchAction} dispatchAction */
function createNumberInput(control, dispatchAction) {
  const { label, value, action, field, minimum, maximum, isInteger } = control;
  const input = createElement("input", {
    type: "number",
    required: true,
    value,
    min: minimum,
    max: maximum ?? undefined,
    step: isInteger ? 1 : "any",
    "aria-label": label,
    "data-control": label,
  });
  input.addEventListener("change", () => {
    if (input.reportValidity()) dispatchAction({ ...action, [field]: input.valueAsNumber });
  });
  return input;
}
