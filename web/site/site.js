// Starts the page of a static site. The workers must stand in for the server before the page asks anything.

import "./engine.js";
import "./main.js";
import "./tables.js";

if (navigator.serviceWorker?.controller) {
  // The site has been written again. The URL holds the state, and old scripts must not meet new code.
  navigator.serviceWorker.addEventListener("controllerchange", () => location.reload());
}
// Browsers offer this only over HTTPS and on localhost. Elsewhere the site works all the same, but not offline.
navigator.serviceWorker?.register("offline.js").catch(() => {});
