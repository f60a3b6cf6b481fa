// Translates the page's own text. language.js loads the catalog before this module is evaluated.

/**
 * @typedef {object} Catalog
 * @property {string} language A BCP 47 tag.
 * @property {Record<string, string>} messages By English template.
 * @property {Record<string, string>} [languageNames] By tag, each in its own language.
 */

const PSEUDO_LANGUAGE = "qps"; // as in i18n.py
const PLACEHOLDER = /\{(\w+)(?::([^}]*))?\}/g;

/** @type {Catalog} */
export const catalog = Reflect.get(globalThis, "knnvizCatalog") ?? { language: "en", messages: {} };

/**
 * A placeholder is `{name}`, `{name:,}` for a grouped number, or `{name:count row}` as in
 * messages.py.
 * @param {string} template @param {Record<string, string | number>} params
 */
export function translate(template, params = {}) {
  const { language, messages } = catalog;
  const translation = Object.hasOwn(messages, template) ? messages[template] : template;
  const text = translation.replace(PLACEHOLDER, (_, name, spec) => formatValue(params[name], spec));
  return language === PSEUDO_LANGUAGE ? `⟦${text}⟧` : text;
}

/**
 * Separate `sentences` by a space, except after full-width punctuation, as formatting.py does.
 * @param {string[]} sentences
 */
export function joinSentences(sentences) {
  return sentences
    .map((sentence) => (/[。！？]$/.test(sentence) ? sentence : `${sentence} `))
    .join("")
    .trimEnd();
}

/** @param {string | number} value @param {string | undefined} spec */
function formatValue(value, spec) {
  if (!spec) return String(value);
  const number = value.toLocaleString("en-US");
  if (!spec.startsWith("count ")) return number;
  const [singular, plural = `${singular}s`] = spec.slice("count ".length).split("|");
  return `${number} ${value === 1 ? singular : plural}`;
}
