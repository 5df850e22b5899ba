// Keeps a fund's file in this tab, and refuses any file that is too large.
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

  window.dash_clientside = { ...window.dash_clientside, own: { keptUpload, keepFundFile } };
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
