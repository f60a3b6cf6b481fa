// The app's page, connected to Python in a worker.

import { Page } from "../app/page.js";
import { requireValue } from "../dom.js";
import { translate } from "../i18n.js";
import { WorkerConnection } from "../transport/worker_connection.js";
import { installOfflineCache, lockRelease } from "./offline_cache.js";
import { PythonStatus } from "./python_status.js";
import { createThemeSelect } from "./theme_select.js";

/** Replace the English text that index.html shows before any script has run. */
function translateDocument() {
  document.title = translate("knnviz: watch k nearest neighbours vote");
  const footer = requireValue(document.querySelector("footer"));
  const link = requireValue(footer.querySelector("a"));
  link.textContent = translate("Licences");
  const text = translate(
    "knnviz runs in this browser, and your tables never leave it. It opens up to {megabytes} MB, {rows} rows and {columns} columns.",
    /** @type {Record<string, string>} */ (footer.dataset),
  );
  footer.replaceChildren(text, " ", link);
}

translateDocument();
const releaseUrl = new URL("..", import.meta.url);
const version = requireValue(releaseUrl.pathname.split("/").at(-2));
lockRelease(releaseUrl);

const pythonStatus = new PythonStatus(requireValue(document.querySelector("#kv-site-error")));
const page = new Page(version, {
  isSite: true,
  createConnection: (handlers) =>
    new WorkerConnection(handlers, (status, fraction) => {
      pythonStatus.renderStatus(status, fraction);
      // By now the files are in the HTTP cache, so they are not downloaded twice.
      if (status === "ready") installOfflineCache(releaseUrl);
    }),
});
const themeSelect = createThemeSelect(() => page.renderExplorer());
page.side.settingsPanel.node.querySelector("h2")?.after(themeSelect);
requireValue(document.querySelector("#kv-site-root")).replaceChildren(page.node, pythonStatus.node);
// For browser tests and benchmarks, as in app/mount.js.
Object.assign(window, { knnviz: page });
