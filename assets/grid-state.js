// What a visitor has done to a grid. Its filters and sorting are in the address, as in
// `filter.stock-grid.beta=above:1.2&sort.stock-grid=-r2`, so links and Back keep them. The server
// never reads them. Dragged widths and the scroll are kept with the entry in the browser's history.
(() => {
  // The grid's name for each test, and ours.
  const TESTS = {
    greaterThan: "above",
    greaterThanOrEqual: "at-least",
    lessThan: "below",
    lessThanOrEqual: "at-most",
    inRange: "between",
    equals: "is",
    notEqual: "is-not",
    contains: "contains",
    notContains: "lacks",
    startsWith: "starts-with",
    endsWith: "ends-with",
    blank: "is-blank",
    notBlank: "is-not-blank",
  };
  const ONLY_FOR = { number: /^(above|at-|below|between)/, text: /^(contains|lacks|starts|ends)/ };
  const CONDITION = /^(?:or:)?([a-z-]+)(?::(.*))?$/s;

  const conditionsOf = (model) => model.conditions ?? [model];
  const valuesOf = ({ filter, filterTo }) => [filter, filterTo].filter((each) => each !== undefined && each !== null);

  const written = (model) =>
    conditionsOf(model).map((each, position) => [...(position && model.operator === "OR" ? ["or"] : []), TESTS[each.type], ...valuesOf(each)].join(":"));

  // Anyone can edit an address, so a test that makes no sense for its column is left out.
  function condition(text, filterType) {
    const [, test, value = ""] = text.match(CONDITION) ?? [];
    const type = Object.keys(TESTS).find((each) => TESTS[each] === test);
    if (!type || ONLY_FOR[filterType === "text" ? "number" : "text"].test(test)) return null;
    if (test.endsWith("blank")) return { filterType, type };
    if (filterType === "text") return value ? { filterType, type, filter: value } : null;
    const numbers = value.split(":").map((each) => (each.trim() ? Number(each) : NaN));
    const isWhole = numbers.length === (type === "inRange" ? 2 : 1) && numbers.every(Number.isFinite);
    return isWhole ? { filterType, type, filter: numbers[0], filterTo: numbers[1] } : null;
  }

  function modelOf(texts, { filter }) {
    const filterType = filter === "agNumberColumnFilter" ? "number" : "text";
    const conditions = texts.map((text) => condition(text, filterType)).filter(Boolean).slice(0, 2);
    return conditions.length > 1 ? { filterType, conditions, operator: texts[1].startsWith("or:") ? "OR" : "AND" } : conditions[0];
  }

  const sorting = (api) =>
    api
      .getColumnState()
      .filter(({ sort }) => sort)
      .sort((a, b) => a.sortIndex - b.sortIndex)
      .map(({ colId, sort }) => (sort === "desc" ? `-${colId}` : colId));

  // A filter on holdings can name them, and holdings never go in an address.
  const params = ({ isPrivate }) => new URLSearchParams(isPrivate ? history.state?.privateGrids : location.search);

  function keep({ api, context, source }) {
    // The address made this change, so it has it already.
    if (source === "api") return;
    const { name, isPrivate } = context;
    const kept = new URLSearchParams([...params(context)].filter(([key]) => !(loadstone.isGridParam(key) && key.split(".")[1] === name)));
    for (const [field, model] of Object.entries(api.getFilterModel())) {
      for (const text of written(model)) kept.append(`filter.${name}.${field}`, text);
    }
    for (const text of sorting(api)) kept.append(`sort.${name}`, text);
    if (isPrivate) loadstone.remember({ privateGrids: String(kept) });
    else loadstone.amend(kept);
  }

  function restore(api) {
    const context = api.getGridOption("context");
    const given = params(context);
    const columns = api.getColumns().map((column) => column.getColDef());
    const models = columns.map((each) => [each.field, modelOf(given.getAll(`filter.${context.name}.${each.field}`), each)]).filter(([, model]) => model);
    const spelled = (entries) => JSON.stringify(entries.map(([field, model]) => [field, written(model)]).sort());
    // Setting the same filter again would disturb the typing in it.
    if (spelled(models) !== spelled(Object.entries(api.getFilterModel()))) api.setFilterModel(Object.fromEntries(models));
    const order = given.getAll(`sort.${context.name}`);
    if (String(order) === String(sorting(api))) return;
    const state = order.map((text, sortIndex) => ({ colId: text.replace(/^-/, ""), sort: text.startsWith("-") ? "desc" : "asc", sortIndex }));
    api.applyColumnState({ state, defaultState: { sort: null } });
  }

  function keepPlace({ api, context, source, finished }) {
    // The end of a scroll can be announced after the page has gone.
    if (api.isDestroyed() || (source && !(source === "uiColumnResized" && finished))) return;
    const dragged = source && api.getColumnState().filter(({ flex }) => !flex).map(({ colId, width }) => ({ colId, width, flex: null }));
    const widths = dragged || history.state?.[context.name]?.widths;
    loadstone.remember({ [context.name]: { widths, top: api.getVerticalPixelRange().top, left: api.getHorizontalPixelRange().left } });
  }

  function restorePlace(api, element) {
    const { widths, top = 0, left = 0 } = history.state?.[api.getGridOption("context").name] ?? {};
    if (widths) api.applyColumnState({ state: widths });
    if (top) element.querySelector(".ag-body-viewport").scrollTop = top;
    if (left) element.querySelector(".ag-center-cols-viewport").scrollLeft = left;
  }

  // "Alpha above 5%; Sector contains Energy or contains Utilities"
  function describe(api) {
    const sentences = Object.entries(api.getFilterModel()).map(([field, model]) => {
      const { headerName, context } = api.getColumnDef(field);
      const shown = (value) => (context.spec ? `${value}${context.spec.endsWith("%") ? "%" : ""}` : `“${value}”`);
      const tests = conditionsOf(model).map((each) => `${TESTS[each.type].replaceAll("-", " ")} ${valuesOf(each).map(shown).join(" and ")}`.trim());
      return `${headerName} ${tests.join(` ${model.operator?.toLowerCase()} `)}`;
    });
    return sentences.join("; ");
  }

  // Whether the address filters on a column that these settings lack, such as HML under CAPM.
  function hasIdleFilter(api) {
    const context = api.getGridOption("context");
    const fields = [...params(context).keys()].map((key) => key.split(`filter.${context.name}.`)[1]);
    return fields.some((field) => field && !api.getColumn(field));
  }

  function clear(api) {
    api.setFilterModel(null);
    keep({ api, context: api.getGridOption("context") });
  }

  function rowsShown(api) {
    const rows = [];
    api.forEachNodeAfterFilterAndSort(({ data }) => rows.push(data));
    return rows;
  }

  const isRearranged = (api) => api.isAnyFilterPresent() || sorting(api).length > 0;

  window.gridState = { keep, restore, keepPlace, restorePlace, describe, hasIdleFilter, clear, rowsShown, isRearranged };
})();
