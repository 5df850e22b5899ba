// The Grid component, and how its cells are written, filtered and followed. Each column brings its
// unit as `context`.
(() => {
  const { createElement: h, useEffect, useMemo, useState } = React;
  const { Table, useInTurn } = loadstone_components;
  const isPhone = matchMedia("(max-width: 600px)");

  function cellText({ value, colDef }) {
    if (value === null || value === undefined) return "–";
    const { spec, prefix = "", floor } = colDef.context ?? {};
    if (!spec || typeof value !== "number") return value;
    if (floor && value < floor) return `<${floor}`;
    const isPercent = spec.endsWith("%");
    const [whole, fraction] = Math.abs(isPercent ? 100 * value : value).toFixed(spec.match(/\.(\d)/)[1]).split(".");
    const size = whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
    const sign = !/[1-9]/.test(size) ? "" : value < 0 ? "-" : spec.startsWith("+") ? "+" : "";
    return sign + prefix + size + (isPercent ? "%" : "");
  }

  function showCount({ api, context }) {
    const foot = document.getElementById(context.name)?.closest(".grid");
    if (!foot) return;
    const isFiltered = api.isAnyFilterPresent();
    const idle = gridState.hasIdleFilter(api) ? " One filter is not applied, since this model lacks its column." : "";
    foot.classList.toggle("is-filtered", isFiltered || Boolean(idle));
    Object.assign(foot.querySelector(".count").dataset, {
      shown: isFiltered ? `${api.getDisplayedRowCount().toLocaleString("en-US")} of ` : "",
      filters: (isFiltered ? ` ${gridState.describe(api)}.` : "") + idle,
    });
  }

  function follow({ event, context, data }) {
    const isPlainClick = event.type === "click" && !event.target.closest("a") && getSelection().isCollapsed;
    if (context.link && (isPlainClick || event.key === "Enter")) {
      loadstone.go(loadstone.fill(context.link, data[context.key]));
    }
  }

  window.dashAgGridFunctions = {
    cellText,
    keepState: gridState.keep,
    keepPlace: gridState.keepPlace,
    showCount,
    follow,
    // So that typing 5 into a percent column's filter means 5%.
    asShown({ data, colDef }) {
      const value = data[colDef.field];
      return value !== null && colDef.context.spec.endsWith("%") ? Number((100 * value).toFixed(4)) : value;
    },
    whyMissing: ({ value, colDef }) => (value === null ? colDef.context.missing : undefined),
  };

  window.dashAgGridComponentFunctions = {
    Link: ({ value, context }) => h("a", { href: loadstone.fill(context.link, value), tabIndex: -1 }, value),
  };

  function usePrinting() {
    const [isPrinting, setPrinting] = useState(false);
    useEffect(() => {
      const update = ({ type }) => ReactDOM.flushSync(() => setPrinting(type === "beforeprint"));
      const listening = new AbortController();
      for (const type of ["beforeprint", "afterprint"]) addEventListener(type, update, listening);
      return () => listening.abort();
    }, []);
    return isPrinting;
  }

  // A grid draws only the rows in its window, so paper gets a plain table of all that pass.
  function onPaper({ columnDefs, rowData }, api) {
    const columns = columnDefs.map(({ headerName, type }) => ({ label: headerName, kind: type ? "number" : "text" }));
    const rows = (api ? gridState.rowsShown(api) : rowData).map((row) => columnDefs.map((colDef) => cellText({ value: row[colDef.field], colDef })));
    return h(Table, { columns, rows, links: {} });
  }

  function onScreen(grid) {
    // A phone has room for a name or for the numbers.
    const fitted = (column, position) => (position ? { ...column, hide: column.context.isWide } : { ...column, flex: 0, minWidth: 0, width: column.width ?? 130 });
    return h(dash_ag_grid.AgGrid, {
      ...grid,
      key: grid.id,
      columnDefs: isPhone.matches ? grid.columnDefs.map(fitted) : grid.columnDefs,
      // The address sets the filters. The wrapper would clear them if this were null or {}.
      filterModel: "",
      setProps() {},
    });
  }

  // Gives the grid's API once it is drawn, and keeps the grid as the address has it.
  function useKeptState(shown, ref) {
    const [api, setApi] = useState(null);
    useEffect(() => {
      if (shown) dash_ag_grid.getApiAsync(shown.id).then(setApi, () => {});
    }, [shown?.id]);
    useEffect(() => {
      if (!api || api.isDestroyed()) return;
      const path = location.pathname;
      function restore() {
        if (location.pathname !== path || api.isDestroyed()) return;
        gridState.restore(api);
        showCount({ api, context: api.getGridOption("context") });
      }
      restore();
      requestAnimationFrame(() => api.isDestroyed() || gridState.restorePlace(api, ref.current));
      api.addEventListener("newColumnsLoaded", restore);
      addEventListener("popstate", restore);
      return () => removeEventListener("popstate", restore);
    }, [api]);
    return api?.isDestroyed() ? null : api;
  }

  loadstone_components.Grid = ({ options, cells }) => {
    const grid = useMemo(() => ({ ...options, rowData: loadstone.rowsOf(cells) }), [options, cells]);
    const [shown, show] = useState(null);
    // A grid lets the charts beside it be painted first.
    const ref = useInTurn(() => requestAnimationFrame(() => setTimeout(show, 0, grid)), grid);
    const drawn = useMemo(() => shown && onScreen(shown), [shown]);
    const api = useKeptState(shown, ref);
    const paper = usePrinting() && onPaper(grid, api);
    return h("div", null, h("div", { ref, style: grid.style, className: "no-print" }, shown?.id === grid.id && drawn), paper);
  };
})();
