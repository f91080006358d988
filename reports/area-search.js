// Filter the section's table of countries and regions. Without this script the table is complete.
{
  const container = document.currentScript.parentElement.querySelector(".areas");
  const input = container.querySelector("input");
  const status = container.querySelector("[role=status]");
  const details = container.querySelector("details");
  const isInitiallyOpen = details.open;

  // Unicode does not decompose these letters.
  const PLAIN_LETTERS = { ł: "l", ø: "o", đ: "d", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe" };

  function splitWords(text) {
    const letters = [...text.toLowerCase().normalize("NFKD").replace(/\p{M}/gu, "")];
    return letters.map((letter) => PLAIN_LETTERS[letter] ?? letter).join("").match(/[\p{L}\p{N}]+/gu) ?? [];
  }

  // A term as short as a country code must start a word, or "AT" would find Croatia.
  const isMatch = (term, word) => (term.length > 2 ? word.includes(term) : word.startsWith(term));
  const rows = [...container.querySelectorAll("tbody tr")].map((row) => ({ row, words: splitWords(row.dataset.search) }));

  input.addEventListener("input", () => {
    const terms = splitWords(input.value);
    for (const { row, words } of rows) {
      row.classList.toggle("filtered", !terms.every((term) => words.some((word) => isMatch(term, word))));
    }
    const hasMatches = rows.some(({ row }) => !row.classList.contains("filtered"));
    status.textContent = hasMatches ? "" : status.dataset.noMatch;
    details.open = terms.length ? hasMatches : isInitiallyOpen;
  });
  container.querySelector("search").hidden = false;
}
