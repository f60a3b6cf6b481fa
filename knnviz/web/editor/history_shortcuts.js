// Undo and Redo from the keyboard, anywhere on the page. A text field with uncommitted typing
// keeps the browser's own undo.

import { isDirty } from "./grid.js";

/**
 * @param {Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "shiftKey" | "altKey">} event
 * @returns {"undo" | "redo" | null}
 */
export function matchShortcut({ key, code, ctrlKey, metaKey, shiftKey, altKey }) {
  if (!(ctrlKey || metaKey) || altKey) return null;
  // On a layout without Latin letters, the key's position decides.
  const isNonLatin = /^(?!\p{Script=Latin})\p{Letter}$/u.test(key);
  const letter = (isNonLatin ? code.replace("Key", "") : key).toLowerCase();
  if (letter === "z") return shiftKey ? "redo" : "undo";
  return letter === "y" && ctrlKey && !shiftKey ? "redo" : null;
}

/** @param {(type: "undo" | "redo") => void} onShortcut */
export function installHistoryShortcuts(onShortcut) {
  /** @type {WeakMap<EventTarget, string>} The text of a field before its uncommitted typing. */
  const committedTexts = new WeakMap();
  const options = { capture: true };

  /** @param {HTMLInputElement | HTMLTextAreaElement} field */
  function hasUncommittedText(field) {
    if (field instanceof HTMLInputElement && field.closest(".kv-editor")) return isDirty(field);
    return field.value !== (committedTexts.get(field) ?? field.value);
  }

  addEventListener(
    "beforeinput",
    (event) => {
      const field = findField(event);
      if (field && !committedTexts.has(field)) committedTexts.set(field, field.value);
    },
    options,
  );
  for (const type of ["change", "focusout"]) {
    addEventListener(type, (event) => committedTexts.delete(event.composedPath()[0]), options);
  }
  addEventListener(
    "keydown",
    (event) => {
      const type = event.isComposing ? null : matchShortcut(event);
      const field = findField(event);
      if (!type || document.querySelector("dialog:modal")) return;
      if (field && hasUncommittedText(field)) return;
      event.preventDefault();
      if (field) committedTexts.delete(field);
      onShortcut(type);
    },
    options,
  );
}

/** @param {Event} event */
function findField(event) {
  const [target] = event.composedPath();
  const isField = target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement;
  return isField ? target : null;
}
