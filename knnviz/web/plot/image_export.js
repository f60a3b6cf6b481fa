// Exports the plot as an image: all layers in one SVG, with the verdict above and a caption below.

import { createStaticExplorer, renderStaticScene } from "../app/static_explorer.js";
import { createElement, createSvgElement, requireValue } from "../dom.js";
import { catalog, joinSentences, translate } from "../i18n.js";
import { computeLegendLayout, createLegendEntries } from "./legend.js";
import { wrapText } from "./line_wrapping.js";
import { measureText } from "./text.js";

/** @import { Explorer } from "../app/explorer.js" */
/** @import { FigureView, Layers } from "../protocol.js" */

// In pixels.
const HEADING_STYLE = { fontSize: 20, fontWeight: 700, lineHeight: 26 };
const CAPTION_STYLE = { fontSize: 13, fontWeight: 400, lineHeight: 18 };
const TEXT_MARGIN = 12;

// The page's own font is not available to an image.
const FONT_FAMILY = "Helvetica, Arial, sans-serif";
const PNG_SCALE = 2;
// A cell can contain control characters, but XML cannot. This matches all except tab and newline.
const CONTROL_CHARACTERS = /[^\t\n -\uffff]/g;
const SENTENCE_END = /\p{Sentence_Terminal}\p{Close_Punctuation}*$/u;

/**
 * Return the query, the notes on the vote and the figure's caption.
 * @param {Explorer} explorer
 */
function buildCaption({ step, isAnswerHidden, captionText, viewModels: { answer } }) {
  const notes = isAnswerHidden ? [] : [...step.notes, step.alternativeScaling?.text];
  const sentences = notes.flatMap((note) => {
    if (!note) return [];
    return SENTENCE_END.test(note) ? note : translate("{sentence}.", { sentence: note });
  });
  return joinSentences([answer.query.text, ...sentences, captionText]);
}

/** @param {Explorer} explorer */
function buildHeading({ slider: { k }, step, isAnswerHidden }) {
  return isAnswerHidden
    ? `k = ${k}`
    : translate("k = {k}: {verdict}", { k, verdict: step.verdict });
}

/**
 * Set the width of `element` in the file, so that it is the same in any font that a viewer has.
 * @param {Element} element @param {number} width
 */
function setTextWidth(element, width) {
  if (!width) return;
  element.setAttribute("textLength", width.toFixed(1));
  element.setAttribute("lengthAdjust", "spacingAndGlyphs");
}

/**
 * Wrap `text` to the image's `width`. Return its lines, and the y coordinate below them.
 * @param {string} text @param {typeof CAPTION_STYLE} style @param {number} top @param {number} width
 */
function createParagraph(text, { fontSize, fontWeight, lineHeight }, top, width) {
  /** @param {string} line */
  const measureLine = (line) => measureText(line, `${fontWeight} ${fontSize}px ${FONT_FAMILY}`);
  const lines = wrapText(text, width - 2 * TEXT_MARGIN, measureLine).map((line, index) => {
    const position = { x: TEXT_MARGIN, y: top + (index + 1) * lineHeight };
    const font = { "font-size": fontSize, "font-weight": fontWeight };
    const element = createSvgElement("text", { ...position, ...font }, line);
    setTextWidth(element, measureLine(line));
    return element;
  });
  return { lines, bottom: top + lines.length * lineHeight };
}

/**
 * Lay the legend out again, in the image's font and without the toolbar beside it.
 * `extraHeight` is what it needs beyond the space above the plot area.
 * @param {Explorer} explorer
 */
function createLegend({ plot, overlay, viewModels: { figure } }) {
  const theme = { ...overlay.context.theme, fontFamily: FONT_FAMILY };
  const layout = computeLegendLayout(figure, theme, plot.size.width - TEXT_MARGIN);
  const entries = createLegendEntries(theme, layout, plot.area);
  const node = createSvgElement("g", { class: "kv-legend" }, entries);
  for (const text of node.querySelectorAll("text")) {
    setTextWidth(text, measureText(text.textContent, `${layout.fontSize}px ${FONT_FAMILY}`));
  }
  return { node, extraHeight: Math.max(0, layout.height - plot.area.y) };
}

/**
 * Copy `layer`, with each label at the width that it was positioned for on the screen.
 * @param {SVGElement} layer
 */
function copyLayer(layer) {
  const copy = /** @type {SVGElement} */ (layer.cloneNode(true));
  const labels = layer.querySelectorAll("text");
  copy.querySelectorAll("text").forEach((label, index) => {
    setTextWidth(label, labels[index].getComputedTextLength());
  });
  return copy;
}

/**
 * An axis title is centred on its position. Other text has no limit.
 * @param {Element} text @param {{ width: number, height: number }} size
 */
function computeMaxTitleWidth(text, { width, height }) {
  if (!text.matches(".xtitle, .ytitle")) return Infinity;
  const isHorizontal = text.matches(".xtitle");
  const centre = Number(text.getAttribute(isHorizontal ? "x" : "y"));
  return 2 * Math.min(centre, (isHorizontal ? width : height) - centre) - TEXT_MARGIN;
}

/**
 * Keep the width of each tick label and axis title, which Plotly measured in the page's font.
 * A title that is longer than the image is shrunk.
 * @param {Element} plotlySvg @param {{ width: number, height: number }} size
 */
function setAxisTextWidths(plotlySvg, size) {
  for (const text of plotlySvg.querySelectorAll("text")) {
    if (text.childElementCount) continue; // several lines, or a superscript
    const { fontSize, fontFamily } = text.style;
    const width = measureText(text.textContent, `${fontSize} ${fontFamily}`);
    const scale = Math.min(1, computeMaxTitleWidth(text, size) / width);
    setTextWidth(text, scale * width);
    text.style.fontFamily = FONT_FAMILY;
    text.style.fontSize = `${scale * Number.parseFloat(fontSize)}px`;
  }
}

/**
 * @param {Explorer} explorer
 * @param {{ withText: boolean }} options `withText` adds the heading and the caption.
 */
async function serializePlot(explorer, { withText }) {
  const { plot, background, overlay } = explorer;
  // Read before the `await`, during which k may change.
  const { theme } = overlay.context;
  const { width } = plot.size;
  const layers = [explorer.holdout.node, overlay.node].map(copyLayer);
  const backgroundImages = background.currentLayers.map(({ node, rect }) => {
    const href = "src" in node ? node.src : node.toDataURL();
    return createSvgElement("image", { ...rect, href, preserveAspectRatio: "none" });
  });
  const legend = createLegend(explorer);
  const [headingText, captionText] = withText
    ? [buildHeading(explorer), buildCaption(explorer)]
    : ["", ""];
  const heading = createParagraph(headingText, HEADING_STYLE, 0, width);
  const plotTop = heading.bottom + TEXT_MARGIN + legend.extraHeight;
  const caption = createParagraph(captionText, CAPTION_STYLE, plotTop + plot.size.height, width);
  const plotlySvg = await plot.exportSvgElement();
  setAxisTextWidths(plotlySvg, plot.size);

  const height = caption.bottom + TEXT_MARGIN;
  const viewBox = `0 0 ${width} ${height}`;
  const textStyle = { lang: catalog.language, "font-family": FONT_FAMILY, fill: theme.textColour };
  const root = createSvgElement(
    "svg",
    { width, height, viewBox, ...textStyle },
    createSvgElement("rect", { width, height, fill: theme.backgroundColour }),
    heading.lines,
    createSvgElement(
      "g",
      { transform: `translate(0,${plotTop})` },
      createSvgElement("g", { "clip-path": "url(#kv-area)" }, backgroundImages),
      plotlySvg,
      legend.node,
      layers,
    ),
    caption.lines,
  );
  return new XMLSerializer().serializeToString(root).replace(CONTROL_CHARACTERS, " ");
}

/** @param {Explorer} explorer */
export async function exportSvg(explorer) {
  return new Blob([await serializePlot(explorer, { withText: true })], { type: "image/svg+xml" });
}

/** @param {Explorer} explorer @returns {Promise<Blob>} */
export async function exportPng(explorer) {
  const image = createElement("img", { src: URL.createObjectURL(await exportSvg(explorer)) });
  await image.decode();
  const [width, height] = [image.width * PNG_SCALE, image.height * PNG_SCALE];
  const canvas = createElement("canvas", { width, height });
  requireValue(canvas.getContext("2d")).drawImage(image, 0, 0, width, height);
  URL.revokeObjectURL(image.src);
  return requireValue(await new Promise((resolve) => canvas.toBlob(resolve)));
}

/**
 * Return a copy of `figure` with its axes and legend, but no rows.
 * @param {FigureView} figure @returns {FigureView}
 */
function createBlankFigure(figure) {
  const data = figure.plotly.data.map((trace) => ({ ...trace, x: [null], y: [null] }));
  return { ...figure, stackLabels: [], plotly: { ...figure.plotly, data } };
}

/**
 * Render the plot of a handout off screen, black on white and sized for a printed page.
 * @param {Explorer} liveExplorer @param {Layers} layers
 * @param {boolean} isWorksheet True for a worksheet, which hides the answer; false for its key.
 */
export async function renderHandoutSvg(liveExplorer, layers, isWorksheet) {
  const { plot, viewport, slider } = liveExplorer;
  const { figure, answer } = liveExplorer.viewModels;
  // In a short exercise, the student plots the rows.
  const isBlank = isWorksheet && figure.isExercise;
  const defaultBox =
    figure.isExercise && figure.view !== "map" ? viewport.fullBox : viewport.initialBox;
  const explorer = createStaticExplorer(
    plot.isZoomed && !isWorksheet ? plot.requestedBox : defaultBox,
  );
  const container = createElement("div", { class: "kv-offscreen", inert: true }, explorer.node);
  document.body.append(container);
  try {
    const viewModels = { ...layers, figure: isBlank ? createBlankFigure(figure) : figure, answer };
    const question = { text: "", lesson: null, basis: null, isHidden: isWorksheet };
    await renderStaticScene(explorer, viewModels, slider.k, question);
    if (isBlank) explorer.overlay.aboveStarGroup.replaceChildren();
    return await serializePlot(explorer, { withText: !isWorksheet });
  } finally {
    explorer.plot.disposeFigure();
    container.remove();
  }
}
