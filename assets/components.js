// Our own Dash components. Drawing charts and grids is most of a page's time, so those on screen are
// drawn first, once each, and the rest follow when the browser is idle or they are scrolled to.
(() => {
  const { createElement: h, useEffect, useLayoutEffect, useRef } = React;
  const CHART_CONFIG = { displayModeBar: false, showSendToCloud: false, doubleClick: false };
  const NARROW = 520;
  const IDLE_AFTER_MS = 500;
  const waiting = new Map();
  const arrived = [];
  let idleTimer;

  function run(element) {
    const draw = waiting.get(element);
    waiting.delete(element);
    nearby.unobserve(element);
    draw?.();
  }

  function runNextWhenIdle(delay) {
    clearTimeout(idleTimer);
    idleTimer = setTimeout(() => {
      const [element] = waiting.keys();
      if (!element) return;
      // The page that is being left must not hold up the next.
      if (!document.documentElement.classList.contains("loading")) run(element);
      runNextWhenIdle(30);
    }, delay);
  }

  const nearby = new IntersectionObserver((entries) => {
    for (const { isIntersecting, target } of entries) if (isIntersecting) run(target);
  });

  function isOnScreen(element) {
    const { top, bottom } = element.getBoundingClientRect();
    return top < innerHeight && bottom > 0;
  }

  // All are measured first, since measuring after each drawing would lay the page out again.
  const runThoseOnScreen = () => arrived.splice(0).filter(isOnScreen).forEach(run);

  function useInTurn(draw, content) {
    const ref = useRef();
    useLayoutEffect(() => {
      const element = ref.current;
      waiting.set(element, () => draw(element));
      nearby.observe(element);
      // The observer would report a frame later.
      if (arrived.push(element) === 1) queueMicrotask(runThoseOnScreen);
      runNextWhenIdle(IDLE_AFTER_MS);
      return () => {
        waiting.delete(element);
        nearby.unobserve(element);
      };
    }, [content]);
    return ref;
  }

  // Plotly takes longer to start than all the rest, so it waits until the page's words are painted.
  let plotlyLoaded;
  function withPlotly(draw) {
    if (window.Plotly) return draw();
    plotlyLoaded ??= new Promise((onload) => {
      const script = Object.assign(document.createElement("script"), { src: document.getElementById("plotly").href, onload });
      requestAnimationFrame(() => setTimeout(() => document.head.append(script)));
    });
    plotlyLoaded.then(draw);
  }

  function fit(element) {
    const width = element.clientWidth;
    if (element.layout && width && width !== element.layout.width && !waiting.has(element)) Plotly.relayout(element, { width });
  }

  const resizing = new ResizeObserver((entries) => entries.forEach(({ target }) => fit(target)));
  addEventListener("beforeprint", () => [...waiting.keys()].forEach(run));
  matchMedia("print").addEventListener("change", () => document.querySelectorAll(".chart").forEach(fit));

  function follow({ points: [{ data, customdata }] }) {
    if (customdata) loadstone.go(loadstone.fill(data.meta, customdata));
  }

  // A row's name leads where its bar does. A finger cannot pick a bar out from under its dots.
  const leadingBars = ({ data }) => data.find(({ orientation, customdata }) => orientation === "h" && customdata);
  function followName({ target, currentTarget }) {
    const [name, data] = [target.closest(".ytick"), leadingBars(currentTarget)];
    if (name && data) follow({ points: [{ data, customdata: data.customdata[name.__data__.x] }] });
  }

  function plot(element, figure) {
    const { data, layout, narrow } = structuredClone(figure);
    if (element.clientWidth < NARROW) for (const name in narrow) layout[name] = name === "height" ? narrow.height : { ...layout[name], ...narrow[name] };
    const isNew = !element.layout;
    Plotly.react(element, data, { ...layout, width: element.clientWidth }, CHART_CONFIG);
    element.dataset.namesLead = Boolean(leadingBars(figure));
    if (!isNew) return;
    element.addEventListener("click", followName);
    element.on("plotly_click", follow);
    element.on("plotly_hover", ({ points }) => (element.dataset.leads = Boolean(points[0].customdata)));
    element.on("plotly_unhover", () => (element.dataset.leads = false));
  }

  function Chart({ figure, description }) {
    const ref = useInTurn((element) => withPlotly(() => element.isConnected && plot(element, figure)), figure);
    useEffect(() => {
      const element = ref.current;
      resizing.observe(element);
      return () => {
        resizing.unobserve(element);
        window.Plotly?.purge(element);
      };
    }, []);
    return h("div", { ref, className: "chart", role: "img", "aria-label": description, style: { minHeight: figure.layout.height } });
  }

  function Table({ columns, rows, links }) {
    const cell = (text, position) =>
      h("td", { key: position, className: columns[position].kind }, !position && links[text] ? h("a", { href: links[text] }, text) : text);
    const header = columns.map(({ label, kind, explanation }, key) =>
      h("th", { key, className: kind }, explanation ? h("button", { className: "term", "data-meaning": explanation }, label) : label),
    );
    const body = rows.map((row, key) => h("tr", { key }, row.map(cell)));
    return h("div", { className: "table", tabIndex: 0 }, h("table", null, h("thead", null, h("tr", null, header)), h("tbody", null, body)));
  }

  // Tables arrive by column.
  loadstone.rowsOf = (columns) => {
    const rows = [];
    for (const field in columns) columns[field].forEach((value, row) => ((rows[row] ??= {})[field] = value));
    return rows;
  };

  window.loadstone_components = { Chart, Table, useInTurn };
})();
