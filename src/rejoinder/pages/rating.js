"use strict";
const element = (id) => document.getElementById(id);
const questions = [...document.querySelectorAll("fieldset")];
const PATIENCE = 15000; // milliseconds
// A tab remembers its rater through a reload, but not once the server has been given another's name.
const remembered = `rater after ${element("name").defaultValue}`;

let rater = "";
let items = []; // in this rater's order, each with the grades that are saved
let step = 0; // counts questions, across the items
let turns = Promise.resolve(); // what the rater did, done in that order
let failures = 0;

const itemAt = (place) => items[Math.floor(place / questions.length)];
const questionAt = (place) => questions[place % questions.length];
const isAnswered = (place) => Object.hasOwn(itemAt(place)?.grades ?? {}, questionAt(place).dataset.name);

async function send(path, body) {
  const key = element("key")?.value;
  const headers = { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) };
  const request = { method: "POST", headers, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE) };
  const response = await fetch(path, request).catch(() => {
    throw new Error("The server does not answer.");
  });
  if (response.status === 401) throw new Error("The key is wrong.");
  if (!response.ok) {
    const failure = await response.json().catch(() => null);
    throw new Error(failure?.error?.message ?? `The server answered with status ${response.status}.`);
  }
  return response;
}

function complain(text) {
  element("error").textContent = text;
  element("error").hidden = !text;
}

function show() {
  const item = itemAt(step);
  const rated = items.filter(({ grades }) => Object.keys(grades).length === questions.length).length;
  Object.assign(element("bar"), { max: items.length, value: rated });
  element("count").textContent = `${rated} of ${items.length} replies rated`;
  element("item").hidden = !item;
  element("done").hidden = Boolean(item);
  element("back").disabled = step === 0;
  element("forward").disabled = !isAnswered(step);
  if (!item) return;
  const posts = [...new Set(items.map(({ post }) => post))];
  const replies = items.filter(({ post }) => post === item.post);
  element("post-label").textContent = `Post ${posts.indexOf(item.post) + 1} of ${posts.length}`;
  element("reply-label").textContent = `Reply ${replies.indexOf(item) + 1} of ${replies.length}`;
  element("post").textContent = item.post;
  element("reply").textContent = item.reply;
  for (const question of questions) {
    question.disabled = question !== questionAt(step);
    for (const button of question.querySelectorAll("button")) {
      button.setAttribute("aria-pressed", item.grades[question.dataset.name] === Number(button.value));
    }
  }
}

// Keys may run ahead of the disk. They are dropped after a failure, and never grade a reply that was not on show.
function inTurn(action) {
  const seen = { item: itemAt(step), failures };
  turns = turns.then(async () => {
    if (failures !== seen.failures) return;
    try {
      await action(itemAt(step) === seen.item);
    } catch (error) {
      failures += 1;
      complain(`That answer was not saved. ${error.message} Give it again, or reload the page.`);
    }
    show();
  });
}

function grade(digit) {
  inTurn(async (wasOnShow) => {
    const item = itemAt(step);
    if (!item || !wasOnShow || !questionAt(step).querySelector(`button[value="${digit}"]`)) return;
    const answer = { rater, item: item.id, question: questionAt(step).dataset.name, grade: Number(digit) };
    await send("answers", answer);
    item.grades[answer.question] = answer.grade;
    step += 1;
    complain("");
  });
}

const back = () => inTurn(() => (step = Math.max(step - 1, 0)));
const forward = () => inTurn(() => (step += isAnswered(step) ? 1 : 0));

async function start() {
  try {
    ({ rater, items } = await (await send("items", { rater: element("name").value })).json());
  } catch (error) {
    return complain(error.message);
  }
  sessionStorage.setItem(remembered, rater);
  for (step = 0; isAnswered(step); ) step += 1;
  element("rater").textContent = rater;
  complain("");
  show();
  setWorking(true);
}

function setWorking(working) {
  element("welcome").hidden = working;
  element("work").hidden = element("who").hidden = !working;
}

element("welcome").addEventListener("submit", (event) => {
  event.preventDefault();
  turns = turns.then(start);
});
element("leave").addEventListener("click", (event) => {
  event.preventDefault();
  sessionStorage.setItem(remembered, "");
  setWorking(false);
  element("name").value = "";
  element("name").focus();
});
element("back").addEventListener("click", back);
element("forward").addEventListener("click", forward);
for (const button of document.querySelectorAll("fieldset button")) {
  // The second click of a double click would land on the next reply.
  button.addEventListener("click", (event) => event.detail > 1 || grade(button.value));
  button.addEventListener("mousedown", (event) => event.preventDefault()); // focus would look like an answer
}
document.addEventListener("keydown", (event) => {
  if (element("work").hidden || event.ctrlKey || event.metaKey || event.altKey) return;
  if (/^\d$/.test(event.key) && !event.repeat) grade(event.key);
  else if (event.key === "ArrowLeft" || event.key === "Backspace") back();
  else if (event.key === "ArrowRight") forward();
  else return;
  event.preventDefault();
});

element("name").value = sessionStorage.getItem(remembered) ?? element("name").value;
if (element("welcome").checkValidity()) turns = start();
