// Measure every visible text of the page, and return a description of each layout defect.
(minFontPixels) => {
  const TOLERANCE_PIXELS = 1;
  const defects = [];
  const report = (kind, node, detail = "") =>
    defects.push(`${kind} in #${node.parentElement.closest("[id]")?.id}: "${node.data.trim().slice(0, 50)}" ${detail}`.trim());

  const listRectangles = (node, start, end) => {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((rectangle) => rectangle.width > 0.5);
  };

  const listAncestors = (element) => (element ? [element, ...listAncestors(element.parentElement)] : []);

  // Text for screen readers is inside an element with a clip path.
  const isVisible = (element) =>
    element.checkVisibility({ visibilityProperty: true }) &&
    listAncestors(element).every((ancestor) => getComputedStyle(ancestor).clipPath !== "inset(50%)");

  const getFontPixels = (element) => {
    const matrix = element.getScreenCTM?.();
    return parseFloat(getComputedStyle(element).fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
  };

  const isOutside = (inner, outer) => inner.left < outer.left - TOLERANCE_PIXELS || inner.right > outer.right + TOLERANCE_PIXELS;

  const isClipped = (element, rectangle) => {
    for (const ancestor of listAncestors(element)) {
      const overflow = getComputedStyle(ancestor).overflowX;
      // A container with a scroll hint may overflow.
      if (overflow === "auto" && getComputedStyle(ancestor, "::before").content !== "none") return false;
      const isBoundary = overflow !== "visible" || ancestor.matches("html, td:not(.axis), th, .card, .bar > span");
      const bounds = ancestor.getBoundingClientRect();
      if (isBoundary && bounds.width && isOutside(rectangle, bounds)) return true;
    }
    return false;
  };

  const lines = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    const element = node.parentElement;
    if (!node.data.trim() || !isVisible(element)) continue;
    const rectangles = listRectangles(node, node.data.search(/\S/), node.data.trimEnd().length);
    if (!rectangles.length) continue;
    const fontPixels = getFontPixels(element);
    if (fontPixels < minFontPixels - 0.01) report("small", node, `${fontPixels.toFixed(1)}px`);
    if (rectangles.some((rectangle) => isClipped(element, rectangle))) report("clipped", node);
    if (rectangles.length > 1 && !element.closest("code, a")) {
      for (const { 0: word, index } of node.data.matchAll(/\d[\d.,]*\d|\p{L}{2,}/gu)) {
        const tops = listRectangles(node, index, index + word.length).map(({ top }) => Math.round(top));
        if (new Set(tops).size > 1) report("broken", node, word);
      }
    }
    // A line's box is taller than its glyphs.
    for (const { left, right, top, bottom } of rectangles) {
      lines.push({ node, left, right, top: top + 0.2 * fontPixels, bottom: bottom - 0.2 * fontPixels });
    }
  }

  lines.sort((first, second) => first.top - second.top);
  lines.forEach((line, index) => {
    for (let next = index + 1; lines[next]?.top < line.bottom; next++) {
      const other = lines[next];
      const overlap = Math.min(line.right, other.right) - Math.max(line.left, other.left);
      const [container, otherContainer] = [line, other].map(({ node }) => node.parentElement.closest(".drawing, nav"));
      if (overlap > TOLERANCE_PIXELS && other.node !== line.node && container === otherContainer) {
        report("overlapping", line.node, `and "${other.node.data.trim().slice(0, 30)}"`);
      }
    }
  });
  return defects;
};
