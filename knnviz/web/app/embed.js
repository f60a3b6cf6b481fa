// `?view=embed`: only the slider, the plot and the verdict, for a frame in slides or a course page.

import { translate } from "../i18n.js";

const FRAME_WIDTH = 800;
const FRAME_HEIGHT = 500;

export const IS_EMBEDDED = new URLSearchParams(location.search).get("view") === "embed";

export function applyEmbedView() {
  document.body.toggleAttribute("data-kv-embed", IS_EMBEDDED);
}

/** Return the HTML of a frame that shows the scene of `link`. @param {string} link */
export function createEmbedCode(link) {
  const url = new URL(link);
  url.searchParams.set("view", "embed");
  const frame = Object.assign(document.createElement("iframe"), {
    src: url.href,
    width: FRAME_WIDTH,
    height: FRAME_HEIGHT,
    title: translate("k nearest neighbours"),
  });
  frame.style.cssText = "max-width: 100%; border: 0";
  return frame.outerHTML;
}
