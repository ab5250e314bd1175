// The server renders everything. These modules put what it sends in place, tie
// findings to their passages, and add keys.

import "./facts.js";
import "./forms.js";
import "./keys.js";
import "./upload.js";
import "./view.js";
import { find, reviewPath } from "./dom.js";
import { restoreDrafts } from "./drafts.js";
import { followLink } from "./findings.js";
import { poll, refresh } from "./live.js";

if (reviewPath) {
  addEventListener("hashchange", followLink);
  if (find("#rest .absent")) await refresh(); // a draft or the link may need one of the later cards
  restoreDrafts();
  followLink();
  void poll();
}
