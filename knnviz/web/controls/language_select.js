// The language switch, in Settings.

import { createElement } from "../dom.js";
import { catalog, translate } from "../i18n.js";
import { switchLanguage } from "../language.js";

export function createLanguageSelect() {
  const options = Object.entries(catalog.languageNames ?? {}).map(([tag, name]) =>
    createElement("option", { value: tag, lang: tag, selected: tag === catalog.language }, name),
  );
  const label = translate("Language");
  const select = createElement("select", { "aria-label": label }, options);
  select.addEventListener("change", () => switchLanguage(select.value));
  return createElement("label", { class: "kv-language" }, label, select);
}
