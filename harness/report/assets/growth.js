
const PLOT = { width: 420, height: 220, left: 58, right: 26, top: 10, bottom: 24 };

/** @param {string} tag @param {Object<string, string|number>} attributes @param {...(Node|string)} children */
function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/** @param {number} low @param {number} high @param {number} from @param {number} to */
function logAxis(low, high, from, to) {
  return (/** @type {number} */ value) =>
    from + ((to - from) * Math.log(Math.min(Math.max(value, low), high) / low)) / Math.log(high / low);
}

/** Round values between two bounds, about five of them. @param {number} low @param {number} high */
function logTicks(low, high) {
  const decades = Math.log10(high / low);
  const digits = decades < 0.8 ? [1, 1.5, 2, 3, 5, 7] : decades < 1.8 ? [1, 2, 5] : decades < 3 ? [1, 3] : [1];
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power += Math.ceil(decades / 7))
    ticks.push(...digits.map((digit) => digit * 10 ** power));
  return ticks.filter((tick) => tick >= low && tick <= high);
}

/** @param {object} plot @param {string} unit */
function growthPlot(plot, unit) {
  const seen = plot.sides.map((side) => side?.points.filter(([, cost]) => cost > 0) ?? []);
  const costs = seen.flat().map(([, cost]) => cost);
  if (costs.length === 0) return null;
  const sizes = plot.sides[NEW].points.map(([size]) => size);
  const [low, high] = [Math.min(...costs) / 1.7, Math.max(...costs) * 1.7];
  const x = logAxis(sizes[0], sizes.at(-1), PLOT.left + 10, PLOT.width - PLOT.right);
  const y = logAxis(low, high, PLOT.height - PLOT.bottom, PLOT.top);
  const chart = shape("svg", { viewBox: `0 0 ${PLOT.width} ${PLOT.height}`, role: "img", "aria-label": `${plot.name} against N` });
  for (const tick of logTicks(low, high))
    chart.append(shape("path", { class: "grid", d: `M${PLOT.left} ${y(tick)}H${PLOT.width - PLOT.right + 10}` }),
      shape("text", { x: PLOT.left - 6, y: y(tick) + 4, "text-anchor": "end" }, formatCost(tick, unit)));
  let labelled = -Infinity;
  for (const size of sizes) {
    chart.append(shape("path", { class: "grid", d: `M${x(size)} ${PLOT.top}V${PLOT.height - PLOT.bottom}` }));
    if (x(size) - labelled < 44) continue;
    labelled = x(size);
    chart.append(shape("text", { x: labelled, y: PLOT.height - 8, "text-anchor": "middle" }, formatCost(size, "")));
  }
  const tones = ["base", plot.failed ? "new grew" : "new"];
  seen.forEach((points, side) => chart.append(shape("g", { class: tones[side] },
    shape("polyline", { points: points.map(([size, cost]) => `${x(size)},${y(cost)}`).join(" ") }),
    ...points.flatMap(([size, cost, error]) => [
      shape("path", { d: `M${x(size)} ${y(cost - 2 * error)}V${y(cost + 2 * error)}` }),
      shape("circle", { cx: x(size), cy: y(cost), r: 3.5 }, shape("title", {}, `N = ${size}: ${formatCost(cost, unit)}`))]))));
  return element("div.curve",
    element("h3.row", element("code", plot.name), plot.inclusive && element("span.faint", "with its callees"),
      element("span.push"),
      ...plot.sides.map((side, index) => side &&
        element(`span.${tones[index].replace(" ", ".")}`, `${["○ base", "● new"][index]} ${side.exponent}`))),
    chart);
}

/** @param {object|null} growth */
function growthCard(growth) {
  return growth && element("section.card.stack.tight.growth",
    element("div.row", element("h2", "Growth"),
      element("span.legend", "Cost of a run against N, on log-log axes: the slope is the exponent.",
        growth.rescaled && " The base is another machine's, scaled to the same largest run.")),
    element("div.curves", ...growth.plots.map((plot) => growthPlot(plot, growth.unit))));
}
