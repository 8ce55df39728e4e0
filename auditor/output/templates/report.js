"use strict";
// The page reads well without this script. It adds the filters, the keys, and the link between list and timeline.
// The address holds either an element's id, or the filters as `#state=stale&q=words`.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const controls = document.getElementById("controls");
const search = document.getElementById("search");
const buttons = all("#filter button");
const entries = all(".entry");
const hasState = (element, state) => element.dataset.state?.split(" ").includes(state);
const openedByFilter = new Set();
let state = "";

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const isFiltered = Boolean(state || words.length);
  const says = (...elements) => {
    const text = elements.map((element) => element.textContent).join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const show = (element, shown, open) => {
    element.hidden = !shown;
    if (shown && open && isFiltered && element.open === false) openedByFilter.add(element), (element.open = true);
  };
  const showsAny = (element) => Boolean(element.querySelector(":is(.row, .file, .turn):not([hidden])"));

  for (const element of openedByFilter) element.open = false;
  openedByFilter.clear();
  for (const button of buttons) button.setAttribute("aria-pressed", button.dataset.state === state);
  for (const group of all(".session, #range")) {
    // Words that match a session's or a turn's heading keep all that is under it.
    const isNamed = says(group.firstElementChild);
    const namedTurns = new Set(all(".turn", group).filter((turn) => isNamed || says(...all(".request", turn))));
    for (const row of all(".row, .file", group)) {
      const matches = says(row);
      show(row, (!state || hasState(row, state)) && (matches || isNamed || namedTurns.has(row.closest(".turn"))), matches);
    }
    for (const pointer of all(".pointer", group)) pointer.hidden = isFiltered;
    for (const turn of all(".turn", group)) show(turn, showsAny(turn) || (!state && namedTurns.has(turn)), state || !isNamed);
    for (const part of all(".part", group)) show(part, showsAny(part));
    show(group, showsAny(group) || (!state && isNamed), true);
  }
  for (const mark of all(".marks button")) mark.classList.toggle("filtered", rowOf(mark).hidden);
  document.getElementById("nothing").hidden = !isFiltered || Boolean(document.querySelector(":is(.session, #range):not([hidden])"));
}

function setFilters(newState, words) {
  [state, search.value] = [newState, words];
  applyFilters();
}

function keepFiltersInAddress() {
  const filters = Object.entries({ state, q: search.value }).filter(([, value]) => value);
  history.replaceState(null, "", `#${new URLSearchParams(filters)}`);
}

function followAddress() {
  const linked = document.getElementById(location.hash.slice(1))?.closest("details");
  if (linked) return reveal(linked, "start");
  const filters = new URLSearchParams(location.hash.slice(1));
  setFilters(filters.get("state") ?? "", filters.get("q") ?? "");
}

function rowOf(mark) {
  return mark.closest(".session").querySelector(`[id="${mark.dataset.row}"]`);
}

function choose(row) {
  for (const old of all(".chosen")) old.classList.remove("chosen");
  const lines = row.dataset.lines?.split(" ") ?? [];
  const marks = all(".marks button", row.closest(".session")).filter(
    (mark) => mark.dataset.row === row.id || (!mark.matches(".claim") && lines.includes(mark.dataset.line)));
  for (const element of [row, ...marks]) element.classList.add("chosen");
  const last = marks.at(-1);
  if (last) last.parentElement.scrollLeft = last.offsetLeft - last.parentElement.clientWidth * 0.7;
}

function reveal(element, block) {
  if (element.closest("[hidden]")) setFilters("", "");
  for (let around = element; around; around = around.parentElement.closest("details")) around.open = true;
  if (element.matches(".row")) choose(element);
  element.scrollIntoView({ block });
}

function describe(event) {
  const mark = event.target.closest?.(".marks button");
  if (mark) mark.closest(".timeline").querySelector(".caption").textContent = mark.getAttribute("aria-label");
}

function moveAlongTimeline(mark, key) {
  const { firstElementChild, lastElementChild } = mark.parentElement;
  const targets = { ArrowLeft: mark.previousElementSibling, ArrowRight: mark.nextElementSibling, Home: firstElementChild, End: lastElementChild };
  if (!targets[key]) return false;
  for (const other of all("[tabindex='0']", mark.parentElement)) other.tabIndex = -1;
  targets[key].tabIndex = 0;
  targets[key].focus();
  return true;
}

function moveThroughList(step) {
  const rows = all("summary").filter((summary) => summary.checkVisibility());
  const here = rows.indexOf(document.activeElement.closest("details")?.firstElementChild);
  rows[Math.max(here + step, 0)]?.focus();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (buttons.includes(button)) {
    setFilters(button.dataset.state === state ? "" : button.dataset.state, search.value);
    keepFiltersInAddress();
  } else if (button?.dataset.row) {
    reveal(rowOf(button), "nearest");
    history.replaceState(null, "", `#${button.dataset.row}`);
  } else if (target.closest(".row > summary")) choose(target.closest(".row"));
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target === search) return;
  if (event.target.matches(".marks button") && moveAlongTimeline(event.target, event.key)) event.preventDefault();
  else if (event.key === "j" || event.key === "k") moveThroughList(event.key === "j" ? 1 : -1);
  else if (event.key === "/") event.preventDefault(), search.focus();
});
for (const type of ["focusin", "pointerover"]) document.addEventListener(type, describe);
search.addEventListener("input", () => (applyFilters(), keepFiltersInAddress()));
addEventListener("hashchange", followAddress);

for (const button of buttons.slice(1)) {
  const count = entries.filter((entry) => hasState(entry, button.dataset.state)).length;
  button.lastElementChild.textContent = count;
  button.hidden = !count;
}
controls.hidden = !document.querySelector(".session, #range");
if (location.hash) followAddress();
else if (entries[0]?.open) choose(entries[0]);
