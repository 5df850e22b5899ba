// The Portfolio page's own state: edits and the capital in this tab, and kept portfolios in this browser.
(() => {
  const { createElement: h, useEffect, useMemo, useRef, useState } = React;
  const PATH = "/portfolio";
  // The server's account of the portfolio on screen; null if it could not be analysed.
  let shown = null;

  const held = () => JSON.parse(sessionStorage.holdings ?? "{}")?.[PATH] ?? {};
  const hold = (book) => dash_clientside.set_props("holdings", { data: { [PATH]: book } });
  const change = (changes) => hold({ ...held(), ...changes });
  const fresh = () => String(Math.random());

  function edit(changes) {
    const { rows, original } = held();
    change({ original: original ?? (shown && { rows, ...shown }), ...changes });
  }

  // Putting right a line that could not be modelled is no trade, so the original gets the same fix.
  function correct(fix, changes) {
    const { original } = held();
    const isAffected = original?.rows.some((row) => fix(row) !== row);
    change({ ...changes, ...(isAffected && { original: { rows: original.rows.map(fix) } }) });
  }

  const labelOf = ({ ticker, name }) => (ticker || name || "").trim().toUpperCase();

  Object.assign(buttonActions, {
    "correct-tickers"({ dataset }) {
      const meant = new Map(Object.entries(JSON.parse(dataset.tickers)).map(([ticker, right]) => [labelOf({ ticker }), right]));
      const fix = (row) => (meant.has(labelOf(row)) ? { ...row, ticker: meant.get(labelOf(row)), name: "" } : row);
      correct(fix, { rows: held().rows.map(fix), reading: fresh() });
    },
    "change-book": ({ dataset }) => change(JSON.parse(dataset.changes)),
    "edit-book": ({ dataset }) => edit(JSON.parse(dataset.changes)),
    "undo-edits"() {
      change({ rows: held().original.rows, original: null, is_deposit: false, reading: fresh() });
    },
  });

  // The grid is filled once for each set of holdings. Were the server's replies to refill it, one that
  // arrived in the middle of typing would eat the first digits of an amount.
  const Editor = ({ grid, reading }) => useMemo(() => h(dash_ag_grid.AgGrid, { ...grid, key: reading, setProps() {} }), [reading]);

  // After Tab the grid calls `focusIn` from a timer. Its own box selects all again at that, so on a
  // slow machine the next key would replace the digits typed so far.
  class CellBox {
    init({ value, eventKey, colDef }) {
      this.before = value;
      this.isTyping = eventKey?.length === 1;
      const start = this.isTyping ? eventKey : ["Backspace", "Delete"].includes(eventKey) ? "" : value;
      this.box = Object.assign(document.createElement("input"), { value: start ?? "", className: "cell-box", ariaLabel: colDef.headerName });
    }
    getGui() {
      return this.box;
    }
    getValue() {
      return this.box.value === String(this.before ?? "") ? this.before : this.box.value;
    }
    focusIn() {
      this.box.focus();
    }
    afterGuiAttached() {
      this.box.focus();
      if (!this.isTyping) this.box.select();
    }
  }

  Object.assign(dashAgGridFunctions, {
    CellBox,
    amountText: ({ value }) => (typeof value === "number" ? value.toLocaleString("en-US") : value),

    nameOf: ({ data, context }) => data.name || context.names[labelOf(data)],

    keepEdits({ api, node, colDef, oldValue, newValue }) {
      const before = { ...node.data, [colDef.field]: oldValue };
      if (colDef.field === "ticker") {
        Object.assign(node.data, { name: "" }, newValue ? {} : { value: null, unit: null });
        api.refreshCells({ rowNodes: [node] });
      }
      const all = [];
      api.forEachNode(({ data }) => all.push({ ...data }));
      const isUsed = (row) => row.ticker || row.name || row.value;
      if (isUsed(all.at(-1))) api.applyTransaction({ add: [{}] });
      const rows = all.filter(isUsed);
      const isLeftOut = shown?.unmodelled.some((ticker) => labelOf({ ticker }) === labelOf(before));
      const isCorrection = isLeftOut && newValue && (colDef.field === "ticker" || (colDef.field === "value" && !oldValue));
      const fix = (row) => (labelOf(row) === labelOf(before) && row.value === before.value ? { ...node.data } : row);
      if (isCorrection) correct(fix, { rows });
      else edit({ rows });
    },
  });

  // An account's value is as private as its holdings, so it stays out of the address too.
  function CapitalBox({ stated }) {
    const onChange = (capital) => capital !== String(held().capital ?? "") && change({ capital });
    return h(loadstone_components.TextBox, { label: "Capital", text: stated, placeholder: "The net value of what is listed", isWide: true, onChange });
  }

  function keptPortfolios() {
    try {
      return JSON.parse(localStorage.portfolios ?? "[]").filter(({ name, rows }) => name && rows);
    } catch {
      return [];
    }
  }

  function Kept({ state }) {
    const [kept, setKept] = useState(keptPortfolios);
    const [problem, setProblem] = useState("");
    useEffect(() => {
      shown = state;
      return () => (shown = null);
    }, [state]);

    // Another tab may have changed the list, so it is read again before each change.
    function replace(name, ...added) {
      const next = [...keptPortfolios().filter((each) => each.name !== name), ...added];
      try {
        if (next.length) localStorage.portfolios = JSON.stringify(next);
        else delete localStorage.portfolios;
        setKept(next);
        setProblem("");
      } catch {
        setProblem("This browser has no room for it: delete another first.");
      }
    }

    function keep(event) {
      event.preventDefault();
      const name = event.target.elements.name.value.trim();
      const isTaken = keptPortfolios().some((each) => each.name === name);
      if (!name || (isTaken && !confirm(`Replace the portfolio that is kept as ${name}?`))) return;
      replace(name, { name, rows: state.settled, date: new Date().toISOString().slice(0, 10) });
      event.target.reset();
    }

    const others = (name) => (held().compared ?? []).filter((each) => each.name !== name);
    const button = (label, name, onClick) => h("button", { className: "button quiet", "aria-label": `${label} ${name}`, onClick }, label);
    const item = ({ name, rows, date }) =>
      h(
        "li",
        { key: name },
        h("span", null, h("b", null, name), ` kept on ${date}`),
        button("Open", name, () => hold({ rows, reading: fresh(), understood: [`Opened ${name}, as it was kept on ${date}.`] })),
        state && button("Compare", name, () => change({ compared: [...others(name), { name, rows }] })),
        button("Delete", name, () => confirm(`Delete ${name} from this browser?`) && replace(name)),
      );
    const box = h("input", { name: "name", className: "typed", maxLength: 40, required: true, autoComplete: "off" });
    const naming = h("label", { className: "field wide" }, h("span", null, "A name for this portfolio"), box);
    return h(
      "div",
      { className: "kept" },
      state && h("form", { className: "toolbar", onSubmit: keep }, naming, h("button", { className: "button" }, "Keep in this browser")),
      problem && h("p", { className: "message error", role: "alert" }, problem),
      kept.length ? h("ul", null, kept.map(item)) : h("p", { className: "reading" }, "None is kept yet."),
    );
  }

  // Paper gets the report in place of the page. A shadow root keeps their two stylesheets apart.
  function Paper({ html }) {
    const ref = useRef();
    const root = useRef();
    useEffect(() => {
      root.current ??= ref.current.attachShadow({ mode: "closed" });
      root.current.innerHTML = html;
    }, [html]);
    return h("div", { ref, className: "paper" });
  }

  Object.assign(loadstone_components, { Editor, CapitalBox, Kept, Paper });
})();
