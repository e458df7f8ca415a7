
/** One dot for each run, on an axis that the sides share.
 * @param {Node|string} title @param {number[][]} sides base and new values @param {string} unit
 * @param {string} tone the class of the new side's dots */
function stripPlot(title, sides, unit, tone) {
  const all = sides.flat();
  const [least, most] = [Math.min(...all), Math.max(...all)];
  // The axis spans at least a fifth of the value, so that a trifle does not look like a gulf.
  const margin = Math.max(0, 0.2 * most - (most - least)) / 2;
  const [low, high] = [least - margin, most + margin];
  const place = (/** @type {HTMLElement} */ node, /** @type {number} */ value) => {
    node.style.left = `${high > low ? (100 * (value - low)) / (high - low) : 50}%`;
    node.title = formatCost(value, unit);
    return node;
  };
  const lanes = sides.map((values, side) => {
    if (values.length === 0) return null;
    const dots = values.map((value, index) => {
      const dot = place(element("span.dot"), value);
      dot.style.top = `${1 + ((index * 7) % 12)}px`;
      return dot;
    });
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
    return element(`div.lane.${side === NEW ? `new.${tone}` : "base"}`,
      element("span.faint", sides[BASE].length > 0 && ["base", "new"][side]),
      element("div.track", ...dots, place(element("span.mean"), mean)),
      element("span", formatCost(mean, unit)));
  });
  return element("div.strip", element("h3", title), ...lanes,
    element("div.ends", element("span", formatCost(low, unit)), element("span", formatCost(high, unit))));
}

/** @param {object} view @param {string} totalTitle
 * @param {HTMLElement} [first] the plot of the chosen finding */
function runsCard(view, totalTitle, first) {
  const sides = view.compared ? view.runs : [[], view.runs[NEW]];
  const plot = (/** @type {string} */ title, /** @type {string} */ key, /** @type {string} */ unit) => {
    const values = sides.map((batches) => batches.map((batch) => batch[key]));
    return values[NEW].some((value) => value > 0) && stripPlot(title, values, unit, "");
  };
  // Runs compared by share are of unlike machines, and each adds up to 100%.
  const plots = view.unit === "percent" ? [] : [plot(totalTitle, "total", view.unit),
    plot("Wall time, less queueing for a CPU", "wall", "nanoseconds"), plot("Peak memory", "memory", "bytes")];
  if (!first && !plots.some(Boolean)) return null;
  const averaged = sides.flat().some((batch) => batch.runs > 1);
  return element("section.card.stack.tight.runs",
    element("div.row", element("h2", "Runs"),
      element("span.legend", averaged ? "A dot averages neighbouring runs." : "A dot is a run; the bar is the mean.")),
    element("div.strips", first, ...plots));
}
