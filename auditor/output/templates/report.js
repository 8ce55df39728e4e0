"use strict";
// The page reads well without this script. It adds the filter, the keys, and the link between list and timeline.
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const filter = document.getElementById("filter");
const entries = all(".entry");

function showOnly(verdict) {
  for (const button of filter.children) button.setAttribute("aria-pressed", button.dataset.verdict === verdict);
  for (const entry of entries) entry.hidden = Boolean(verdict) && entry.dataset.verdict !== verdict;
  for (const mark of all(".marks .claim")) mark.classList.toggle("filtered", document.getElementById(mark.dataset.entry).hidden);
  for (const heading of all(".session h3")) heading.hidden = Boolean(verdict);
  for (const session of all(".session")) session.hidden = Boolean(verdict) && !session.querySelector(".entry:not([hidden])");
  const first = document.querySelector(".session:not([hidden])");
  if (first) first.open = true;
  document.getElementById("nothing").hidden = Boolean(first) || !verdict;
}

function choose(entry) {
  for (const old of all(".chosen")) old.classList.remove("chosen");
  const lines = entry.dataset.lines.split(" ");
  const marks = all(".marks button", entry.closest(".session")).filter((mark) =>
    mark.dataset.entry ? mark.dataset.entry === entry.id : lines.includes(mark.dataset.line));
  for (const element of [entry, ...marks]) element.classList.add("chosen");
  const last = marks.at(-1);
  if (last) last.parentElement.scrollLeft = last.offsetLeft - last.parentElement.clientWidth * 0.7;
}

function reveal(entry) {
  if (entry.hidden) showOnly("");
  entry.open = entry.closest(".session").open = true;
  choose(entry);
  entry.scrollIntoView({ block: "nearest" });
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
  const rows = all(".session:not([hidden]) > summary, .session[open] .entry:not([hidden]) > summary");
  const here = rows.indexOf(document.activeElement.closest("details")?.firstElementChild);
  rows[Math.max(here + step, 0)]?.focus();
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.parentElement === filter) showOnly(button.getAttribute("aria-pressed") === "true" ? "" : button.dataset.verdict);
  else if (button?.dataset.entry) reveal(document.getElementById(button.dataset.entry));
  else if (target.closest(".entry > summary")) choose(target.closest(".entry"));
});
document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.matches(".marks button") && moveAlongTimeline(event.target, event.key)) event.preventDefault();
  else if (event.key === "j" || event.key === "k") moveThroughList(event.key === "j" ? 1 : -1);
});
for (const type of ["focusin", "pointerover"]) document.addEventListener(type, describe);

for (const button of [...filter.children].slice(1)) {
  const count = entries.filter((entry) => entry.dataset.verdict === button.dataset.verdict).length;
  button.lastElementChild.textContent = count;
  button.hidden = !count;
}
filter.hidden = !entries.length;
const linked = document.getElementById(location.hash.slice(1));
if (linked?.matches(".entry")) reveal(linked);
else if (entries[0]?.open) choose(entries[0]);
