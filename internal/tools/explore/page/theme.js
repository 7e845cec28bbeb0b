// Light or dark: the system's choice, until the button is pressed.

import { $ } from "./dom.js";

export function startTheme() {
  const { dataset } = document.documentElement;
  if (localStorage.theme) dataset.theme = localStorage.theme;
  $("theme").addEventListener("click", () => {
    const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = dataset.theme = isDark ? "light" : "dark";
  });
}
