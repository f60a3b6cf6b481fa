// DOM helpers. Strings are always inserted as text nodes, so user data cannot inject markup.

/** @import { MarkerStyle } from "./protocol.js" */
/** @typedef {Record<string, unknown>} Attributes */
/** @typedef {string | Node | false | null | undefined} Child */

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";
const OBJECT_URL_LIFETIME_MS = 60_000;
export const STAR_COLOUR = "#12a150";

/**
 * Set attributes on `element`, append `children` and return it.
 * @template {HTMLElement | SVGElement} T
 * @param {T} element
 * @param {Attributes} attributes `on<event>` adds a listener, and `style` is an object.
 *   An attribute that is undefined or false is skipped.
 * @param {(Child | Child[])[]} children Falsy children are skipped.
 */
export function updateElement(element, attributes, children = []) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    } else if (name === "style") {
      Object.assign(element.style, value);
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, String(value));
    }
  }
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
export function createElement(tag, attributes = {}, ...children) {
  return updateElement(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag @param {Attributes} attributes @param {(Child | Child[])[]} children
 */
export function createSvgElement(tag, attributes = {}, ...children) {
  return updateElement(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);
}

/** @param {string} text @param {() => unknown} onclick @param {Attributes} attributes */
export function createButton(text, onclick, attributes = {}) {
  const defaults = { type: "button", class: "kv-button", onclick };
  return createElement("button", { ...defaults, ...attributes }, text);
}

/** @param {string} label @param {() => void} onClick */
export function createCloseButton(label, onClick) {
  return createButton("×", onClick, { class: "kv-close", "aria-label": label, title: label });
}

/** @param {string[]} headings @param {HTMLTableSectionElement} body */
export function createTable(headings, body) {
  const cells = headings.map((heading) => createElement("th", {}, heading));
  const header = createElement("thead", {}, createElement("tr", {}, cells));
  return createElement("table", {}, header, body);
}

/** @param {MarkerStyle} style @param {number} x @param {number} y @param {number} radius */
export function createMarker(style, x, y, radius) {
  const transform = `translate(${x},${y}) scale(${radius})`;
  return createSvgElement("path", { d: style.svgPath, fill: style.colour, transform });
}

/**
 * Create an inline icon of a marker, to stand beside a class name.
 * @param {MarkerStyle} style
 */
export function createChip(style) {
  const attributes = { class: "kv-chip", viewBox: "0 0 3 3", "aria-hidden": true };
  return createSvgElement("svg", attributes, createMarker(style, 1.5, 1.6, 1));
}

/**
 * Set the text only if it differs, as a screen reader announces every replacement.
 * @param {Node} node @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {string} base64 zlib-compressed bytes */
export async function decompressBase64(base64) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}

/** @param {() => void} callback @param {number} delayMs */
export function debounceCallback(callback, delayMs) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(callback, delayMs);
  };
}

/** @param {Blob} blob @param {string} fileName */
export function saveBlob(blob, fileName) {
  const href = URL.createObjectURL(blob);
  createElement("a", { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), OBJECT_URL_LIFETIME_MS);
}

/**
 * Assert that `value` is neither null nor undefined, and return it.
 * @template T @param {T | null | undefined} value
 */
export function requireValue(value) {
  if (value === null || value === undefined) throw new Error(`Expected a value; got ${value}.`);
  return value;
}
