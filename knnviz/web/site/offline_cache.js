// The page's side of service_worker.js. Without HTTPS, or in a sandboxed frame, neither API is
// available, and the site works online only.

/**
 * Hold a lock until the tab closes, so that the service worker keeps this release's cache: the tab
 * needs it to restart Python, also after the host has replaced the release.
 * @param {URL} releaseUrl The directory of this version's assets.
 */
export function lockRelease(releaseUrl) {
  navigator.locks
    ?.request(`knnviz ${releaseUrl}`, { mode: "shared" }, () => new Promise(() => {}))
    .catch(() => {});
}

/** @param {URL} releaseUrl */
export async function installOfflineCache(releaseUrl) {
  try {
    await navigator.serviceWorker.register(new URL("../service_worker.js", releaseUrl));
  } catch (error) {
    console.info("The site is not stored for offline use.", error);
  }
}
