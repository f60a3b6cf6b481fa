// The editor's search field, and the number of rows that match.

import { createElement, debounceCallback, setText } from "../dom.js";
import { translate } from "../i18n.js";

/** @import { Action, TablePage } from "../protocol.js" */

const DEBOUNCE_MS = 120;
// Up to this many rows, an empty search is shown only while the table has the focus.
const MAX_SHORT_TABLE_ROWS = 100;

export class SearchBox {
  input = createElement("input", {
    type: "search",
    dir: "auto",
    placeholder: translate("Search"),
    "aria-label": translate("Search the table"),
    autocomplete: "off",
    spellcheck: "false",
  });
  matchLabel = createElement("span", { "aria-live": "polite" });
  node = createElement("div", { class: "kv-search" }, this.matchLabel, this.input);
  #hasUnsentText = false;
  #isLongTable = false;

  /** @param {(action: Action) => void} dispatchAction */
  constructor(dispatchAction) {
    const sendText = debounceCallback(() => {
      dispatchAction({ type: "search_table", text: this.input.value });
      this.#hasUnsentText = false;
    }, DEBOUNCE_MS);
    this.input.addEventListener("input", () => {
      this.#hasUnsentText = true;
      this.#renderVisibility();
      sendText();
    });
  }

  /** @param {TablePage} page @param {boolean} isSearchPending */
  renderSearch({ searchText, rowCount, totalRowCount }, isSearchPending) {
    const canOverwrite = !isSearchPending && !this.#hasUnsentText;
    if (canOverwrite && this.input.value !== searchText) this.input.value = searchText;
    this.#isLongTable = totalRowCount > MAX_SHORT_TABLE_ROWS;
    this.#renderVisibility();
    const counts = { count: rowCount, total: totalRowCount };
    setText(this.matchLabel, searchText ? translate("{count:,} of {total:,}", counts) : "");
  }

  #renderVisibility() {
    this.node.classList.toggle("kv-pinned", this.#isLongTable || this.input.value !== "");
  }
}
