"use strict";
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const DAY = 86_400_000;
const DATE_WIDTH = 110;
const root = document.documentElement;

// Plotly reads a few tags in any text that it draws.
const asText = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
const shortened = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);

function draw(chart) {
  const plot = byId(chart.id).querySelector(".plot");
  if (!plot) return;
  const colour = (name) => getComputedStyle(root).getPropertyValue(`--${name}`).trim();
  const series = Object.entries(chart.series);
  const places = chart.labels.map((_, place) => place);
  const last = places.at(-1);
  const traces = series.map(([name, values], n) => ({
    name: asText(name),
    marker: { color: colour(`series-${n}`), size: 7 },
    customdata: chart.labels.map(asText),
    hovertemplate: `%{customdata}<br>${asText(name)}: %{${chart.shape === "bars" ? "x" : "y"}:,}<extra></extra>`,
    ...{
      line: { type: "scatter", mode: "lines+markers", x: places, y: values, cliponaxis: false },
      days: { type: "bar", x: chart.labels, y: values },
      bars: { type: "bar", orientation: "h", x: values, y: places },
    }[chart.shape],
  }));
  const axis = { fixedrange: true, automargin: true, gridcolor: colour("line"), zerolinecolor: colour("line") };
  const largest = Math.max(...series.flatMap(([, values]) => values));
  const amounts = { ...axis, rangemode: "tozero", nticks: 5, dtick: chart.shape !== "line" && largest < 5 ? 1 : undefined };
  const named = (shown, most) => ({
    ...axis,
    showgrid: false,
    zeroline: false,
    tickvals: shown,
    ticktext: shown.map((place) => `${asText(shortened(chart.labels[place], most))} `),
  });
  const days = (Date.parse(chart.labels[last]) - Date.parse(chart.labels[0])) / DAY;
  const dayTicks = DAY * Math.max(1, Math.ceil(days / (plot.clientWidth / DATE_WIDTH)));
  const layout = {
    paper_bgcolor: "transparent",
    plot_bgcolor: "transparent",
    font: { color: colour("quiet"), family: "system-ui, sans-serif", size: 12 },
    separators: data.marks.decimal + data.marks.thousands,
    margin: { l: 10, r: 14, t: 12, b: 10 },
    showlegend: series.length > 1,
    legend: { orientation: "h", xref: "container", yref: "container", x: 0, y: 1, yanchor: "top", traceorder: "normal", maxheight: 1 },
    ...{
      line: { height: 140, xaxis: { ...named([0, last], 20), tickangle: 0, ticklabelstandoff: 8, range: [-last / 3, (last * 4) / 3] }, yaxis: amounts },
      days: { height: 240, xaxis: { ...axis, type: "date", tickformat: "%Y-%m-%d", dtick: dayTicks, tick0: chart.labels[0] }, yaxis: amounts },
      bars: {
        height: 60 + 26 * places.length + (series.length > 1 ? (plot.clientWidth < 400 ? 70 : 30) : 0),
        barmode: "stack",
        xaxis: amounts,
        yaxis: { ...named(places, 24), autorange: "reversed" },
      },
    }[chart.shape],
  };
  plot.style.height = `${layout.height}px`;
  Plotly.react(plot, traces, layout, { displayModeBar: false, responsive: true });
}

function setTheme(isDark) {
  root.dataset.theme = isDark ? "dark" : "light";
  byId("theme").setAttribute("aria-pressed", isDark);
  data.charts.forEach(draw);
}

function cell(text, ...notes) {
  const made = document.createElement("td");
  made.textContent = text;
  for (const note of notes.filter(Boolean)) made.appendChild(document.createElement("small")).textContent = note;
  return made;
}

function rowOf(it) {
  const row = document.createElement("tr");
  row.append(
    cell(`${Math.round(100 * it.process)}%`, `${data.words.score} ${it.score}`),
    cell(it.when, `${it.session.slice(0, 8)} · ${data.words[it.kind]}`),
    cell(it.words, it.action && `${data.words.after} ${it.action}`),
    cell(it.signals.join(", ")),
    cell(it.label, it.state === "unlabelled" && it.id),
  );
  return row;
}

const ROWS_AT_ONCE = 25;
const folded = (text) => text.toLowerCase().replaceAll("ё", "е");
const searched = data.candidates.map((it) =>
  folded([it.id, it.session, it.when, it.words, it.action, it.label, ...it.signals].join(" ")),
);
let rowLimit = ROWS_AT_ONCE;

function listCandidates(limit) {
  const words = folded(byId("filter").value).split(/\s+/);
  const isChosen = (it, name) => ["", it[name]].includes(byId(name).value);
  const matching = data.candidates.filter(
    (it, n) => isChosen(it, "kind") && isChosen(it, "state") && words.every((word) => searched[n].includes(word)),
  );
  const shown = matching.slice(0, (rowLimit = limit));
  byId("candidates").querySelector("tbody").replaceChildren(...shown.map(rowOf));
  byId("shown").textContent = data.words.shown.replace("{shown}", shown.length).replace("{count}", matching.length);
  byId("more").hidden = shown.length === matching.length;
}

// On a phone the verdicts' rows are stacked, and each cell says what it is.
const titles = byId("worked").querySelectorAll("th");
for (const it of byId("worked").querySelectorAll("td")) it.dataset.title = titles[it.cellIndex].textContent;

const darkness = matchMedia("(prefers-color-scheme: dark)");
darkness.addEventListener("change", () => setTheme(darkness.matches));
byId("theme").addEventListener("click", () => setTheme(root.dataset.theme !== "dark"));
for (const id of ["filter", "kind", "state"]) byId(id).addEventListener("input", () => listCandidates(ROWS_AT_ONCE));
byId("more").addEventListener("click", () => listCandidates(rowLimit * 4));
listCandidates(ROWS_AT_ONCE);
setTheme(darkness.matches);
