// Serves the site from a cache, so that a later visit downloads nothing and works offline.
//
// The build fills in the version, so the browser's update check finds each new release. That is
// cached completely before it replaces this one, and is used from the next page load.

const VERSION = "{{version}}";
const ASSET_PATHS = "{{asset_paths}}".split(" ");

// The type check has the globals of a window, not those of a service worker.
const worker = /** @type {any} */ (self);
const SITE_URL = new URL(".", location.href).href;
// Caches are shared by all sites of an origin, so each is named by the URL of its release.
const CACHE_PREFIX = `knnviz ${SITE_URL}`;
const CACHE_NAME = `${CACHE_PREFIX}${VERSION}/`;
const VERSION_DIRECTORY = /^[^/]+\/$/;

/** @typedef {Event & { waitUntil(promise: Promise<unknown>): void }} ExtendableEvent */
/** @typedef {ExtendableEvent & { request: Request, respondWith(response: Promise<Response>): void }} FetchEvent */

async function cacheRelease() {
  const index = await fetch(SITE_URL, { cache: "no-cache" });
  const html = await index.text();
  // During a deployment, the host may still serve the previous index.html. The install then fails,
  // and the browser tries again at the next visit.
  if (!html.includes(`"${VERSION}/`)) throw new Error(`index.html is not of version ${VERSION}.`);
  const cache = await caches.open(CACHE_NAME);
  await Promise.all(ASSET_PATHS.map((path) => cacheAsset(cache, `${SITE_URL}${VERSION}/${path}`)));
  // A copy, as a navigation rejects a response that was redirected.
  await cache.put(SITE_URL, new Response(html, { headers: index.headers }));
  await worker.skipWaiting();
}

/** @param {Cache} cache @param {string} url A versioned URL, so a cached response is never stale. */
async function cacheAsset(cache, url) {
  // The HTTP cache may hold an error response.
  await cache
    .add(new Request(url, { cache: "force-cache" }))
    .catch(() => cache.add(new Request(url, { cache: "reload" })));
}

/** Delete this site's other releases, except those that an open tab has locked. */
async function deleteUnusedCaches() {
  const { held = [] } = await navigator.locks.query();
  const retainedNames = [CACHE_NAME, ...held.map((lock) => lock.name)];
  const names = await caches.keys();
  // The cache of a newer release must not be deleted.
  const { installing, waiting, active } = worker.registration;
  if (installing || waiting || (worker.serviceWorker ?? active) !== active) return;
  for (const name of names) {
    const isOfThisSite =
      name.startsWith(CACHE_PREFIX) && VERSION_DIRECTORY.test(name.slice(CACHE_PREFIX.length));
    if (isOfThisSite && !retainedNames.includes(name)) await caches.delete(name);
  }
}

/** @param {FetchEvent} event */
function handleFetch(event) {
  const { request } = event;
  if (request.method !== "GET" || !request.url.startsWith(SITE_URL)) return;
  const path = request.url.slice(SITE_URL.length).split(/[?#]/)[0];
  const isIndex = path === "" || path === "index.html";
  // An asset may be of an earlier release, which an open tab still runs.
  const cacheName = isIndex ? CACHE_NAME : `${CACHE_PREFIX}${path.split("/")[0]}/`;
  const cachedResponse = caches
    .match(isIndex ? SITE_URL : SITE_URL + path, { cacheName, ignoreVary: true })
    .catch(() => undefined);
  event.respondWith(cachedResponse.then((response) => response ?? fetch(request)));
  if (isIndex) event.waitUntil(deleteUnusedCaches());
}

worker.addEventListener("install", (/** @type {ExtendableEvent} */ event) =>
  event.waitUntil(cacheRelease()),
);
worker.addEventListener("activate", (/** @type {ExtendableEvent} */ event) =>
  event.waitUntil(Promise.all([worker.clients.claim(), deleteUnusedCaches()])),
);
worker.addEventListener("fetch", handleFetch);
