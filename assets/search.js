// The search box: "/" focuses it, arrows choose, Enter opens.
(() => {
  const input = document.getElementById("search");
  const list = document.getElementById("matches");
  let securities = null;
  let matches = [];
  let active = 0;

  function rank({ ticker, name }, wanted) {
    const words = ` ${name}`.toUpperCase();
    const symbol = wanted.replace(/[./ ]/, "-");
    const tests = [ticker === symbol, words.startsWith(` ${wanted}`), ticker.startsWith(symbol), words.includes(` ${wanted}`), words.includes(wanted)];
    return tests.indexOf(true);
  }

  function draw() {
    const items = matches.map(({ ticker, name }, position) => {
      const item = Object.assign(document.createElement("li"), { id: `match-${position}`, role: "option" });
      item.setAttribute("aria-selected", position === active);
      item.append(Object.assign(document.createElement("b"), { textContent: ticker }), name);
      item.addEventListener("pointerdown", () => open(position));
      return item;
    });
    const none = Object.assign(document.createElement("li"), { textContent: "No such stock or fund in this data." });
    list.replaceChildren(...(items.length ? items : [none]));
    list.hidden = !input.value.trim();
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", items.length ? `match-${active}` : "");
  }

  async function search() {
    const all = await securities;
    const wanted = input.value.trim().toUpperCase();
    matches = all
      .map((each) => ({ ...each, rank: wanted ? rank(each, wanted) : -1 }))
      .filter((each) => each.rank >= 0)
      .sort((a, b) => a.rank - b.rank)
      .slice(0, 8);
    draw();
  }

  function open(position) {
    const { ticker, role } = matches[position];
    const next = new URL(loadstone.withSettings(role === "fund" ? "/fund" : loadstone.fill("/stock/{}", ticker)), location.href);
    if (role === "fund") next.searchParams.set("ticker", ticker);
    input.value = "";
    input.blur();
    loadstone.go(next);
  }

  input.addEventListener("focus", () => {
    securities = fetch("/api/v1/securities").then((reply) => (reply.ok ? reply.json() : []));
  });
  input.addEventListener("blur", () => {
    list.hidden = true;
    input.setAttribute("aria-expanded", false);
  });
  input.addEventListener("input", () => {
    active = 0;
    search();
  });
  input.addEventListener("keydown", async ({ key }) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step && matches.length) {
      active = (active + step + matches.length) % matches.length;
      draw();
    }
    if (key === "Escape") input.blur();
    if (key === "Enter") {
      await search();
      if (matches.length) open(active);
    }
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, textarea")) return;
    event.preventDefault();
    input.focus();
  });
})();
