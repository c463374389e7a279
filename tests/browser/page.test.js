// One file, so that all the views share a server and a browser.

import "./browse.js";
import "./play.js";
import "./research.js";
import "./review.js";
import "./state.js";
import "./trainer.js";
import "./understand.js";
import "./walk.js";
