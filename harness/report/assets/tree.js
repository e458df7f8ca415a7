
/** A frame of the flame graph. Costs are [base, new].
 * @typedef {object} Frame
 * @property {number} symbol a row of the view's symbols; -1 for the root
 * @property {Frame|null} parent
 * @property {number[]} cost with everything beneath it; the third figure is the width that shows
 *   both sides, to which each stack gives its greater cost
 * @property {number[]} self
 * @property {Frame[]|null} children null until asked for
 * @property {boolean} [isGroup] it stands for its children, which are too narrow to draw
 * @property {Frame[][]} [walks] callers-up only: each leaf, and the frame that its walk has reached
 */

const BOTH = 2;

/** @param {number} symbol @param {Frame|null} parent @returns {Frame} */
function newFrame(symbol, parent) {
  return { symbol, parent, cost: [0, 0, 0], self: [0, 0, 0], children: [] };
}

/** @param {number[]} sum @param {number[]} cost */
function addCost(sum, cost) {
  for (let side = 0; side <= BOTH; side++) sum[side] += cost[side];
}

/** Every frame, the root first and a parent before its children.
 * @param {number[]} flat parent, symbol, base self and new self of each @returns {Frame[]} */
function buildTree(flat) {
  const frames = [];
  for (let at = 0; at < flat.length; at += 4) {
    const frame = newFrame(flat[at + 1], frames[flat[at]] ?? null);
    frame.self = [flat[at + 2], flat[at + 3], Math.max(flat[at + 2], flat[at + 3])];
    frame.parent?.children.push(frame);
    frames.push(frame);
  }
  for (let index = frames.length - 1; index >= 0; index--) {
    const frame = frames[index];
    addCost(frame.cost, frame.self);
    if (frame.parent) addCost(frame.parent.cost, frame.cost);
  }
  for (const frame of frames) sortChildren(frame);
  return frames;
}

/** @param {Frame} frame */
function sortChildren(frame) {
  frame.children.sort((a, b) => b.cost[BOTH] - a.cost[BOTH]);
}

/** The root of the tree that starts at the leaves. It grows only where it is looked at, because
 * whole it can be as large as all stacks laid end to end.
 * @param {Frame[]} frames @returns {Frame} */
function invertTree(frames) {
  const walks = frames.filter((frame) => frame.self[BOTH] > 0).map((leaf) => [leaf, leaf]);
  return { ...newFrame(-1, null), cost: frames[0].cost, children: null, walks };
}

/** @param {Frame} frame @returns {Frame[]} */
function childrenOf(frame) {
  if (frame.children) return frame.children;
  const callers = new Map();
  for (const [leaf, reached] of frame.walks) {
    if (!reached.parent) continue;
    if (!callers.has(reached.symbol)) {
      callers.set(reached.symbol, { ...newFrame(reached.symbol, frame), children: null, walks: [] });
    }
    const caller = callers.get(reached.symbol);
    addCost(caller.cost, leaf.self);
    caller.walks.push([leaf, reached.parent]);
  }
  frame.children = [...callers.values()];
  sortChildren(frame);
  return frame.children;
}

/** The children to draw. Narrow ones are grouped, since a gap would read as self cost; those of a
 * group go into several, so that zooming always gets further.
 * @param {Frame} frame @param {number} side @param {number} least cost that is drawn alone
 * @returns {Frame[]} */
function drawnChildren(frame, side, least) {
  const children = childrenOf(frame).filter(({ cost }) => cost[side] > 0);
  const narrow = children.filter(({ cost }) => cost[side] < least);
  if (narrow.length < 2) return children;
  const drawn = children.filter(({ cost }) => cost[side] >= least);
  const size = Math.ceil(narrow.length / (frame.isGroup && drawn.length < 8 ? 8 : 1));
  for (let at = 0; at < narrow.length; at += size) {
    const group = { ...newFrame(-1, frame), isGroup: true, children: narrow.slice(at, at + size) };
    for (const { cost } of group.children) addCost(group.cost, cost);
    drawn.push(group);
  }
  return drawn;
}

/** The frames of a symbol whose callers match the most of `via`, and the outermost matched caller
 * of the one that changed most.
 * @param {Frame[]} frames @param {number} symbol @param {string[]} via nearest first
 * @param {(frame: Frame) => string} nameOf @returns {{ends: Frame[], start: Frame|undefined}} */
function findPath(frames, symbol, via, nameOf) {
  const candidates = frames.filter((frame) => frame.symbol === symbol).map((end) => {
    let matched = 0;
    let start = end;
    for (let caller = end.parent; caller && matched < via.length; caller = caller.parent) {
      if (nameOf(caller) !== via[matched]) continue;
      matched++;
      start = caller;
    }
    return { end, start, matched, change: Math.abs(end.cost[NEW] - end.cost[BASE]) };
  });
  candidates.sort((a, b) => b.matched - a.matched || b.change - a.change);
  const best = candidates.filter(({ matched }) => matched === candidates[0].matched);
  return { ends: best.map(({ end }) => end), start: best[0]?.start };
}

/** The cost under matching frames, with nested matches counted once.
 * @param {Frame[]} frames @param {boolean[]} matches by symbol @param {number} side */
function matchedCost(frames, matches, side) {
  const covered = new Set();
  let sum = 0;
  for (const frame of frames) {
    const inside = covered.has(frame.parent);
    if (inside || matches[frame.symbol]) covered.add(frame);
    if (!inside && matches[frame.symbol]) sum += frame.cost[side];
  }
  return sum;
}
