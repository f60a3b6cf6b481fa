"""Let all page loads of a tab use one Python worker, as the app's tests use one server.

Starting Python takes longer than most tests. Each page load still gets a new session.
"""

from playwright.sync_api import Page

from support.browser import open_blank_page
from support.site import SiteServer

_START_WORKER = """(workerUrl) => new Promise((resolve, reject) => {
  const worker = new Worker(workerUrl, { type: "module" });
  const channel = new BroadcastChannel("reused worker");
  let readyMessage;
  worker.onerror = () => reject(new Error(`${workerUrl} did not start.`));
  worker.onmessage = ({ data }) => {
    if (data.type === "crash") worker.onerror();
    if (data.type === "ready") resolve((readyMessage = data));
    else channel.postMessage(data);
  };
  channel.onmessage = ({ data }) =>
    data === "connect" ? channel.postMessage(readyMessage) : worker.postMessage(data);
})"""
_REPLACE_WORKER_CLASS = """
window.Worker = new Proxy(Worker, {
  construct(NativeWorker, [url, options]) {
    if (!String(url).endsWith("/site/worker.js")) return new NativeWorker(url, options);
    const channel = new BroadcastChannel("reused worker");
    // Each page load counts its connections from 1, and must not receive an earlier one's replies.
    const indexOffset = Date.now();
    const shiftIndex = (message, offset) =>
      "connectionIndex" in message
        ? { ...message, connectionIndex: message.connectionIndex + offset }
        : message;
    const worker = {
      postMessage: (message) => channel.postMessage(shiftIndex(message, indexOffset)),
      terminate: () => channel.close(),
    };
    channel.onmessage = ({ data }) => worker.onmessage({ data: shiftIndex(data, -indexOffset) });
    channel.postMessage("connect");
    return worker;
  },
});"""


def reuse_worker(tab: Page, owner_tab: Page, site: SiteServer) -> None:
    """Start a worker in `owner_tab`, which must stay open in the browser context of `tab`."""
    worker_path = next(site.directory.glob("*/site/worker.js")).relative_to(site.directory)
    open_blank_page(owner_tab, site.url)
    owner_tab.evaluate(_START_WORKER, site.url + worker_path.as_posix())
    tab.add_init_script(_REPLACE_WORKER_CLASS)
