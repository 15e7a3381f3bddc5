/* Light or dark, and the colours of style.css for canvases. */
import { button } from "./dom.js";

const root = document.documentElement;
const prefersDark = window.matchMedia("(prefers-color-scheme: dark)");
/** @type {Map<string, string>} */
const known = new Map();
/** @type {(() => void)[]} */
const listeners = [];

/** @param {string} name */
export function colour(name) {
  const value = known.get(name) || getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  known.set(name, value);
  return value;
}

/**
 * Red, green and blue, from 0 to 255.
 * @param {string} name
 */
export function channels(name) {
  return [1, 3, 5].map((at) => parseInt(colour(name).slice(at, at + 2), 16));
}

/** @param {() => void} listener */
export function onThemeChange(listener) {
  listeners.push(listener);
}

/** Starts with the system's scheme and follows it. Returns a button for the other one. */
export function themeSwitch() {
  const toggle = button("", () => use(root.dataset.theme !== "dark"), { id: "theme" });
  /** @param {boolean} isDark */
  function use(isDark) {
    root.dataset.theme = isDark ? "dark" : "light";
    toggle.textContent = isDark ? "Light" : "Dark";
    toggle.setAttribute("aria-label", `${toggle.textContent} colours`);
    known.clear();
    listeners.forEach((listener) => listener());
  }
  prefersDark.addEventListener("change", () => use(prefersDark.matches));
  use(prefersDark.matches);
  return toggle;
}
