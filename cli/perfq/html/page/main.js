/* Puts the page together from the data that perfq wrote into it. */
import { balanceSection } from "./balance.js";
import { counterSection } from "./counters.js";
import { element, missing } from "./dom.js";
import { drawAll } from "./figure.js";
import { flameSection } from "./flame.js";
import { histogramSection } from "./histogram.js";
import { matrixSection } from "./matrix.js";
import { findingsSection, headline, overviewSection } from "./overview.js";
import { profileSection } from "./profile.js";
import { seriesSection } from "./series.js";
import { themeSwitch } from "./theme.js";
import { timelineSection } from "./timeline.js";

/** @typedef {(data: Data) => import("./dom.js").Child[]} Maker */

/** @type {[id: string, title: string, question: string, make: Maker][]} */
const SECTIONS = [
  ["overview", "Overview", "Where did the time go?", overviewSection],
  ["findings", "Findings", "What is there to fix?", findingsSection],
  ["timeline", "Timeline", "What happened, call by call?", timelineSection],
  ["profile", "Profile", "How long did each routine take?", profileSection],
  ["flame", "Flame graph", "What calls what?", flameSection],
  ["balance", "Balance", "Do all ranks have the same work?", balanceSection],
  ["matrix", "Matrix", "Who sent how much to whom?", matrixSection],
  ["counters", "Counters", "What did the processor count?", counterSection],
  ["series", "Series", "What changed as the job ran?", seriesSection],
  ["histograms", "Histograms", "Many small calls, or a few large ones?", histogramSection],
];

/**
 * A fault in one section must not cost the reader the others.
 * @param {Maker} make
 * @param {Data} data
 */
function contents(make, data) {
  try {
    return make(data);
  } catch (error) {
    console.error(error);
    return [missing({ missing: `This section could not be drawn: ${error}`, remedy: null })];
  }
}

/** @param {Data} data */
function build(data) {
  const links = SECTIONS.map(([id, title]) => element("a", { href: `#${id}` }, title));
  const bar = element("header", {},
    element("span", { class: "brand" }, "perfd"),
    element("nav", { "aria-label": "Sections" }, ...links),
    themeSwitch());
  const sections = SECTIONS.map(([id, title, question, make]) => element(
    "section",
    { id, "aria-labelledby": `${id}-title`, tabindex: "-1" },
    element("div", { class: "section-head" },
      element("h2", { id: `${id}-title` }, title), element("p", {}, question)),
    ...contents(make, data),
  ));
  document.title = `Job ${data.run.name}: ${data.run.program} · perfd`;
  document.body.append(bar, element("main", {}, ...headline(data), ...sections),
    element("footer", {}, `Made by perfq ${data.version}. All of the data is in this file.`));
}

build(JSON.parse(String(/** @type {Element} */ (document.getElementById("data")).textContent)));
drawAll();
const linked = document.getElementById(location.hash.slice(1));
if (linked) linked.scrollIntoView();
document.documentElement.dataset.ready = "";
