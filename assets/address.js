// Keeps the address and the page in step.
(() => {
  const root = document.documentElement;
  const SETTINGS = root.dataset.settings.split(" ");
  let scrollWanted = true;
  let requested = null;
  let own = null;

  function withSettings(path) {
    const kept = [...new URLSearchParams(location.search)].filter(([name]) => SETTINGS.includes(name));
    return kept.length ? `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(kept)}` : path;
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
    // A link that filters or sorts a grid was sent for that grid.
    const grid = [...new URLSearchParams(location.search).keys()].find(isGridParam)?.split(".")[1];
    const sent = [...document.querySelectorAll("[data-grid]")].find(({ dataset }) => dataset.grid === grid);
    const target = location.hash ? document.getElementById(location.hash.slice(1)) : sent?.closest(".card");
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

  function setParam(name, values) {
    const params = new URLSearchParams(location.search);
    const wanted = [values ?? []].flat().filter(Boolean);
    if (String(wanted) === String(params.getAll(name))) return;
    params.delete(name);
    for (const each of wanted) params.append(name, each);
    go(location.pathname + (params.size ? `?${params}` : ""));
  }

  function pageRequest() {
    requested = viewAt(location);
    root.classList.add("loading");
    return { path: location.pathname, query: pageQuery(location), own: own[location.pathname] ?? {} };
  }

  // Dash calls this at the start, and whenever the data or what the visitor brought has changed.
  function requestPage(holdings, upload) {
    own = { ...holdings, ...(upload ?? dash_clientside.own.keptUpload()) };
    return pageRequest();
  }

  function followAddress() {
    if (viewAt(location) === requested) place.restore();
    else if (own) dash_clientside.set_props("request", { data: pageRequest() });
  }

  function pageShown(context, watched) {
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
    const revision = context?.revision ?? "";
    return revision === watched ? dash_clientside.no_update : revision;
  }

  document.addEventListener("click", (event) => {
    const link = event.target.closest('a[href^="/"]:not([download]):not([href^="/api/"])');
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    // A switch, a fold or a jump down the page stays in the view. Any other link starts a new one.
    const isWithinView = link.closest(".switch, .fold") || (link.hash && viewAt(link) === viewAt(location));
    go(isWithinView ? withGrids(link.href) : link.href);
  });
  addEventListener("popstate", followAddress);

  window.loadstone = { go, setParam, fill, withSettings, isGridParam, amend, remember };
  window.dash_clientside = { ...window.dash_clientside, loadstone: { requestPage, pageShown } };
})();
