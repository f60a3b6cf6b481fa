// The stages of the walkthrough, and the animation helper that its parts share.

// Indices into `WalkthroughView.stageTitles`. styles/walkthrough.css uses them as `data-stage`.
export const STAGE = Object.freeze({ measure: 0, sort: 1, take: 2, count: 3, choose: 4 });

/**
 * Animate `element` into its current style, unless the user prefers reduced motion.
 * @param {Element} element @param {Keyframe[]} keyframes
 * @param {number} durationMs @param {number} [delayMs]
 */
export function animateElement(element, keyframes, durationMs, delayMs = 0) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const timing = { duration: durationMs, delay: delayMs };
  element.animate(keyframes, { ...timing, easing: "ease-in-out", fill: "backwards" });
}

/** @param {Element} element @param {number} delayMs */
export function animateFadeIn(element, delayMs) {
  animateElement(element, [{ opacity: 0, offset: 0 }], 250, delayMs);
}

/**
 * Return when the measurement of a row starts. The plot and the list share this schedule.
 * @param {number} tableIndex @param {number} rowCount
 */
export function getMeasureDelayMs(tableIndex, rowCount) {
  return tableIndex * Math.min(140, 1100 / rowCount);
}
