// Background on kNN, in a disclosure under the code.

import { createElement } from "../dom.js";
import { translate } from "../i18n.js";

const PARAGRAPHS = [
  [
    translate("Strengths."),
    translate(
      "There is nothing to train, a boundary can take any shape, and every answer comes with the " +
        "rows that explain it.",
    ),
  ],
  [
    translate("Costs."),
    translate(
      "Every row is kept, and searched for each answer. A column of large numbers drowns the " +
        "others unless it is scaled. With many features, all rows become about equally far.",
    ),
  ],
  [
    translate("Why k is usually odd."),
    translate(
      "Two classes cannot split an odd number of whole votes evenly. Three classes still can, and " +
        "rows can be equally far at any k.",
    ),
  ],
];

export function createPrimer() {
  return createElement(
    "details",
    { class: "kv-primer" },
    createElement("summary", {}, translate("Strengths, costs, and why k is odd")),
    PARAGRAPHS.map(([title, text]) =>
      createElement("p", {}, createElement("b", {}, title), ` ${text}`),
    ),
  );
}
