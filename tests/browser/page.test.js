// One file, so that all the views share a server and a browser.

import "./browse.js";
import "./play.js";
import "./review.js";
import "./understand.js";
