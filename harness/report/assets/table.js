
const FIRST_ROWS = 25;
const MORE_ROWS = 200;

/** @typedef {{symbol: number, name: string, object: string, base: number, cost: number,
 *   change: number, low: number|null, high: number|null}} Row */

/** @param {object} view @param {boolean} inclusive @returns {Row[]} */
function symbolRows(view, inclusive) {
  const judged = new Map((view.changes ?? []).map(([symbol, ...both]) => [symbol, both[Number(inclusive)]]));
  return view.symbols.map(([name, object, ...costs], symbol) => {
    const [base, cost] = costs.slice(inclusive ? 2 : 0);
    const [change, low, high] = judged.get(symbol) ?? [null, null, null];
    return { symbol, name, object, base, cost, change: change ?? cost / base - 1, low, high };
  }).filter(({ base, cost }) => base > 0 || cost > 0);
}

/** Only a change that its interval sets apart from zero gets a colour. @param {Row} row */
function toneOf({ low, high }) {
  return low !== null && low > 0 ? "grew" : high !== null && high < 0 ? "shrank" : "faint";
}

/** The bar's scale is logarithmic, from half to double. @param {Row} row */
function intervalCell(row) {
  if (row.low === null || row.high === null) return "";
  const position = (/** @type {number} */ change) =>
    50 + 50 * Math.max(-1, Math.min(0.94, Math.log2(Math.max(1 + change, 0))));
  const bar = element("span");
  bar.style.left = `${position(row.low)}%`;
  bar.style.width = `${position(row.high) - position(row.low)}%`;
  const [low, high] = [row.low, row.high].map((end) => (end >= 0 ? "+" : "") + formatShare(end));
  return element(`span.${toneOf(row)}`, `${low} to ${high}`, element("span.range", bar));
}

/** @param {object} view @param {number} total of the new side
 * @returns {{title: string, text?: boolean, key: (row: Row) => number|string,
 *   cell: (row: Row) => Node|string}[]} */
function symbolColumns(view, total) {
  const cost = (/** @type {number} */ value) => formatCost(value, view.unit);
  const names = [
    { title: "Symbol", text: true, key: (row) => row.name, cell: (row) => element("code", row.name) },
    { title: "Object", text: true, key: (row) => row.object, cell: (row) => element("span.faint", row.object) },
  ];
  const costs = [
    { title: view.compared ? "New" : "Cost", key: (row) => row.cost, cell: (row) => cost(row.cost) },
    view.unit !== "percent" && { title: "Share", key: (row) => row.cost, cell: (row) => formatShare(row.cost / total || 0) },
  ].filter(Boolean);
  if (!view.compared) return [...names, ...costs];
  return [...names, { title: "Base", key: (row) => row.base, cell: (row) => cost(row.base) }, ...costs,
    { title: "Difference", key: (row) => Math.abs(row.cost - row.base),
      cell: (row) => (row.cost > row.base ? "+" : "") + cost(row.cost - row.base) },
    { title: "Change", key: (row) => row.change, cell: (row) => element(`span.${toneOf(row)}`, formatChange(row.change)) },
    { title: "95% interval", key: (row) => row.low ?? -Infinity, cell: intervalCell }];
}

/** A sortable table, which makes elements only for the rows that it shows.
 * @param {object} view @param {number} total @param {(symbol: number) => void} chosen */
function symbolTable(view, total, chosen) {
  const columns = symbolColumns(view, total);
  const state = { inclusive: false, filter: "", shown: FIRST_ROWS, descending: true,
    column: columns.find(({ title }) => title === "Difference" || title === "Cost") };
  const body = element("tbody");
  const more = button("plain", () => update({ shown: state.shown + MORE_ROWS }), "Show more");
  const count = element("span.faint.count");
  const headers = columns.map((column) => element(column.text ? "th.text" : "th", button("",
    () => update({ column, descending: column === state.column ? !state.descending : !column.text }),
    column.title)));

  /** @param {Row} row */
  function tableRow(row) {
    const node = element("tr", ...columns.map(({ text, cell }) => element(text ? "td.text" : "td", cell(row))));
    node.firstChild.title = row.name;
    node.addEventListener("click", () => chosen(row.symbol));
    return node;
  }

  /** @param {Partial<typeof state>} changes */
  function update(changes) {
    const { inclusive, filter, shown, descending, column } = Object.assign(state, changes);
    const rows = symbolRows(view, inclusive).filter(({ name, object }) =>
      name.toLowerCase().includes(filter) || object.toLowerCase().includes(filter));
    rows.sort((a, b) => (descending ? -1 : 1) * ascending(column.key(a), column.key(b)));
    body.replaceChildren(...rows.slice(0, shown).map(tableRow));
    headers.forEach((header, index) => {
      header.ariaSort = columns[index] !== column ? null : descending ? "descending" : "ascending";
    });
    more.hidden = rows.length <= shown;
    count.textContent = `${Math.min(shown, rows.length)} of ${rows.length}`
      + (view.unlisted > 0 ? `; ${view.unlisted} smaller ones are left out` : "");
  }

  update({});
  const filter = searchBox("Filter symbols", (text) => update({ filter: text, shown: FIRST_ROWS }));
  filter.classList.add("push");
  return element("section.card.stack.tight.symbols",
    element("div.row", element("h2", "Symbols"),
      choice(["Self", "With callees"], (index) => update({ inclusive: index === 1 })).node, filter),
    element("div.scroll", element("table", element("thead", element("tr", ...headers)), body)),
    element("div.row", count, more));
}
