// Show an area's <title> on hover, tap and arrow key. Browsers show it only to a resting mouse.
{
  const section = document.currentScript.parentElement;
  const collator = new Intl.Collator(document.documentElement.lang || undefined);

  function addTooltip(map) {
    const areas = [...map.querySelectorAll("g > title")].map((title) => {
      const area = title.parentElement;
      area.dataset.tooltip = title.textContent;
      title.remove();
      return area;
    });
    areas.sort((a, b) => collator.compare(a.dataset.tooltip, b.dataset.tooltip));
    const figure = map.closest("figure");
    const tooltip = Object.assign(document.createElement("div"), { className: "map-tooltip", role: "status" });
    figure.classList.add("map");
    figure.append(tooltip);
    let selectedArea;

    // The tooltip is above `anchor` if it fits in the viewport, and never beyond the figure's sides.
    function selectArea(area, anchor = area?.getBoundingClientRect()) {
      selectedArea?.classList.remove("selected");
      selectedArea = area;
      tooltip.textContent = area?.dataset.tooltip ?? "";
      if (!area) return;
      area.classList.add("selected");
      const bounds = figure.getBoundingClientRect();
      const { offsetWidth: width, offsetHeight: height } = tooltip;
      const left = anchor.left + (anchor.width - width) / 2 - bounds.left;
      const minTop = parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || 0;
      const top = anchor.top - height > minTop ? anchor.top - height : anchor.bottom;
      tooltip.style.left = `${Math.max(0, Math.min(left, bounds.width - width))}px`;
      tooltip.style.top = `${top - bounds.top}px`;
    }

    function selectPointedArea({ target, clientX, clientY }) {
      // The margin keeps the tooltip clear of a finger or the cursor.
      selectArea(target.closest("[data-tooltip]"), new DOMRect(clientX, clientY - 20, 0, 40));
    }

    map.addEventListener("click", selectPointedArea);
    map.addEventListener("pointermove", (event) => event.pointerType === "mouse" && selectPointedArea(event));
    map.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && selectArea(null));
    document.addEventListener("pointerdown", (event) => map.contains(event.target) || selectArea(null));
    map.addEventListener("blur", () => selectArea(null));
    map.addEventListener("keydown", (event) => {
      const index = areas.indexOf(selectedArea);
      const targets = { ArrowRight: areas[index + 1] ?? areas[0], ArrowLeft: areas[index - 1] ?? areas.at(-1), Escape: null };
      if (!(event.key in targets) || event.altKey || event.metaKey) return;
      event.preventDefault();
      selectArea(targets[event.key]);
    });
  }

  section.querySelectorAll(".drawing:has(g > title)").forEach(addTooltip);
  section.querySelector(".map-hint")?.removeAttribute("hidden");
}
