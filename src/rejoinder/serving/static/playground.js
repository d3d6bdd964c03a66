const SUGGESTIONS = 3;
const TYPING_PAUSE = 350; // milliseconds

const functionsOf = new Map(); // by model
const columns = [];
let key = "";
let chosen = null; // the function
let typing;

const familyOf = (name) => name.split(".")[0];
const currentPost = () => byId("post").value.toWellFormed().trim();

async function call(path, options = {}) {
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  const body = await response.json();
  if (!response.ok) throw Object.assign(new Error(body.error.message), { status: response.status });
  return body;
}

function suggestion({ text, function: name, score }) {
  const bar = element("span", "");
  bar.style.width = `${100 * score}%`;
  const figure = Object.assign(element("span", "score number", score.toFixed(2)), { title: "Score" });
  const facts = [...(name === null ? [] : [element("span", "chip text", name)]), element("span", "meter", bar), figure];
  return element("article", "suggestion", element("p", "text", text), element("div", "facts", ...facts));
}

/** One model's suggestions. */
class Column {
  constructor(model) {
    this.model = model;
    this.time = element("span", "time muted small");
    this.answer = element("div", "answer");
    this.answer.setAttribute("aria-live", "polite");
    this.view = element("section", "card column", element("header", "", this.title(), this.time), this.answer);
  }

  title() {
    if (functionsOf.size === 1) return element("h2", "", this.model);
    const select = element("select", "", ...[...functionsOf.keys()].map((name) => new Option(name, name)));
    select.value = this.model;
    select.setAttribute("aria-label", "Model");
    select.addEventListener("change", () => {
      this.model = select.value;
      choose(knownFunctions().includes(chosen) ? chosen : null);
    });
    return select;
  }

  show(content, time = "") {
    this.answer.replaceChildren(...content);
    this.answer.setAttribute("aria-busy", "false");
    this.time.textContent = time;
  }

  note(message, className = "muted") {
    this.show([element("p", `text ${className}`, message)]);
  }

  async refresh(post) {
    this.request?.abort(); // so that an older answer never replaces a newer one
    const { signal } = (this.request = new AbortController());
    if (!post) return this.note("Suggestions appear here as you type.");
    if (chosen !== null && !functionsOf.get(this.model).includes(chosen)) {
      return this.note(`This model has no “${chosen}” replies.`);
    }
    this.answer.setAttribute("aria-busy", "true");
    const started = performance.now();
    try {
      const body = JSON.stringify({ model: this.model, post, function: chosen, n: SUGGESTIONS });
      const { replies } = await call("reply", { method: "POST", body, signal });
      if (replies.length) this.show(replies.map(suggestion), `${Math.round(performance.now() - started)} ms`);
      else this.note("No reply scores high enough to be suggested.");
    } catch (error) {
      if (!signal.aborted) this.note(error.message, "error");
    }
  }
}

function knownFunctions() {
  return [...new Set(columns.flatMap((column) => functionsOf.get(column.model)))];
}

function chip(label, name, pressed) {
  const button = Object.assign(element("button", "chip", label), { type: "button", value: name ?? "" });
  button.setAttribute("aria-pressed", pressed);
  button.addEventListener("click", () => {
    choose(name);
    // The chips are new, and the keyboard should stay where it was.
    [...byId("steering").querySelectorAll("button")].find((other) => other.value === button.value).focus();
  });
  return button;
}

function choose(name) {
  chosen = name;
  const known = knownFunctions();
  const family = name === null ? null : familyOf(name);
  const families = known.filter((other) => other === familyOf(other));
  const members = known.filter((other) => other !== family && familyOf(other) === family);
  byId("steering").hidden = !known.length;
  byId("families").replaceChildren(...[null, ...families].map((head) => chip(head ?? "any", head, head === family)));
  byId("members").replaceChildren(...members.map((kin) => chip(kin.slice(family.length + 1), kin, kin === name)));
  suggest();
}

function suggest() {
  clearTimeout(typing);
  for (const column of columns) column.refresh(currentPost());
  byId("code").textContent = inPython(columns[0].model, currentPost() || byId("post").placeholder);
}

function inPython(model, post) {
  const quoted = JSON.stringify;
  return `from openai import OpenAI

client = OpenAI(base_url=${quoted(new URL("v1", location.href))}, api_key="${key ? "YOUR KEY" : "none"}")
completion = client.chat.completions.create(
    model=${quoted(chosen === null ? model : `${model}:${chosen}`)},
    messages=[{"role": "user", "content": ${quoted(post)}}],
    n=${SUGGESTIONS},
)
print([choice.message.content for choice in completion.choices])`;
}

async function start() {
  let listed;
  try {
    listed = (await call("v1/models")).data;
  } catch (error) {
    const locked = error.status === 401;
    Object.assign(byId("failure"), { hidden: locked, textContent: error.message });
    byId("unlock").hidden = !locked;
    byId("wrong-key").hidden = !key;
    return byId("key").select();
  }
  for (const { root, sentence_function: name } of listed) {
    if (name === null) functionsOf.set(root, []);
    else functionsOf.get(root).push(name);
  }
  columns.splice(0, Infinity, ...[...functionsOf.keys()].slice(0, 2).map((model) => new Column(model)));
  byId("columns").replaceChildren(...columns.map((column) => column.view));
  byId("unlock").hidden = byId("failure").hidden = true;
  byId("playground").hidden = false;
  choose(null);
  byId("post").focus();
}

function suggestAfterPause(event) {
  clearTimeout(typing);
  if (!event.isComposing) typing = setTimeout(suggest, TYPING_PAUSE);
}

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  key = byId("key").value.trim();
  start();
});
byId("ask").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("post").value ||= byId("post").placeholder;
  suggest();
});
byId("post").addEventListener("keydown", (event) => {
  // While Chinese or Japanese is being composed, Enter belongs to the input method.
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  byId("ask").requestSubmit();
});
byId("post").addEventListener("input", suggestAfterPause);
byId("post").addEventListener("compositionend", suggestAfterPause);
start();
