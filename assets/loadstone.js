// Keeps the address, the controls and the page in step, and runs the page's buttons.
(() => {
  const DEFAULT = "default";
  const root = document.documentElement;
  const SETTINGS = root.dataset.settings.split(" ");
  let scrollWanted = Boolean(location.hash);

  if (localStorage.theme) root.dataset.theme = localStorage.theme;

  function withSettings(path) {
    const kept = [...new URLSearchParams(location.search)].filter(([name]) => SETTINGS.includes(name));
    return kept.length ? `${path}?${new URLSearchParams(kept)}` : path;
  }

  function scrollToTarget() {
    const target = location.hash && document.getElementById(location.hash.slice(1));
    if (target) target.scrollIntoView();
    else scrollTo(0, 0);
  }

  function go(address) {
    const next = new URL(address, location.href);
    const isSameView = next.pathname === location.pathname && next.search === location.search;
    scrollWanted = next.pathname !== location.pathname || Boolean(next.hash);
    const kept = next.pathname === location.pathname ? history.state : null;
    if (next.href !== location.href) history.pushState(kept, "", next);
    if (isSameView) return scrollWanted && scrollToTarget();
    dispatchEvent(new PopStateEvent("popstate"));
  }

  const fill = (template, value) => template.replace("{}", encodeURIComponent(value));

  function writeAddress() {
    const params = new URLSearchParams(location.search);
    let isChanged = false;
    for (const { prop_id, value } of dash_clientside.callback_context.triggered) {
      if (!prop_id.startsWith("{")) continue;
      const name = JSON.parse(prop_id.slice(0, prop_id.lastIndexOf("."))).param;
      const wanted = [value ?? []].flat().filter((each) => each && each !== DEFAULT);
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
    root.classList.add("loading");
    return { path, query: location.search.slice(1), own: { ...holdings, ...(upload ?? dash_clientside.own.keptUpload()) }[path] ?? {} };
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
      if (title && scrollWanted) scrollToTarget();
      if (title) scrollWanted = false;
    });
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
    go(link.href);
  });

  window.loadstone = { go, fill, withSettings, actions };
  window.dash_clientside = { ...window.dash_clientside, loadstone: { writeAddress, requestPage, pageShown } };
})();
