"use strict";
// Without this script every item is in view. With it only those that are `on` are, which keeps a long list quick.
document.documentElement.classList.add("scripted");

const FIRST_PAGE = 50;
const grouped = (number) => number.toLocaleString("en");

function connect(listing) {
  const search = listing.querySelector("input");
  const selects = [...listing.querySelectorAll("select")];
  const [status, clear, more] = ["[role=status]", ".clear", ".more"].map((name) => listing.querySelector(name));
  const items = [...listing.querySelector(".items").children].map((element) => ({
    element,
    picks: ` ${element.dataset.picks} `,
  }));
  let matching = [];
  let shown = [];

  // The captions of the fields are left out, or a search for "reason" would find every item.
  const textOf = (item) =>
    (item.text ??= [item.element.firstChild, ...item.element.getElementsByTagName("dd")]
      .map((part) => part.textContent)
      .join("\n")
      .toLowerCase());

  function show(count) {
    for (const item of shown) item.element.classList.remove("on");
    shown = matching.slice(0, count);
    for (const item of shown) item.element.classList.add("on");
    const rest = matching.length - shown.length;
    const filters = selects.filter((select) => select.value).map((select) => select.selectedOptions[0].text);
    if (search.value.trim()) filters.push(`“${search.value.trim()}”`);
    status.textContent =
      `${grouped(matching.length)} of ${grouped(items.length)}` +
      (filters.length ? ` match ${filters.map((text) => text.replace(/ \([\d,]+\)$/, "")).join(", ")}` : "") +
      (rest ? `. The first ${grouped(shown.length)} are shown.` : ".");
    more.textContent = `Show ${grouped(Math.min(rest, shown.length))} more`;
    more.hidden = !rest;
    clear.hidden = !filters.length;
  }

  function filter() {
    const picks = selects.filter((select) => select.value).map((select) => ` ${select.value} `);
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    matching = items.filter(
      (item) => picks.every((pick) => item.picks.includes(pick)) && words.every((word) => textOf(item).includes(word)),
    );
    show(FIRST_PAGE);
  }

  function choose(pick) {
    search.value = "";
    for (const select of selects) select.value = [...select.options].some((option) => option.value === pick) ? pick : "";
    filter();
  }

  listing.querySelector(".filters").addEventListener("input", filter);
  listing.querySelector(".filters").addEventListener("change", (event) => event.target === search || filter());
  clear.addEventListener("click", () => {
    choose("");
    search.focus();
  });
  more.addEventListener("click", () => {
    const next = matching[shown.length];
    show(2 * shown.length);
    next.element.firstChild.focus();
  });
  listing.closest("article").addEventListener("click", (event) => {
    const pick = event.target.closest("[data-pick]")?.dataset.pick;
    if (!pick) return;
    choose(pick);
    listing.focus({ preventScroll: true });
    listing.scrollIntoView();
  });
  filter();
}

document.addEventListener("DOMContentLoaded", () => document.querySelectorAll(".listing").forEach(connect));

document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
  const search = (event.target.closest("article") ?? document).querySelector("input");
  if (!search) return;
  event.preventDefault();
  search.focus();
});

// Nothing can be opened on paper.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("details:is(.on, .rest):not([open])");
  for (const each of closed) each.open = true;
  addEventListener("afterprint", () => closed.forEach((each) => (each.open = false)), { once: true });
});
