// Keeps what visitors bring, a portfolio or a fund's file, in this tab.
(() => {
  // A tab's storage holds about five million characters, and a portfolio needs its share.
  const MOST_KEPT = 3e6;
  const keptUpload = () => JSON.parse(sessionStorage.fundFiles ?? "{}");

  function keep(files) {
    const text = JSON.stringify({ "/fund": files });
    delete sessionStorage.fundFiles;
    try {
      if (text.length > MOST_KEPT) throw new RangeError();
      sessionStorage.fundFiles = text;
      return { "/fund": files };
    } catch {
      return { "/fund": { ...files, is_too_large: true } };
    }
  }

  function keepFundFile(fund, indices, forget, fundName, stored) {
    const [{ prop_id, value }] = dash_clientside.callback_context.triggered;
    if (!value) return dash_clientside.no_update;
    if (prop_id.startsWith("forget")) return keep({});
    const { is_too_large, ...files } = (stored ?? keptUpload())["/fund"] ?? {};
    if (prop_id.startsWith("index")) return keep({ ...files, indices });
    // What was stated about the last file says nothing about this one.
    loadstone.go(loadstone.withSettings("/fund"));
    return keep({ ...files, file: fund, name: fundName });
  }

  function openFund(ticker) {
    if (!ticker?.trim()) return;
    const next = new URL(loadstone.withSettings("/fund"), location.href);
    next.searchParams.set("ticker", ticker.trim().toUpperCase());
    loadstone.go(next);
  }

  window.dash_clientside = { ...window.dash_clientside, own: { keptUpload, keepFundFile, openFund } };
})();

for (const kind of ["change", "drop"]) {
  addEventListener(kind, (event) => {
    const zone = event.target.closest?.("[data-limit]");
    const [file] = (event.dataTransfer ?? event.target).files ?? [];
    if (!zone || !file) return;
    delete zone.dataset.refusal;
    if (file.size <= zone.dataset.limit) return;
    event.preventDefault();
    event.stopPropagation();
    zone.dataset.refusal = `That file is larger than the limit of ${zone.dataset.limit / 1e6} MB.`;
  }, true);
}

// The grid is filled once for each set of holdings. Were the server's replies to refill it, one that
// arrived in the middle of typing would eat the first digits of an amount.
loadstone_components.Editor = ({ grid, reading }) =>
  React.useMemo(() => React.createElement(dash_ag_grid.AgGrid, { ...grid, key: reading, setProps() {} }), [reading]);

Object.assign(dashAgGridFunctions, {
  amountText: ({ value }) => (typeof value === "number" ? value.toLocaleString("en-US") : value),

  keepEdits({ api, node, colDef, newValue }) {
    if (colDef.field === "ticker") {
      Object.assign(node.data, { name: "" }, newValue ? {} : { value: null, unit: null });
      api.refreshCells({ rowNodes: [node] });
    }
    const all = [];
    api.forEachNode(({ data }) => all.push({ ...data }));
    const isUsed = (row) => row.ticker || row.name || row.value;
    if (isUsed(all.at(-1))) api.applyTransaction({ add: [{}] });
    const before = JSON.parse(sessionStorage.holdings)["/portfolio"];
    const edited = { ...before, rows: all.filter(isUsed), original: before.original ?? before.rows };
    dash_clientside.set_props("holdings", { data: { "/portfolio": edited } });
  },
});
