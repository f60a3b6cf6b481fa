// The site's first script. It applies the stored theme before the first paint, and loads main.js if
// the browser can run it. It is a classic script in old syntax, so that any browser can report that
// it cannot.

{
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const LOAD_ERROR = "knnviz could not be loaded. Check your connection, then reload the page.";
  const FILE_URL_ERROR =
    "knnviz cannot run from a file on disk. Put its directory on a web host, or run " +
    "“python -m http.server --bind 127.0.0.1” in it and open http://127.0.0.1:8000.";

  const supportsModuleWorkers = () => {
    let isTypeRead = false;
    const options = Object.defineProperty({}, "type", {
      get() {
        isTypeRead = true;
        throw new Error("Stop before a worker is created.");
      },
    });
    try {
      new Worker("data:,", options).terminate();
    } catch (_error) {}
    return isTypeRead;
  };

  const findEnvironmentError = () => {
    if (location.protocol === "file:") return FILE_URL_ERROR;
    const missingFeatures = [
      typeof WebAssembly === "undefined" && "WebAssembly",
      !supportsModuleWorkers() && "module workers",
      typeof DecompressionStream === "undefined" && "DecompressionStream",
    ].filter(Boolean);
    if (!missingFeatures.length) return null;
    return (
      `This browser cannot run knnviz, as it lacks ${missingFeatures.join(" and ")}. ` +
      "Open this page in a current version of Chrome, Edge, Firefox or Safari."
    );
  };

  /** @param {string} message */
  const showError = (message) => {
    const node = /** @type {HTMLElement} */ (document.getElementById("kv-site-error"));
    node.textContent = message;
    node.hidden = false;
    document.body.dataset.kvPython = "failed";
  };

  try {
    // theme_select.js stores it.
    document.documentElement.dataset.kvTheme = localStorage.getItem("knnviz-theme") || "system";
  } catch (_error) {
    // Storage is blocked, so the system's theme applies.
  }

  // This event follows the deferred plotly.js.
  document.addEventListener("DOMContentLoaded", () => {
    const error = findEnvironmentError() || (!("Plotly" in window) && LOAD_ERROR);
    if (error) return showError(error);
    const main = document.createElement("script");
    main.type = "module";
    main.src = new URL("main.js", script.src).href;
    main.onerror = () => showError(LOAD_ERROR);
    // A syntax error or an exception in a module is reported to `window`, before the load event.
    const handleStartError = () =>
      showError("knnviz could not start. Reload the page, or update this browser.");
    addEventListener("error", handleStartError);
    addEventListener("kv-start-error", handleStartError);
    addEventListener("kv-load-error", () => showError(LOAD_ERROR));
    main.onload = () => removeEventListener("error", handleStartError);
    document.head.appendChild(main);
  });
}
