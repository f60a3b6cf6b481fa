// Measures the height between the top of an element and the bottom of the first screen.

/**
 * Keep the CSS property `--kv-available-height` of `element` up to date.
 * @param {HTMLElement} element
 */
export function trackAvailableHeight(element) {
  /** @type {WeakSet<Element>} */
  const observedAncestors = new WeakSet();
  // Resizing an element in its observer's callback raises a loop error, so wait for the next frame.
  const scheduleUpdate = () => requestAnimationFrame(updateHeight);
  const observer = new ResizeObserver(scheduleUpdate);

  function updateHeight() {
    if (!element.offsetParent) return;
    let { top } = element.getBoundingClientRect();
    for (let ancestor = element.parentElement; ancestor; ancestor = ancestor.parentElement) {
      top += ancestor.scrollTop;
      // Content that grows above `element` resizes one of its ancestors.
      if (!observedAncestors.has(ancestor)) observer.observe(ancestor);
      observedAncestors.add(ancestor);
    }
    element.style.setProperty("--kv-available-height", `${Math.floor(innerHeight - top)}px`);
  }

  observer.observe(element);
  addEventListener("resize", scheduleUpdate);
}
