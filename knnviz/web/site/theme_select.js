// The choice between the system's theme, light and dark. start.js restores it at the next visit.

import { createElement } from "../dom.js";
import { translate } from "../i18n.js";

const STORAGE_KEY = "knnviz-theme";
const THEME_TITLES = {
  system: translate("System"),
  light: translate("Light"),
  dark: translate("Dark"),
};

/** @param {() => void} onThemeChange Also called when the system's theme changes. */
export function createThemeSelect(onThemeChange) {
  const { dataset } = document.documentElement;
  const options = Object.entries(THEME_TITLES).map(
    ([theme, title]) => new Option(title, theme, false, theme === dataset.kvTheme),
  );
  const select = createElement("select", { "aria-label": translate("Theme") }, options);
  select.addEventListener("change", () => {
    dataset.kvTheme = select.value;
    onThemeChange();
    try {
      localStorage.setItem(STORAGE_KEY, select.value);
    } catch {
      // Storage is blocked or full, so the choice lasts until the page is closed.
    }
  });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", onThemeChange);
  return createElement("label", { class: "kv-site-theme" }, translate("Theme"), select);
}
