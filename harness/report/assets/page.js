
const TONES = { regression: "grew", improved: "shrank", moved: "" };

/** The graph on the page, which must be drawn again when its size or colours change.
 * @type {Flame|null} */
let shownFlame = null;

/** @param {string} label */
function badge(label) {
  return element(`span.badge.${label}`, label);
}

/** @param {string[]} sentences */
function paragraphs(sentences) {
  return sentences.map((sentence) => element("p.faint", sentence));
}

/** @param {{location: string, touched: boolean}} place */
function placeMarks(place) {
  return [place.location && element("span.faint", place.location),
    place.touched && element("span.touched", "changed in this diff")];
}

/** @param {object} finding @param {() => void} chosen */
function findingButton(finding, chosen) {
  const callers = finding.via.flatMap((place, index) =>
    [index > 0 && element("span.faint", "←"),
      ...(place ? [element("code", place.name), ...placeMarks(place)] : [element("span", "…")])]);
  return button(`finding.${finding.kind}`, chosen,
    element("span", finding.kind !== "regression" && element("span.faint", finding.kind),
      element("code.subject", finding.subject), ...placeMarks(finding.place),
      element("span.push", `${finding.base} → ${finding.new}`),
      element(`b.${TONES[finding.kind]}`, finding.change),
      finding.interval && element("span.faint", `(${finding.interval})`)),
    element("span.faint", [finding.context, finding.viaLead].filter(Boolean).join("; ")),
    element("span", ...callers));
}

/** @param {object} place @param {string} unit */
function excerpt(place, unit) {
  const { file, lines } = place.source;
  const most = Math.max(...lines.map(([, , cost]) => cost));
  const rows = lines.flatMap(([number, text, cost], index) => {
    const heat = element("td", cost > 0 && formatCost(cost, unit));
    const filled = `${(100 * cost) / most}%`;
    if (cost > 0) heat.style.background = `linear-gradient(to left, var(--flame-warm) ${filled}, transparent ${filled})`;
    const row = element(number === place.line ? "tr.here" : "tr", heat, element("td", String(number)), element("td", text));
    const skipped = index > 0 && lines[index - 1][0] !== number - 1;
    return skipped ? [element("tr", element("td"), element("td", "⋯"), element("td")), row] : [row];
  });
  return element("div.excerpt.stack.tight",
    element("h3.row", element("code", place.name), ...placeMarks({ ...place, location: file })),
    element("div.listing", element("table", ...rows)));
}

/** The symbol, its nearest caller with a source, and whatever the diff touched, which comes first.
 * @param {object} finding @param {string} unit */
function sourceCard(finding, unit) {
  const places = [finding.place, ...finding.via].filter((place) => place?.source)
    .filter((place, index) => index < 2 || place.touched)
    .sort((a, b) => b.touched - a.touched);
  return places.length > 0 && element("section.card.stack.tight.source",
    element("div.row", element("h2", "Source"), element("span.legend", "The margin has each line's new cost.")),
    element("div.excerpts", ...places.map((place) => excerpt(place, unit))));
}

/** The graph and the table of a view. @param {object} view */
function explorer(view) {
  const flame = new Flame(view);
  const table = symbolTable(view, flame.root.cost[NEW], (symbol) => {
    flame.showPath(symbol, []);
    flame.node.scrollIntoView({ block: "nearest" });
  });
  return { flame, table };
}

/** @param {object} view */
function totalTitle(view) {
  return view.event ? `Total (${view.event})` : "Total";
}

/** @param {object} workload @param {HTMLElement[]} buttons of its findings */
function verdictCard(workload, buttons) {
  const parts = [
    workload.message && element("p", workload.message),
    workload.output.length > 0 && element("pre.output", workload.output.join("\n")),
    buttons.length > 0 && element("div.stack.tight.findings", ...buttons),
    workload.moreFindings > 0 && element("p.faint", `… and ${workload.moreFindings} more in the JSON report`),
    ...paragraphs(workload.remarks),
    workload.nextCommand && element("p", `${workload.nextReason} `, element("code.command", workload.nextCommand)),
  ].filter(Boolean);
  return parts.length > 0 && element("section.card.stack.tight",
    element("h2", buttons.length > 0 ? "Findings" : "Verdict"), ...parts);
}

/** @param {HTMLElement} main @param {object} workload */
function showWorkload(main, workload) {
  const { views, findings } = workload;
  const explorers = [];
  const buttons = findings.map((finding, index) => findingButton(finding, () => {
    show(finding.state, index);
    shownFlame?.node.scrollIntoView({ block: "nearest" });
  }));
  const states = choice(["Running", "Waiting"], (state) => show(state, -1));
  const details = element("div.stack");
  main.replaceChildren(
    element("header.row", badge(workload.label), element("h1", workload.name), element("span.total", workload.total),
      element("span.faint.push", [workload.effort, workload.against].filter(Boolean).join(", ")),
      views.every(Boolean) && states.node),
    verdictCard(workload, buttons) || "", growthCard(workload.growth) || "", details);

  /** @param {number} wanted running or waiting @param {number} index of a finding, or -1 */
  function show(wanted, index) {
    const state = views[wanted] ? wanted : 0;
    const view = views[state];
    press(buttons, index);
    states.set(state);
    shownFlame = null;
    if (!view) return;
    const finding = findings[index];
    const located = view.findings?.[index];
    const plot = located && stripPlot(element("code", finding.subject), located.runs, view.unit, TONES[finding.kind]);
    const runs = runsCard(view, state === 0 ? totalTitle(view) : "Waiting", plot);
    const { flame, table } = (explorers[state] ??= explorer(view));
    details.replaceChildren(...[flame.node, finding && sourceCard(finding, view.unit), runs, table].filter(Boolean));
    shownFlame = flame;
    if (located) flame.showPath(located.symbol, finding.via.filter(Boolean).map(({ name }) => name));
    else flame.reset();
  }

  const worst = findings.findIndex(({ kind }) => kind === "regression");
  show(findings[worst]?.state ?? 0, worst);
}

/** @param {object} data */
function showResult(data) {
  const main = element("main.stack");
  const open = (/** @type {number} */ index) => {
    press(tabs, index);
    showWorkload(main, data.workloads[index]);
  };
  const tabs = data.workloads.map(({ label, name }, index) =>
    button("", () => open(index), badge(label), " ", name));
  const several = tabs.length !== 1;
  document.body.append(element("div.stack",
    several && element("header.row", badge(data.label), element("h1", data.title)),
    several && element("nav.row", ...tabs), ...paragraphs(data.notes), main));
  if (tabs.length > 0) open(0);
}

/** @param {object} data */
function showProfile({ title, notes, profile }) {
  const { flame, table } = explorer(profile);
  const total = profile.unit !== "percent" && formatCost(flame.root.cost[NEW], profile.unit);
  document.body.append(element("main.stack",
    element("header.row", element("h1", title), element("span.total", total), element("span.faint", profile.event)),
    ...paragraphs(notes), flame.node,
    profile.runs[NEW].length > 1 && runsCard(profile, totalTitle(profile)), table));
  shownFlame = flame;
  flame.draw();
}

function start() {
  const data = JSON.parse(document.getElementById("data").textContent);
  (data.profile ? showProfile : showResult)(data);
  // The text report stays where scripts are blocked, as CI artifact viewers often do.
  document.getElementById("fallback").remove();
  const redraw = () => shownFlame?.draw();
  addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  addEventListener("keydown", (event) => event.key === "Escape" && shownFlame?.reset());
}

start();
