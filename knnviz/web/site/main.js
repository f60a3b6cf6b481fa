// Entry point of the static site. The page's modules translate text as they load.

import { loadLanguage } from "../language.js";

try {
  await loadLanguage(new URL("..", import.meta.url));
  await import("./site_page.js");
} catch (error) {
  // start.js shows it. A failed download is a TypeError.
  dispatchEvent(new Event(error instanceof TypeError ? "kv-load-error" : "kv-start-error"));
  console.error(error);
}
