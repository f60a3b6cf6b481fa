// Keeps the tab's work across an unload of the page.

/** @import { Slider } from "../controls/slider.js" */
/** @import { WorkStore } from "../transport/storage.js" */

/** @param {WorkStore} store @param {Slider} slider */
export function installUnloadHandlers(store, slider) {
  addEventListener("beforeunload", (event) => {
    // A cell or field commits its text when it loses the focus.
    if (document.activeElement instanceof HTMLInputElement) document.activeElement.blur();
    slider.commitK();
    store.prepareUnload();
    if (store.writer.hasUnsavedWork) event.preventDefault();
  });
  addEventListener("pagehide", () => store.prepareUnload());
  // A phone may discard a hidden tab without any further event.
  document.addEventListener("visibilitychange", () => store.prepareUnload());
}

/** Reload the page, unless that would lose changes. @param {WorkStore} store */
export async function reloadIfSaved({ writer }) {
  await writer.flushWrites();
  if (!writer.hasUnsavedWork && writer.failure !== "forgotten") location.reload();
}
