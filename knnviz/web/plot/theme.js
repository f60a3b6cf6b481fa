// The colours and font of the page, which Plotly and the overlay need as literal values.

/** @typedef {{ textColour: string, backgroundColour: string, fontFamily: string }} Theme */

/** @param {Element} element @returns {Theme} */
export function readTheme(element) {
  const style = getComputedStyle(element);
  return {
    textColour: style.color,
    backgroundColour: style.getPropertyValue("--st-background-color").trim() || "white",
    fontFamily: style.fontFamily,
  };
}

/** @param {Theme} theme @param {Theme | null} other */
export function hasSameColours(theme, other) {
  return (
    theme.textColour === other?.textColour && theme.backgroundColour === other.backgroundColour
  );
}
