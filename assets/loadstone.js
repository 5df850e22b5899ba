// Keeps the address, the controls and the page in step, and runs the page's buttons.
(() => {
  const DEFAULT = "default";
  const root = document.documentElement;
  const SETTINGS = root.dataset.settings.split(" ");
  let scrollWanted = Boolean(location.hash);
  let requested = null;

  if (localStorage.theme) root.dataset.theme = localStorage.theme;

  function withSettings(path) {
    const kept = [...new URLSearchParams(location.search)].filter(([name]) => SETTINGS.includes(name));
    return kept.length ? `${path}?${new URLSearchParams(kept)}` : path;
  }

  // Grids keep their filters and sorting in the address too. The server has no use for those.
  const isGridParam = (name) => /^(filter|sort)\./.test(name);
  const pageQuery = ({ search }) => search.slice(1).split("&").filter((pair) => !isGridParam(pair)).join("&");
  const viewAt = (address) => `${address.pathname}?${new URLSearchParams(pageQuery(address))}`;

  function withGrids(address) {
    const next = new URL(address, location.href);
    for (const [name, value] of new URLSearchParams(location.search)) if (isGridParam(name)) next.searchParams.append(name, value);
    return next;
  }

  const remember = (state) => history.replaceState({ ...history.state, ...state }, "");
  const announce = () => dispatchEvent(new PopStateEvent("popstate"));

  // Changes the address without a step for Back to undo.
  function amend(params) {
    const query = String(params).replaceAll("%3A", ":");
    history.replaceState(history.state, "", location.pathname + (query && `?${query}`) + location.hash);
    announce();
  }

  function scrollToTarget() {
    const target = location.hash && document.getElementById(location.hash.slice(1));
    if (target) target.scrollIntoView();
    else scrollTo(0, 0);
  }

  function go(address) {
    const next = new URL(address, location.href);
    const isSameView = viewAt(next) === viewAt(location);
    place.leave();
    scrollWanted = next.pathname !== location.pathname || Boolean(next.hash);
    const kept = next.pathname === location.pathname ? history.state : null;
    if (next.href !== location.href) history.pushState(kept, "", next);
    announce();
    if (isSameView && scrollWanted) scrollToTarget();
    if (isSameView) scrollWanted = false;
  }

  const fill = (template, value) => template.replace("{}", encodeURIComponent(value));

  function writeAddress() {
    const params = new URLSearchParams(location.search);
    let isChanged = false;
    for (const { prop_id, value } of dash_clientside.callback_context.triggered) {
      if (!prop_id.startsWith("{")) continue;
      const name = JSON.parse(prop_id.slice(0, prop_id.lastIndexOf("."))).param;
      const chosen = [value ?? []].flat().filter((each) => each && each !== DEFAULT);
      // A list's usual tick needs no place in the address until another joins it.
      const isUsual = chosen.length === 1 && chosen[0].startsWith?.(`${DEFAULT}:`);
      const wanted = isUsual ? [] : chosen.map((each) => String(each).replace(`${DEFAULT}:`, ""));
      const given = params.getAll(name).filter(Boolean);
      if (String(wanted) === String(Array.isArray(value) ? given : given.slice(-1))) continue;
      params.delete(name);
      for (const each of wanted) params.append(name, each);
      isChanged = true;
    }
    if (isChanged) go(location.pathname + (params.size ? `?${params}` : ""));
  }

  function requestPage(_path, _search, holdings, upload) {
    const path = location.pathname;
    const isAddressAlone = dash_clientside.callback_context.triggered.every(({ prop_id }) => prop_id.startsWith("address."));
    if (isAddressAlone && viewAt(location) === requested) {
      place.restore();
      return dash_clientside.no_update;
    }
    requested = viewAt(location);
    root.classList.add("loading");
    return { path, query: pageQuery(location), own: { ...holdings, ...(upload ?? dash_clientside.own.keptUpload()) }[path] ?? {} };
  }

  function pageShown() {
    root.classList.remove("loading");
    for (const link of document.querySelectorAll("nav a")) {
      const isHere = link.pathname.split("/")[1] === location.pathname.split("/")[1];
      link.href = withSettings(link.pathname);
      link.setAttribute("aria-current", isHere ? "page" : "false");
    }
    requestAnimationFrame(() => {
      const title = document.querySelector("h1")?.textContent;
      if (title) document.title = `${title} · Loadstone`;
      if (title && !place.restore() && scrollWanted) scrollToTarget();
      if (title) scrollWanted = false;
    });
  }

  async function download(address, body, fileName) {
    const reply = await fetch(address, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
    if (!reply.ok) return alert((await reply.json()).error);
    const href = URL.createObjectURL(await reply.blob());
    Object.assign(document.createElement("a"), { href, download: fileName }).click();
    URL.revokeObjectURL(href);
  }

  // A card's Excel and CSV hold the rows that its grid shows, in the same order.
  function downloadShown(event) {
    const link = event.target.closest(".card-top a[download]");
    const drawn = link?.closest(".card").querySelector(".grid [id]:has(.ag-root)");
    const grid = drawn && dash_ag_grid.getApi(drawn.id);
    if (!grid || !gridState.isRearranged(grid)) return;
    event.preventDefault();
    const { key } = grid.getGridOption("context");
    const body = { key, rows: gridState.rowsShown(grid).map((row) => row[key]), filters: gridState.describe(grid) };
    download(`/shown${link.pathname}${link.search}`, body, `loadstone-${link.pathname.split("/").at(-1)}`);
  }

  const actions = {
    theme() {
      const isDark = getComputedStyle(root).colorScheme === "dark";
      localStorage.theme = root.dataset.theme = isDark ? "light" : "dark";
    },
    print: () => print(),
    search: () => document.getElementById("search").focus(),
    tour(button) {
      document.cookie = `loadstone-tour=${button.dataset.wanted}; path=/; samesite=strict`;
      Object.assign(button, { textContent: "One moment…", disabled: true });
      // The two have neither stocks nor dates in common.
      location.assign("/");
    },
    fetch: ({ dataset: { tickers } }) => fetchTickers(tickers.split(" ")),
    async "copy-link"(button) {
      await navigator.clipboard?.writeText(location.href);
      button.textContent = navigator.clipboard ? "Copied" : "Copy the address bar";
      setTimeout(() => (button.textContent = "Copy link"), 2000);
    },
    "clear-filters": ({ dataset }) => gridState.clear(dash_ag_grid.getApi(dataset.grid)),
    export(button) {
      const grid = dash_ag_grid.getApi(button.dataset.grid);
      // A spreadsheet would run a text that starts like a formula.
      const inert = ({ value }) => (/^\s*[=+\-@]/.test(value) && typeof value === "string" ? `'${value}` : value);
      grid.exportDataAsCsv({
        fileName: `loadstone-${button.dataset.grid}.csv`,
        appendContent: grid.getGridOption("context")?.notice?.replaceAll(",", "") ?? undefined,
        processCellCallback: inert,
      });
    },
  };

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-action]");
    if (button) return actions[button.dataset.action](button);
    const link = event.target.closest('a[href^="/"]:not([download]):not([href^="/api/"])');
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    // A switch, a fold or a jump down the page stays in the view. Any other link starts a new one.
    const isWithinView = link.closest(".switch, .fold") || (link.hash && viewAt(link) === viewAt(location));
    go(isWithinView ? withGrids(link.href) : link.href);
  });
  document.addEventListener("click", downloadShown);

  window.loadstone = { go, fill, withSettings, actions, isGridParam, amend, remember };
  window.dash_clientside = { ...window.dash_clientside, loadstone: { writeAddress, requestPage, pageShown } };
})();
