/* Makes elements. Text only ever becomes a text node, so no name can turn into markup. */

/** @typedef {Node | string | null | false} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  fill(made, ...children);
  return made;
}

/**
 * Replaces what the element holds.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.textContent = "";
  for (const child of children) if (child) parent.append(child);
}

/** @param {Child[]} children */
export function note(...children) {
  return element("p", { class: "note" }, ...children);
}

/** @param {string} text */
export function command(text) {
  return element("code", { class: "command" }, text);
}

/**
 * With the run named: by the time the page is read, another job may be the latest.
 * @param {Run} run
 * @param {string} report
 */
export function commandFor(run, report) {
  return command(`perfq ${report} ${run.naming}`);
}

/** @param {Missing} part */
export function missing(part) {
  return element("p", { class: "missing" }, part.missing, " ", part.remedy && command(part.remedy));
}

/** @param {Child[]} children */
export function toolbar(...children) {
  return element("div", { class: "toolbar" }, ...children);
}

/**
 * @param {string} text
 * @param {() => void} onPress
 * @param {Record<string, string>} attributes
 */
export function button(text, onPress, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, text);
  made.addEventListener("click", onPress);
  return made;
}

/**
 * A list to pick from, which starts at its first entry. With only one there is no choice to show.
 * @param {string} label
 * @param {string[]} entries
 * @param {(place: number) => void} onPick
 */
export function chooser(label, entries, onPick) {
  if (entries.length < 2) return null;
  const list = element("select", {}, ...entries.map((entry) => element("option", {}, entry)));
  list.addEventListener("change", () => onPick(list.selectedIndex));
  return element("label", {}, label, list);
}

/**
 * @param {string} label
 * @param {(isOn: boolean) => void} onChange
 */
export function checkbox(label, onChange) {
  const box = element("input", { type: "checkbox", checked: "" });
  box.addEventListener("change", () => onChange(box.checked));
  return element("label", {}, box, label);
}

/**
 * @param {string} label
 * @param {(lowerCase: string) => void} onType
 */
export function searchBox(label, onType) {
  const box = element("input", { type: "search", placeholder: label, "aria-label": label });
  box.addEventListener("input", () => onType(box.value.trim().toLowerCase()));
  return box;
}

/** @param {string} colour the name of one in style.css */
export function swatch(colour) {
  const made = element("span", { class: "swatch", "aria-hidden": "true" });
  made.style.background = `var(--${colour})`;
  return made;
}

/** @param {{label: string, colour: string}[]} entries */
export function legend(entries) {
  const items = entries.map(({ label, colour }) => element("li", {}, swatch(colour), label));
  return element("ul", { class: "legend", "aria-label": "Legend" }, ...items);
}

/**
 * @param {number} share from 0 to 1
 * @param {string} colour
 */
export function meter(share, colour) {
  const bar = element("span");
  bar.style.width = `${100 * Math.max(0, Math.min(share, 1))}%`;
  bar.style.background = `var(--${colour})`;
  return element("span", { class: "meter", "aria-hidden": "true" }, bar);
}
