// The search box: "/" focuses it, arrows choose, Enter opens.
(() => {
  const input = document.getElementById("search");
  const list = document.getElementById("matches");
  const mayFetch = document.documentElement.dataset.mayFetch === "true";
  const TICKER = /^[A-Z][A-Z0-9]{0,4}([.-][A-Z]{1,2})?$/;
  const MOST_SHOWN = 8;
  const NO_MATCH = "No such stock or fund in this data.";
  const NO_DIRECTORY = "The list of stocks could not be loaded. Leave this box and try again.";
  const part = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
  let directory = null;
  let matches = [];
  let active = 0;
  let hasMoved = false;

  function describe({ ticker, name, isOffer, matched, oldSymbols, left_index, has_returns }) {
    if (isOffer) return [part("b", `Fetch ${ticker}`), part("small", "The ticker is sent to Yahoo, and this server remembers it.")];
    const remarks = [
      oldSymbols.includes(matched) ? `Its symbol was ${matched}.` : ![ticker, name].includes(matched) && `Also known as ${matched}.`,
      left_index && `Left the index on ${left_index}.`,
      !has_returns && "No returns in this data.",
    ].filter(Boolean);
    return [part("b", ticker), name, ...(remarks.length ? [part("small", remarks.join(" "))] : [])];
  }

  function draw(otherwise) {
    const items = matches.map((match, position) => {
      const item = Object.assign(document.createElement("li"), { id: `match-${position}`, role: "option" });
      item.setAttribute("aria-selected", position === active);
      item.append(...describe(match));
      item.addEventListener("click", () => open(position));
      return item;
    });
    list.replaceChildren(...(items.length ? items : [part("li", otherwise)]));
    list.hidden = !input.value.trim() || document.activeElement !== input;
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", matches[active] ? `match-${active}` : "");
    items[active]?.scrollIntoView({ block: "nearest" });
  }

  async function search() {
    const entries = await directory;
    const { found, unknown } = entries ? matching.find(entries, input.value) : { found: [] };
    matches = found.slice(0, MOST_SHOWN);
    if (mayFetch && unknown && TICKER.test(unknown)) matches.push({ ticker: unknown, isOffer: true });
    // A slip of the finger must not go to Yahoo, so the offer is never chosen unasked.
    if (!hasMoved) active = matches[0]?.isOffer ? -1 : 0;
    draw(entries ? NO_MATCH : NO_DIRECTORY);
  }

  function visit({ ticker, sector }) {
    loadstone.go(loadstone.withSettings(loadstone.fill(sector === "Fund" ? "/fund?ticker={}" : "/stock/{}", ticker)));
  }

  async function open(position) {
    const chosen = matches[position];
    input.value = "";
    input.blur();
    if (!chosen.isOffer) return visit(chosen);
    const [added] = await fetchTickers([chosen.ticker]);
    if (added) visit((await loadDirectory()).find(({ ticker }) => ticker === added));
  }

  // The list must outlast the press. Were it to close first, a tap would land on the link beneath.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("focus", () => {
    directory = loadDirectory();
    if (input.value) search();
  });
  input.addEventListener("blur", () => {
    list.hidden = true;
    input.setAttribute("aria-expanded", false);
  });
  input.addEventListener("input", () => {
    hasMoved = false;
    search();
  });
  input.addEventListener("keydown", async (event) => {
    const { key } = event;
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step && matches.length) {
      event.preventDefault();
      hasMoved = true;
      active = (active + step + matches.length) % matches.length;
      draw();
    }
    if (key === "Escape") input.blur();
    if (key === "Enter") {
      await search();
      if (matches[active]) open(active);
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea")) return;
    event.preventDefault();
    input.focus();
  });
})();
