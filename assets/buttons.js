// What the page's buttons do. Each names its action in `data-action`.
(() => {
  const root = document.documentElement;
  if (localStorage.theme) root.dataset.theme = localStorage.theme;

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

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) actions[button.dataset.action](button);
  });
  document.addEventListener("click", downloadShown);

  window.buttonActions = actions;
})();
