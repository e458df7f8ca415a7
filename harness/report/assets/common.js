"use strict";

const BASE = 0;
const NEW = 1;

/** Strings among the children become text, never markup. Falsy children are skipped.
 * @param {string} spec a tag and its classes, such as "div.card"
 * @param {...(Node|string|false|null|undefined)} children
 * @returns {HTMLElement} */
function element(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  node.append(...children.filter(Boolean));
  return node;
}

/** @param {string} spec @param {() => void} action @param {...(Node|string|false)} children */
function button(spec, action, ...children) {
  const node = element(`button.${spec}`, ...children);
  node.addEventListener("click", action);
  return node;
}

/** @param {HTMLElement[]} buttons @param {number} chosen */
function press(buttons, chosen) {
  buttons.forEach((node, index) => node.setAttribute("aria-pressed", String(index === chosen)));
}

/** Buttons of which one is pressed, at first the first.
 * @param {string[]} labels @param {(index: number) => void} changed */
function choice(labels, changed) {
  const set = (/** @type {number} */ index) => press(buttons, index);
  const buttons = labels.map((label, index) =>
    button("", () => { set(index); changed(index); }, label));
  set(0);
  return { node: element("span.choice", ...buttons), set };
}

/** @param {string} label @param {(text: string) => void} changed */
function searchBox(label, changed) {
  const input = document.createElement("input");
  Object.assign(input, { type: "search", placeholder: label, ariaLabel: label });
  input.addEventListener("input", () => changed(input.value.trim().toLowerCase()));
  return input;
}

/** @param {number} value */
function formatNumber(value) {
  const size = Math.abs(value);
  return size >= 99.95 ? value.toFixed(0) : String(Number(value.toPrecision(size < 1 ? 2 : 3)));
}

/** @param {number} value @param {string} unit */
function formatCost(value, unit) {
  if (unit === "percent") return `${formatNumber(value)}%`;
  if (value === 0) return "0";
  const step = unit === "bytes" ? 1024 : 1000;
  const suffixes = unit === "nanoseconds" ? [" ns", " µs", " ms", " s"]
    : unit === "bytes" ? [" B", " KiB", " MiB", " GiB", " TiB"]
    : Math.abs(value) < 10000 ? [""] : ["", " k", " M", " G", " T"];
  let index = 0;
  for (; index < suffixes.length - 1 && Math.abs(value) >= step - 0.5; index++) value /= step;
  return formatNumber(value) + suffixes[index];
}

/** @param {number} fraction */
function formatShare(fraction) {
  const percent = fraction * 100;
  const size = Math.abs(percent);
  return `${Number(percent.toFixed(size < 1 ? 2 : size < 10 || (size > 99 && size < 100) ? 1 : 0))}%`;
}

/** @param {number} fraction infinite for a cost that is new */
function formatChange(fraction) {
  if (Number.isNaN(fraction)) return "";
  if (fraction === Infinity) return "new";
  return fraction === -1 ? "gone" : (fraction >= 0 ? "+" : "") + formatShare(fraction);
}

/** Unlike subtraction, this orders infinities too.
 * @template T @param {T} a @param {T} b */
function ascending(a, b) {
  return a < b ? -1 : a > b ? 1 : 0;
}
