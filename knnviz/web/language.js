// Chooses the visitor's language and loads its catalog. It must not import i18n.js.

const STORAGE_KEY = "knnviz.language";
const URL_PARAMETER = "lang";

/**
 * Return the first of `preferredTags` that is available, matching a region only if possible.
 * @param {(string | null)[]} preferredTags @param {string[]} availableTags
 */
export function matchLanguage(preferredTags, availableTags) {
  for (const preferred of preferredTags) {
    const tag = preferred?.toLowerCase().replace("_", "-");
    const match =
      availableTags.find((available) => available.toLowerCase() === tag) ??
      availableTags.find((available) => available.split("-")[0] === tag?.split("-")[0]);
    if (match) return match;
  }
  return "en";
}

/** Call before importing a module that translates. @param {string | URL} assetsUrl */
export async function loadLanguage(assetsUrl) {
  /** @param {string} name */
  const fetchJson = async (name) => (await fetch(new URL(`locale/${name}.json`, assetsUrl))).json();
  const languageNames = await fetchJson("names");
  const requestedTag = new URLSearchParams(location.search).get(URL_PARAMETER);
  const preferredTags = [requestedTag, readStoredLanguage(), ...navigator.languages];
  const language = matchLanguage(preferredTags, [...Object.keys(languageNames), "qps"]);
  const hasCatalog = language !== "en" && language in languageNames;
  const messages = hasCatalog ? await fetchJson(language) : {};
  document.documentElement.lang = language;
  Object.assign(globalThis, { knnvizCatalog: { language, messages, languageNames } });
}

/** Reload the page in `language`. The tab's work is restored as after any reload. */
export function switchLanguage(/** @type {string} */ language) {
  const url = new URL(location.href);
  try {
    localStorage.setItem(STORAGE_KEY, language);
    url.searchParams.delete(URL_PARAMETER);
  } catch {
    url.searchParams.set(URL_PARAMETER, language); // storage is blocked
  }
  history.replaceState(history.state, "", url);
  location.reload();
}

function readStoredLanguage() {
  try {
    return localStorage.getItem(STORAGE_KEY);
  } catch {
    return null;
  }
}
