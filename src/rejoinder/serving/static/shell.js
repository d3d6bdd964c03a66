"use strict";

const byId = (id) => document.getElementById(id);

/** Children that are strings become text, never markup. */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

