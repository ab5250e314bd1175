// The server renders everything. These modules put what it sends in place, tie
// findings to their passages, and add keys.

import "./facts.js";
import "./forms.js";
import "./keys.js";
import "./upload.js";
import "./view.js";
import { reviewPath } from "./dom.js";
import { restoreDrafts } from "./drafts.js";
import { followLink } from "./findings.js";
import { poll } from "./live.js";

if (reviewPath) {
  restoreDrafts();
  addEventListener("hashchange", followLink);
  followLink();
  void poll();
}
