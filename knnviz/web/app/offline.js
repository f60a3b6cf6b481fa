// Entry point of the exported page: a static explorer of the scene that is embedded in it.

import { Tabs } from "../controls/widgets.js";
import { createElement, decompressBase64, requireValue } from "../dom.js";
import { translate } from "../i18n.js";
import { createStaticExplorer, renderStaticScene } from "./static_explorer.js";
import { WorkingTab } from "./working.js";

/** @import { OfflinePageData } from "../protocol.js" */

/** @type {OfflinePageData} */
const data = JSON.parse(requireValue(document.querySelector("#scene")).textContent);
const { box, k, figure, answer, layers, question, tableHtml, packedWorkings } = data;
/** @type {string[]} The HTML of the working, at index k - 1. */
const workings = JSON.parse(new TextDecoder().decode(await decompressBase64(packedWorkings)));

const explorer = createStaticExplorer(box);
const workingTab = new WorkingTab();
const table = createElement("section", {
  class: "kv-sections",
  "aria-label": translate("The table"),
  tabindex: 0,
});
table.innerHTML = tableHtml ?? ""; // the exporter has escaped all text in it
const tabs = new Tabs({ working: workingTab.node, ...(tableHtml && { table }) });

explorer.onStep = () => {
  const { slider, isAnswerHidden } = explorer;
  workingTab.renderHtml(workings[slider.k - 1], { isStale: false, isAnswerHidden });
};
explorer.onAnswerVisibilityChange = () => {
  tabs.selectTab(explorer.isAnswerHidden && tableHtml ? "table" : "working");
};
document.body.append(
  createElement(
    "main",
    { class: "kv kv-page" },
    explorer.question.banner,
    explorer.headline.node,
    explorer.node,
    createElement("div", { class: "kv-side" }, explorer.verdictPanel.node, tabs.node),
  ),
);
renderStaticScene(explorer, { ...layers, figure, answer }, k, question);
