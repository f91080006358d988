// The explorer is a lookup: `build_explorer_data` in report/explorer.py precomputes every value.
{
  // Each outcome's explorer is followed by its data, and then by this script.
  const dataElement = document.currentScript.previousElementSibling;
  const data = JSON.parse(dataElement.textContent);
  const overallCell = data.cells[""];
  const explorer = dataElement.previousElementSibling;
  const getPart = (name) => explorer.querySelector(`[data-part="${name}"]`);
  const selectors = [...explorer.querySelectorAll("fieldset")].map((fieldset) => {
    const [variable, level] = fieldset.querySelectorAll("select");
    return { variable, level };
  });
  const locale = document.documentElement.lang || undefined;
  const formatMessage = (name, values) => data.messages[name].replace(/\{(\w+)\}/g, (_, key) => values[key]);

  function formatPercent(perMille, cell) {
    // Only the shares of the full sample have a decimal.
    const minimumFractionDigits = cell === overallCell ? 1 : 0;
    return (perMille / 1000).toLocaleString(locale, { style: "percent", minimumFractionDigits });
  }

  function getEstimate(cell, levelIndex) {
    const [share, low, high] = cell.slice(3 + 3 * levelIndex);
    return { share, low, high };
  }

  function updateLevelOptions({ variable, level }) {
    const levels = data.variables[variable.value]?.levels ?? [];
    level.replaceChildren(...levels.map(([id, name]) => new Option(name, id)));
    level.disabled = !levels.length;
  }

  function disableDuplicateVariables() {
    for (const [selector, other] of [selectors, [...selectors].reverse()]) {
      for (const option of selector.variable.options) {
        option.disabled = option.value !== "" && option.value === other.variable.value;
      }
    }
  }

  function describeSelection(selected) {
    const [first, second] = selected.map(({ variable, level }) =>
      formatMessage("condition", { variable: variable.selectedOptions[0].text, level: level.selectedOptions[0].text }),
    );
    if (!first) return data.messages.everyone;
    return formatMessage("selection", { conditions: second ? formatMessage("pair", { first, second }) : first });
  }

  function renderRow(row, cell, levelIndex) {
    const { share, low, high } = getEstimate(cell, levelIndex);
    const overall = getEstimate(overallCell, levelIndex).share;
    row.querySelector(".value").textContent = formatPercent(share, cell);
    row.querySelector(".range").textContent = formatMessage("range", {
      low: formatPercent(low, cell),
      high: formatPercent(high, cell),
    });
    row.querySelector(".everyone").textContent = formatPercent(overall, overallCell);
    for (const [name, perMille] of Object.entries({ share, low, high, everyone: overall })) {
      row.style.setProperty(`--${name}`, `${perMille / 10}%`);
    }
  }

  function renderSelection() {
    disableDuplicateVariables();
    const selected = selectors.filter(({ variable }) => variable.value !== "");
    const conditionIds = selected.map(({ level }) => Number(level.value));
    const cell = data.cells[conditionIds.sort((a, b) => a - b).join("+")];
    const isUnpaired = selected.length > 1 && selected.some(({ variable }) => !data.variables[variable.value].isPaired);
    getPart("who").textContent = describeSelection(selected);
    getPart("withheld").hidden = cell !== undefined || isUnpaired;
    getPart("unpaired").hidden = !isUnpaired;
    getPart("answer").hidden = !cell;
    if (!cell) return;
    const [base, isUnsupported, isPooled] = cell;
    getPart("share").textContent = formatPercent(getEstimate(cell, data.headlineIndex).share, cell);
    // As on the rest of the page, thousands are grouped from four digits in every language.
    const number = base.toLocaleString(locale, { useGrouping: "always" });
    getPart("base").textContent = selected.length ? formatMessage("roundedBase", { number }) : number;
    getPart("unsupported").hidden = !isUnsupported;
    getPart("pooled").hidden = !isPooled;
    explorer.querySelectorAll("tbody tr").forEach((row, levelIndex) => renderRow(row, cell, levelIndex));
  }

  for (const selector of selectors) {
    selector.variable.append(...data.variables.map(({ label }, index) => new Option(label, index)));
    selector.variable.addEventListener("change", () => updateLevelOptions(selector));
  }
  selectors[0].variable.value = data.initialSelection?.variable ?? "";
  selectors.forEach(updateLevelOptions);
  selectors[0].level.value = data.initialSelection?.level ?? "";
  explorer.addEventListener("change", renderSelection);
  explorer.hidden = false;
  renderSelection();
}
