
const ROW_HEIGHT = 20;
const MOST_ROWS = 300; // browsers limit the height of a canvas
const MOST_ANCESTORS = 8;
const NARROWEST_FRAME = 0.6;
const NARROWEST_UNGROUPED = 2;

/** @param {string} from @param {string} to both #rrggbb @param {number} amount */
function blend(from, to, amount) {
  const channel = (/** @type {string} */ colour, /** @type {number} */ at) =>
    parseInt(colour.slice(at, at + 2), 16);
  const mixed = [1, 3, 5].map((at) => channel(from, at) * (1 - amount) + channel(to, at) * amount);
  return `rgb(${mixed.map(Math.round).join()})`;
}

/** A flame graph with its controls; differential where the view has two sides. */
class Flame {
  /** @param {object} view what html_view.c wrote */
  constructor(view) {
    this.view = view;
    this.frames = buildTree(view.tree);
    this.roots = [this.frames[0], invertTree(this.frames)];
    this.root = this.focus = this.roots[0];
    this.side = view.compared ? BOTH : NEW;
    /** @type {boolean[]} */ this.matches = [];
    /** @type {Set<Frame>} */ this.path = new Set();
    /** @type {Set<Frame>} */ this.ends = new Set();
    /** @type {{frame: Frame, x: number, width: number, above: boolean}[][]} */ this.rows = [];

    this.canvas = document.createElement("canvas");
    Object.assign(this.canvas, { role: "img", ariaLabel: "Flame graph; the table below has its figures" });
    this.scroller = element("div.graph", this.canvas);
    this.tooltip = element("div.tooltip");
    this.tooltip.hidden = true;
    this.node = element("section.card.stack.tight.flame", this.controls(), this.scroller,
      this.legend(), this.tooltip);
    this.canvas.addEventListener("mousemove", (event) => this.hover(event));
    this.canvas.addEventListener("mouseleave", () => { this.tooltip.hidden = true; });
    this.canvas.addEventListener("click", (event) => this.zoom(this.frameAt(event) ?? this.focus));
  }

  controls() {
    this.direction = choice(["Top down", "Callers up"], (index) => {
      this.root = this.roots[index];
      this.reset();
    });
    const widths = choice(["Both", "Base", "New"], (index) => {
      this.side = [BOTH, BASE, NEW][index];
      this.zoom(this.focus.cost[this.side] > 0 ? this.focus : this.root);
    });
    widths.node.title = "Which side sets the widths";
    this.found = element("span.faint.push.found");
    this.resetButton = button("plain", () => this.reset(), "Reset");
    return element("div.row", element("h2", "Flame graph"), this.direction.node,
      this.view.compared && widths.node, this.resetButton, this.found,
      searchBox("Search frames", (text) => this.search(text)));
  }

  legend() {
    const { compared, estimated, foldedBelow, unit, drift } = this.view;
    const key = (/** @type {string} */ name, /** @type {string} */ label) => {
      const swatch = element(`span.swatch.${name}`);
      if (name !== "gone") swatch.style.background = `var(--flame-${name})`;
      return element("span", swatch, label);
    };
    const keys = compared
      ? [key("grew", "grew"), key("same", "unchanged"), key("shrank", "shrank"), key("gone", "gone")]
      : [key("warm", "user"), key("kernel", "kernel")];
    const remarks = [
      estimated && "Stacks are estimated from call edges.",
      foldedBelow > 0 && `Frames up to ${formatCost(foldedBelow, unit)} count as their callers.`,
      compared && drift !== 1 && "Colours allow for the machine's speed.",
      "Click a frame to zoom.",
    ];
    return element("div.row.legend", ...keys, element("span.push", remarks.filter(Boolean).join(" ")));
  }

  /** @param {Frame} frame @returns {string} */
  nameOf(frame) {
    if (frame.isGroup) return `(${frame.children.length} narrow frames)`;
    return frame.parent ? this.view.symbols[frame.symbol][0] : "all";
  }

  /** @param {Frame} frame */
  isMatch(frame) {
    return (frame.isGroup ? frame.children : [frame]).some(({ symbol }) => this.matches[symbol]);
  }

  /** @param {Frame} frame */
  zoom(frame) {
    this.focus = frame;
    this.tooltip.hidden = true;
    this.draw();
    this.scroller.scrollTop = 0;
  }

  reset() {
    this.path.clear();
    this.ends.clear();
    this.zoom(this.root);
  }

  /** @param {string} text in lower case */
  search(text) {
    this.matches = text ? this.view.symbols.map(([name]) => name.toLowerCase().includes(text)) : [];
    const side = this.side === BASE ? BASE : NEW;
    const share = matchedCost(this.frames, this.matches, side) / (this.frames[0].cost[side] || 1);
    this.found.textContent = !text ? "" : this.matches.includes(true) ? `${formatShare(share)} matched` : "no match";
    this.draw();
  }

  /** Lights up the way to a symbol, and zooms where it would be hard to see.
   * @param {number} symbol @param {string[]} via */
  showPath(symbol, via) {
    const { ends, start } = findPath(this.frames, symbol, via, (frame) => this.nameOf(frame));
    this.direction.set(0);
    this.root = this.roots[0];
    this.ends = new Set(ends);
    this.path.clear();
    for (let frame of ends) {
      for (; frame && !this.path.has(frame); frame = frame.parent) this.path.add(frame);
    }
    const isWide = (/** @type {Frame} */ frame) => ends[0].cost[this.side] > 0.06 * frame.cost[this.side];
    let focus = start && ends[0].cost[this.side] > 0 ? ends[0] : this.root;
    let rows = 0;
    while (focus.parent && isWide(focus.parent) && rows++ < MOST_ROWS / 2) focus = focus.parent;
    this.zoom(focus);
    const row = this.rows.findIndex((boxes) => boxes.some(({ frame }) => frame === ends[0]));
    this.scroller.scrollTop = (row + 4) * ROW_HEIGHT - this.scroller.clientHeight;
  }

  /** @param {number} width */
  layOut(width) {
    const ancestors = [];
    for (let frame = this.focus.parent; frame; frame = frame.parent) ancestors.push(frame);
    ancestors.splice(MOST_ANCESTORS - 1, ancestors.length - MOST_ANCESTORS);
    this.rows = ancestors.reverse().map((frame) => [{ frame, x: 0, width, above: true }]);
    const scale = width / this.focus.cost[this.side];
    let row = [{ frame: this.focus, x: 0, width, above: false }];
    while (row.length > 0 && this.rows.length < MOST_ROWS) {
      this.rows.push(row);
      const next = [];
      for (let { frame, x, width: room } of row) {
        // A tower of hairlines would only make the graph tall.
        if (room < NARROWEST_UNGROUPED || (frame.isGroup && frame !== this.focus)) continue;
        for (const child of drawnChildren(frame, this.side, NARROWEST_UNGROUPED / scale)) {
          const childWidth = child.cost[this.side] * scale;
          if (childWidth >= NARROWEST_FRAME) next.push({ frame: child, x, width: childWidth, above: false });
          x += childWidth;
        }
      }
      row = next;
    }
  }

  /** @param {Frame} frame @param {(name: string) => string} colour @returns {string} */
  fillOf(frame, colour) {
    if (this.isMatch(frame)) return colour("flame-match");
    if (!this.view.compared) {
      if (frame.symbol < 0) return colour("flame-same");
      const [name, , , , , , inKernel] = this.view.symbols[frame.symbol];
      const shade = [...name.slice(0, 40)].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 101, 0) / 100;
      return inKernel ? blend(colour("flame-kernel"), colour("flame-same"), shade / 2)
        : blend(colour("flame-mild"), colour("flame-warm"), shade);
    }
    const base = frame.cost[BASE] * this.view.drift;
    const change = frame.cost[NEW] - base;
    // A few samples can double a tiny frame, so a change must matter to the run as well.
    const weight = Math.min(1, Math.abs(change) / (0.01 * this.frames[0].cost[BOTH]));
    const relative = Math.abs(change) / Math.max(base, frame.cost[NEW]) || 0;
    const strength = Math.min(1, 1.3 * Math.max(0, relative - 0.03) ** 0.7) * Math.sqrt(weight || 0);
    return blend(colour("flame-same"), colour(change > 0 ? "flame-grew" : "flame-shrank"), strength);
  }

  /** @param {CanvasRenderingContext2D} context @param {(name: string) => string} colour */
  hatching(context, colour) {
    const tile = Object.assign(document.createElement("canvas"), { width: 6, height: 6 });
    const pen = tile.getContext("2d");
    pen.fillStyle = blend(colour("flame-shrank"), colour("card"), 0.7);
    pen.fillRect(0, 0, 6, 6);
    pen.fillStyle = colour("flame-shrank");
    for (let step = 0; step < 12; step++) pen.fillRect((6 - (step >> 1) + (step & 1)) % 6, step >> 1, 1, 1);
    return context.createPattern(tile, "repeat");
  }

  draw() {
    const width = this.scroller.clientWidth;
    if (width === 0) return;
    this.layOut(width);
    this.resetButton.disabled = this.focus === this.root && this.path.size === 0;
    const height = this.rows.length * ROW_HEIGHT;
    const density = Math.min(window.devicePixelRatio, 2);
    Object.assign(this.canvas, { width: Math.round(width * density), height: Math.round(height * density) });
    this.canvas.style.height = `${height}px`;

    const style = getComputedStyle(document.documentElement);
    const known = new Map();
    const colour = (/** @type {string} */ name) =>
      known.get(name) ?? known.set(name, style.getPropertyValue(`--${name}`).trim()).get(name);
    const context = this.canvas.getContext("2d");
    context.scale(density, density);
    context.font = `12px ${colour("mono")}`;
    context.textBaseline = "middle";
    context.strokeStyle = colour("ink");
    context.lineWidth = 1.5;
    const pens = { colour, hatching: this.hatching(context, colour), letter: context.measureText("m").width };
    this.rows.forEach((boxes, row) => {
      for (const box of boxes) this.drawBox(context, box, row * ROW_HEIGHT, pens);
    });
  }

  /** @param {CanvasRenderingContext2D} context
   * @param {{frame: Frame, x: number, width: number, above: boolean}} box @param {number} y
   * @param {{colour: (name: string) => string, hatching: CanvasPattern, letter: number}} pens */
  drawBox(context, { frame, x, width, above }, y, pens) {
    const gone = this.view.compared && frame.cost[NEW] === 0 && frame.cost[BASE] > 0;
    const matched = this.isMatch(frame);
    const aside = this.path.size > 0 && !this.path.has(frame) && !matched;
    context.globalAlpha = above || aside ? 0.55 : 1;
    context.fillStyle = gone && !matched ? pens.hatching : this.fillOf(frame, pens.colour);
    context.fillRect(x, y, width > 2 ? width - 1 : width, ROW_HEIGHT - 1);
    if (this.ends.has(frame)) context.strokeRect(x + 0.75, y + 0.75, Math.max(width - 2.5, 0), ROW_HEIGHT - 2.5);

    const room = Math.floor((width - 9) / pens.letter);
    if (room < 3) return;
    const name = this.nameOf(frame);
    const figure = this.view.compared ? formatChange(frame.cost[NEW] / frame.cost[BASE] - 1)
      : formatShare(frame.cost[NEW] / this.root.cost[NEW] || 0);
    context.globalAlpha = above || aside ? 0.75 : 1;
    context.fillStyle = pens.colour("ink");
    context.fillText(name.length > room ? `${name.slice(0, room - 1)}…` : name, x + 4, y + ROW_HEIGHT / 2, width - 8);
    if (name.length + figure.length + 2 <= room) {
      context.fillText(figure, x + width - 5 - figure.length * pens.letter, y + ROW_HEIGHT / 2);
    }
  }

  /** @param {MouseEvent} event @returns {Frame|undefined} */
  frameAt(event) {
    const bounds = this.canvas.getBoundingClientRect();
    const left = event.clientX - bounds.left;
    const boxes = this.rows[Math.floor((event.clientY - bounds.top) / ROW_HEIGHT)];
    return boxes?.find(({ x, width }) => left >= x && left < x + width)?.frame;
  }

  /** @param {MouseEvent} event */
  hover(event) {
    const frame = this.frameAt(event);
    this.tooltip.hidden = !frame;
    if (!frame) return;
    const { compared, unit, symbols } = this.view;
    const describe = (/** @type {number[]} */ cost) => compared
      ? `${formatCost(cost[BASE], unit)} → ${formatCost(cost[NEW], unit)} ${formatChange(cost[NEW] / cost[BASE] - 1)}`
      : formatCost(cost[NEW], unit);
    this.tooltip.replaceChildren(
      element("p", element("code", this.nameOf(frame)), " ", element("span.faint", symbols[frame.symbol]?.[1])),
      element("p", `${describe(frame.cost)} · ${formatShare(frame.cost[NEW] / this.root.cost[NEW] || 0)} of the run`),
      element("p.faint", frame.self[BOTH] > 0 && `self ${describe(frame.self)}`));
    const { offsetWidth, offsetHeight, style } = this.tooltip;
    style.left = `${Math.max(0, Math.min(event.clientX + 12, innerWidth - offsetWidth - 24))}px`;
    style.top = `${event.clientY + (event.clientY + offsetHeight + 20 > innerHeight ? -offsetHeight - 10 : 18)}px`;
  }
}
