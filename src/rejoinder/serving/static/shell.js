"use strict";

const byId = (id) => document.getElementById(id);

const tab = [...document.querySelectorAll("nav a")].find((link) => link.pathname === location.pathname);
tab.setAttribute("aria-current", "page");
document.title = `${tab.textContent} · rejoinder`;

/** Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

