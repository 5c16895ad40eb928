"use strict";
const PAGE = 500;
const FIELDS = [
  "contig", "start", "end", "type", "cn", "expected", "estimate", "mosaic", "paralogs", "quality", "filter", "claim",
  "pairs", "splits", "clips", "genes", "pictured", "samples", "frequency",
];
const CLAIMS = { D: "depth", J: "junction", DJ: "both" };
const byId = (id) => document.getElementById(id);
const table = byId("calls");

const calls = JSON.parse(byId("rows").textContent).map((row, number) => {
  const call = Object.fromEntries(FIELDS.map((field, place) => [field, row[place]]));
  return { ...call, number, size: call.end - call.start + 1, claim: CLAIMS[call.claim] ?? "" };
});
const columns = [
  { title: "Contig", field: "contig", text: true, sortBy: "number" },
  { title: "Start", field: "start" },
  { title: "End", field: "end" },
  { title: "Size", field: "size" },
  { title: "Type", field: "type", text: true },
  { title: "Copies", field: "cn" },
  { title: "Expected", field: "expected" },
  { title: "Measured", field: "estimate" },
  { title: "Mosaic share", field: "mosaic" },
  { title: "Paralog set", field: "paralogs" },
  { title: "Quality", field: "quality" },
  { title: "Filter", field: "filter", text: true },
  { title: "Shown by", field: "claim", text: true },
  { title: "Pairs", field: "pairs" },
  { title: "Splits", field: "splits" },
  { title: "Clips", field: "clips" },
  { title: "Frequency", field: "frequency" },
  { title: "Samples", field: "samples", text: true },
  { title: "Genes", field: "genes", text: true },
].filter(({ field }) => !calls.length || calls.some((call) => (call[field] ?? "") !== ""));
let sorted = { column: columns[0], sign: 1 };
let limit = PAGE;

function searchTest() {
  const words = byId("search").value.trim().toLowerCase();
  const region = /^(.+):([\d,]+)-([\d,]+)$/.exec(words);
  if (region) {
    const [start, end] = region.slice(2).map((text) => Number(text.replaceAll(",", "")));
    return (call) => call.contig.toLowerCase() === region[1] && call.start <= end && call.end >= start;
  }
  if (calls.some((call) => call.contig.toLowerCase() === words)) return (call) => call.contig.toLowerCase() === words;
  return (call) => `${call.contig} ${call.genes} ${call.filter} ${call.samples}`.toLowerCase().includes(words);
}

function compare(one, other) {
  const field = sorted.column.sortBy ?? sorted.column.field;
  const [a, b] = [one[field] ?? -1, other[field] ?? -1];
  return sorted.sign * (a < b ? -1 : a > b ? 1 : 0);
}

function cell(call, column) {
  const element = document.createElement("td");
  const value = call[column.field] ?? "";
  const text = typeof value === "number" ? value.toLocaleString("en") : value;
  element.className = column.field === "type" ? `text key ${call.type}` : column.text ? "text" : "";
  if (column.field === "start" && call.pictured) {
    element.append(Object.assign(document.createElement("a"), { href: `#call-${call.number}`, textContent: text }));
  } else {
    element.textContent = text.length > 200 ? `${text.slice(0, 200)}…` : text;
  }
  return element;
}

function draw() {
  const [matches, type, size] = [searchTest(), byId("type").value, Number(byId("size").value)];
  const shown = calls
    .filter((call) => (!byId("passing").checked || call.filter === "PASS") && (!type || call.type === type) && call.size >= size && matches(call))
    .sort(compare);
  table.tBodies[0].replaceChildren(...shown.slice(0, limit).map((call) => {
    const row = document.createElement("tr");
    row.append(...columns.map((column) => cell(call, column)));
    return row;
  }));
  byId("count").textContent = `${shown.length.toLocaleString("en")} of ${calls.length.toLocaleString("en")} calls`;
  byId("more").hidden = shown.length <= limit;
  for (const column of columns) {
    column.heading.setAttribute("aria-sort", column !== sorted.column ? "none" : sorted.sign > 0 ? "ascending" : "descending");
  }
}

const headings = table.tHead.insertRow();
for (const column of columns) {
  column.heading = Object.assign(document.createElement("th"), { className: column.text ? "text" : "" });
  column.heading.append(Object.assign(document.createElement("button"), { textContent: column.title }));
  column.heading.addEventListener("click", () => {
    sorted = { column, sign: sorted.column === column ? -sorted.sign : column.text ? 1 : -1 };
    draw();
  });
  headings.append(column.heading);
}
for (const id of ["search", "type", "size", "passing"]) byId(id).addEventListener("input", () => { limit = PAGE; draw(); });
byId("more").addEventListener("click", () => { limit += PAGE; draw(); });
draw();
