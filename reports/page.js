// The width between the margins of print.css, at its root font size.
const PRINT_WIDTH = "54rem";

const containers = [...document.querySelectorAll(".drawing, .scroll")];
const tableContainers = containers.filter((container) => container.querySelector(":scope > table.data"));
let isPrinting = false;

function isOverflowing(container) {
  const { width } = container.getBoundingClientRect();
  return [...container.children].some((child) => child.getBoundingClientRect().width > width + 0.1);
}

// On one line, a heading's small print needs parentheses to stand apart.
function formatHeading(heading) {
  const parts = [...heading.childNodes].map((node) => (node.localName === "small" ? `(${node.textContent})` : node.textContent));
  return parts.join("").trim();
}

// Copy each column's heading to its cells, which show it when the table is reflowed.
function labelCells(table) {
  const headings = [...table.querySelectorAll("thead tr:last-child > *")].flatMap((heading) =>
    Array(heading.colSpan).fill(formatHeading(heading)),
  );
  for (const row of table.querySelectorAll("tbody tr")) {
    let columnIndex = 0;
    for (const cell of row.cells) {
      if (cell.colSpan === 1 && headings[columnIndex]) cell.dataset.heading = headings[columnIndex];
      columnIndex += cell.colSpan;
    }
  }
}

// Give each table the first layout that fits: normal, compact or reflowed. Hint at any overflow that remains.
function fitContainers(targets) {
  const tables = targets.filter((container) => tableContainers.includes(container));
  for (const container of tables) {
    container.classList.remove("compact", "reflowed");
    // The screen's layout still applies during beforeprint.
    container.style.width = isPrinting ? PRINT_WIDTH : "";
  }
  for (const layout of ["compact", "reflowed"]) {
    tables.filter(isOverflowing).forEach((container) => container.classList.add(layout));
  }
  tables.forEach((container) => (container.style.width = ""));
  const overflowing = targets.filter(isOverflowing);
  targets.forEach((container) => container.classList.toggle("wider", overflowing.includes(container)));
}

// Changing the layout inside the callback would raise a ResizeObserver loop error.
const resizeObserver = new ResizeObserver((entries) =>
  requestAnimationFrame(() => fitContainers(entries.map(({ target }) => target.closest(".drawing, .scroll")))),
);
tableContainers.forEach((container) => labelCells(container.querySelector("table")));
for (const container of containers) {
  container.dataset.scrollHint = document.body.dataset.scrollHint ?? "";
  [container, ...container.children].forEach((element) => resizeObserver.observe(element));
}
fitContainers(containers);

// Open the <details> that are printed, and fit the tables to the paper.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll("details:not([open], .abridged *)")];
  const setPrinting = (value) => {
    isPrinting = value;
    closed.forEach((details) => (details.open = value));
    fitContainers(containers);
  };
  setPrinting(true);
  addEventListener("afterprint", () => setPrinting(false), { once: true });
});

// Highlight the navigation link of the section in view.
const sectionObserver = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      document.querySelector(`nav a[href="#${target.id}"]`)?.setAttribute("aria-current", isIntersecting);
    }
  },
  { rootMargin: "-30% 0px -69% 0px" },
);
document.querySelectorAll("main > section").forEach((section) => sectionObserver.observe(section));
