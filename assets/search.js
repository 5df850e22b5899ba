// The search box: "/" focuses it, arrows choose, Enter opens.
(() => {
  const input = document.getElementById("search");
  const list = document.getElementById("matches");
  const mayFetch = document.documentElement.dataset.mayFetch === "true";
  const TICKER = /^[A-Z][A-Z0-9]{0,4}([.-][A-Z]{1,2})?$/;
  const everything = () => fetch("/api/v1/securities").then((reply) => (reply.ok ? reply.json() : []));
  let securities = null;
  let matches = [];
  let active = 0;
  let hasMoved = false;

  function rank({ ticker, name }, wanted) {
    const words = ` ${name}`.toUpperCase();
    const symbol = wanted.replace(/[./ ]/, "-");
    const tests = [ticker === symbol, words.startsWith(` ${wanted}`), ticker.startsWith(symbol), words.includes(` ${wanted}`), words.includes(wanted)];
    return tests.indexOf(true);
  }

  function draw() {
    const items = matches.map(({ ticker, name, isOffer }, position) => {
      const item = Object.assign(document.createElement("li"), { id: `match-${position}`, role: "option" });
      item.setAttribute("aria-selected", position === active);
      const part = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
      if (isOffer) item.append(part("b", `Fetch ${ticker}`), part("small", "The ticker is sent to Yahoo, and this server remembers it."));
      else item.append(part("b", ticker), name);
      item.classList.toggle("offer", Boolean(isOffer));
      item.addEventListener("pointerdown", () => open(position));
      return item;
    });
    const none = Object.assign(document.createElement("li"), { textContent: "No such stock or fund in this data." });
    list.replaceChildren(...(items.length ? items : [none]));
    list.hidden = !input.value.trim();
    input.setAttribute("aria-expanded", !list.hidden);
    input.setAttribute("aria-activedescendant", matches[active] ? `match-${active}` : "");
  }

  async function search() {
    const all = await securities;
    const wanted = input.value.trim().toUpperCase();
    matches = all
      .map((each) => ({ ...each, rank: wanted ? rank(each, wanted) : -1 }))
      .filter((each) => each.rank >= 0)
      .sort((a, b) => a.rank - b.rank)
      .slice(0, 8);
    if (mayFetch && TICKER.test(wanted) && matches[0]?.rank !== 0) matches.push({ ticker: wanted, isOffer: true });
    // A slip of the finger must not go to Yahoo, so the offer is never chosen unasked.
    if (!hasMoved) active = matches[0]?.isOffer ? -1 : 0;
    draw();
  }

  function visit({ ticker, sector }) {
    if (sector === "Fund") dash_clientside.own.openFund(ticker);
    else loadstone.go(loadstone.withSettings(loadstone.fill("/stock/{}", ticker)));
  }

  async function open(position) {
    const chosen = matches[position];
    input.value = "";
    input.blur();
    if (!chosen.isOffer) return visit(chosen);
    const [added] = await fetchTickers([chosen.ticker]);
    if (added) visit((await everything()).find(({ ticker }) => ticker === added));
  }

  input.addEventListener("focus", () => {
    securities = everything();
  });
  input.addEventListener("blur", () => {
    list.hidden = true;
    input.setAttribute("aria-expanded", false);
  });
  input.addEventListener("input", () => {
    hasMoved = false;
    search();
  });
  input.addEventListener("keydown", async ({ key }) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (step && matches.length) {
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
