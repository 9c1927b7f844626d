// Sorts, filters and pages the report's tables. Without this script, every row is shown.

const filters = document.querySelector("#filters");
const control = (name) => filters.querySelector(`[name=${name}]`);
const collator = new Intl.Collator("en", { numeric: true });

class List {
  constructor(table) {
    this.table = table;
    this.pager = table.closest("section").querySelector(".pager");
    this.page = Number(table.dataset.page);
    this.limit = this.page;
    this.rows = Array.from(table.tBodies[0].rows, (element) => ({
      element,
      text: Array.from(element.cells, (cell) => cell.textContent.toLowerCase()).join(" "),
    }));
    for (const heading of table.tHead.rows[0].cells) {
      heading.querySelector("button").addEventListener("click", () => this.sortBy(heading));
    }
    this.pager.querySelector("button").addEventListener("click", () => this.showMore());
  }

  sortBy(heading) {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.ariaSort = null;
    heading.ariaSort = direction === 1 ? "ascending" : "descending";
    for (const row of this.rows) {
      const cell = row.element.cells[heading.cellIndex];
      row.key = cell.dataset.key ?? cell.textContent;
    }
    this.rows.sort((left, right) => direction * collator.compare(left.key, right.key));
    this.show(this.page);
  }

  showMore() {
    const firstNew = this.limit;
    this.show(2 * this.limit);
    // The keyboard goes on from the new rows, and not from a button that is now far below them or gone.
    const row = this.table.tBodies[0].rows[firstNew];
    row.tabIndex = -1;
    row.focus();
  }

  show(limit) {
    const matching = this.rows.filter(currentFilter());
    const shown = matching.slice(0, limit).map((row) => row.element);
    for (const element of shown) element.hidden = false;
    this.limit = limit;
    this.table.tBodies[0].replaceChildren(...shown);
    this.pager.querySelector("output").value = `Showing ${shown.length} of ${matching.length}`;
    this.pager.querySelector("button").hidden = shown.length === matching.length;
  }
}

function currentFilter() {
  const words = control("text").value.toLowerCase().split(/\s+/);
  const choices = Array.from(filters.querySelectorAll("select")).filter((select) => select.value !== "");
  // A unit has no author, so that choice leaves its row alone.
  const fits = (data) => choices.every(({ name, value }) => (data[name] ?? value) === value);
  return (row) => fits(row.element.dataset) && words.every((word) => row.text.includes(word));
}

const lists = Array.from(document.querySelectorAll("table"), (table) => new List(table));

function refresh() {
  for (const list of lists) list.show(list.page);
}

filters.addEventListener("input", refresh);
document.querySelector("#map")?.addEventListener("click", (event) => {
  const folder = event.target.closest("a")?.dataset.folder;
  if (folder === undefined) return;
  control("folder").value = folder;
  refresh();
});
refresh();
