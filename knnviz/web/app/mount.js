// The only script that is embedded in Streamlit's page. It loads the other modules as files, which
// the browser caches, and passes each mount of the component to the page.

/** @import { MountData } from "../protocol.js" */

/**
 * @typedef {object} StreamlitMount The argument that Streamlit passes to a component.
 * @property {MountData} data
 * @property {HTMLElement} parentElement
 * @property {(name: string, value: unknown) => void} setStateValue
 */

/** @param {HTMLScriptElement | HTMLLinkElement} element */
function loadResource(element) {
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(element, { onload, onerror }));
  });
}

/** @param {StreamlitMount} mount */
async function loadPage({ data: { version }, parentElement }) {
  parentElement.textContent = "★ knnviz…";
  const baseUrl = new URL(`knnviz/${version}/`, document.baseURI).href;
  const href = `${baseUrl}styles.css`;
  const styles = Object.assign(document.createElement("link"), { rel: "stylesheet", href });
  const plotly = Object.assign(document.createElement("script"), { src: `${baseUrl}plotly.js` });
  /** @type {Promise<typeof import("../language.js")>} */
  const languageModule = import(`${baseUrl}language.js`);
  await Promise.all([
    ...[styles, plotly].map(loadResource),
    languageModule.then(({ loadLanguage }) => loadLanguage(baseUrl)),
  ]);
  /** @type {[typeof import("./page.js"), typeof import("../transport/connection.js")]} */
  const [{ Page }, { Connection }] = await Promise.all([
    import(`${baseUrl}app/page.js`),
    import(`${baseUrl}transport/connection.js`),
  ]);
  return new Page(version, {
    isSite: false,
    createConnection: (handlers) => new Connection(handlers),
  });
}

/** @param {StreamlitMount} mount */
export default function mountComponent(mount) {
  // Streamlit may evaluate this script once for each mount, so the page is shared through `window`.
  const globals = /** @type {{ knnviz?: ReturnType<typeof loadPage> }} */ (window);
  globals.knnviz ??= loadPage(mount);
  globals.knnviz.then(
    (page) => page.handleMount(mount),
    () => {
      mount.parentElement.textContent = "knnviz could not be loaded. Reload the page.";
    },
  );
}
