"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const root = document.documentElement;

// The theme follows the system's until the reader chooses one. A browser may refuse a page its storage.
const THEME = "harness-retro-theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : systemIsDark.matches);
const showTheme = () => byId("theme").setAttribute("aria-pressed", isDark());

function restoreTheme() {
  try {
    if (localStorage[THEME]) root.dataset.theme = localStorage[THEME];
  } catch {}
  showTheme();
}

function switchTheme() {
  root.dataset.theme = isDark() ? "light" : "dark";
  try {
    localStorage[THEME] = root.dataset.theme;
  } catch {}
  showTheme();
}

// A table that is too wide for its place gets a few lines for each row, in which each cell says what it is.
function fit(holder) {
  holder.classList.remove("stacked");
  if (holder.scrollWidth <= holder.clientWidth) return;
  const titles = holder.querySelectorAll("thead th");
  for (const cell of holder.querySelectorAll("td")) cell.dataset.title = titles[cell.cellIndex].textContent.trim();
  holder.classList.add("stacked");
}

const fitTables = (within) => within.querySelectorAll(".wide").forEach(fit);

// Pointing at a chart shows the row of its table that is nearest.
function explain(figure, pointer) {
  const [header, ...rows] = figure.querySelectorAll("thead tr, tbody tr");
  const days = (row) => Date.parse(row.cells[0].textContent) / 86_400_000;
  const places = rows.map((row, number) => (figure.matches(".bars") ? days(row) - days(rows[0]) : number));
  const box = figure.querySelector("svg").getBoundingClientRect();
  const pointed = ((pointer.clientX - box.left) / box.width) * (places.at(-1) + 1) - 0.5;
  const distances = places.map((place) => Math.abs(place - pointed));
  const texts = (row) => [...row.cells].map((cell) => cell.textContent.trim());
  const cells = texts(rows[distances.indexOf(Math.min(...distances))]);
  figure.querySelector(".plot").title = texts(header).map((title, n) => `${title}: ${cells[n]}`).join("\n");
}

// Strings among the children stay text.
function made(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), className && { className });
  element.append(...children.filter(Boolean));
  return element;
}

const filled = (phrase, values) => phrase.split(/\{(\w+)\}/).map((part, n) => (n % 2 ? values[part] : part));
const remark = (who, ...said) => made("p", "remark", made("b", "", `${who}:`), " ", ...said);

function signalsOf(it) {
  const inWords = (signal) =>
    signal.startsWith("word:") ? filled(data.signals.word, { word: signal.slice(5) }).join("") : data.signals[signal];
  return it.signals.map(inWords).join(", ");
}

// People type other quotes, dashes and accents than a prompt has.
const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}/gu, "").replace(/[‘’ʼ`′]/g, "'").replace(/[“”„«»]/g, '"').replace(/\p{Pd}/gu, "-");

function itemOf(it, wanted) {
  const { candidate, report } = data;
  const action = made("span", "", made("code", "", it.action), it.fate);
  const did = filled(candidate[it.action ? it.kind : `${it.kind}_alone`], { action });
  const hidden = wanted.filter((word) => !folded(it.words).includes(word));
  const having = (text = "") => text.split(/\s+/).filter((word) => hidden.some((part) => folded(word).includes(part)));
  const further = having(it.further_words).slice(0, 10).map((word) => ` ${word.slice(0, 200)} …`);
  const whole = it.whole && made("details", "", made("summary", "", report.whole), made("blockquote", "", it.whole, ...further));
  // Open if that is where the filter's word was found.
  if (whole) whole.open = hidden.length > 0 && (further.length > 0 || having(it.whole).length > 0);
  return made(
    "li",
    "",
    it.reply && remark(report.last_said, it.reply),
    made("p", "did", `${it.when}, `, ...did, it.sequel, it.words ? ": " : ". ", it.label && made("span", `tag ${it.state}`, it.label)),
    it.words && made("blockquote", "words", it.words),
    whole,
    remark(report.signals, `${signalsOf(it)} · `, ...filled(report.process, it), " · ", made("code", "command", it.command)),
  );
}

const ROWS_AT_ONCE = 10;
const searched = new Map();
let rowLimit = ROWS_AT_ONCE;

function textOf(it) {
  const parts = [it.id, it.session, it.when, data.report[it.kind], it.reply, it.action, it.words, it.whole, it.further_words, it.label];
  if (!searched.has(it)) searched.set(it, folded([...parts, ...it.signals, signalsOf(it)].join(" ")));
  return searched.get(it);
}

function listCandidates(limit = ROWS_AT_ONCE) {
  const wanted = folded(byId("filter").value).split(/[\s"]+/).filter(Boolean);
  const isChosen = (it, name) => ["", it[name]].includes(byId(name).value);
  const matching = data.candidates.filter(
    (it) => isChosen(it, "kind") && isChosen(it, "state") && wanted.every((word) => textOf(it).includes(word)),
  );
  const shown = matching.slice(0, (rowLimit = limit));
  byId("listed").replaceChildren(...shown.map((it) => itemOf(it, wanted)));
  byId("shown").textContent = filled(data.report.shown, { shown: shown.length, count: matching.length }).join("");
  byId("more").hidden = shown.length === matching.length;
}

byId("theme").addEventListener("click", switchTheme);
systemIsDark.addEventListener("change", showTheme);
addEventListener("resize", () => fitTables(document));
// A table has no width until it is opened, and this event does not bubble.
document.addEventListener("toggle", (event) => fitTables(event.target), true);
for (const plot of document.querySelectorAll(".plot")) {
  plot.addEventListener("pointermove", (pointer) => explain(plot.closest("figure"), pointer));
}
for (const id of ["filter", "kind", "state"]) byId(id).addEventListener("input", () => listCandidates());
byId("more").addEventListener("click", () => listCandidates(rowLimit * 4));
// After Back, the browser fills the filters in again only once this script has run, and sends no event for that.
addEventListener("pageshow", () => setTimeout(() => listCandidates(rowLimit)));
restoreTheme();
fitTables(document);
listCandidates();
