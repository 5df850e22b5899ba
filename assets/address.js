// The address, which holds the whole view: how links and controls change it, and where the page then scrolls.
(() => {
  const root = document.documentElement;
  const SETTINGS = root.dataset.settings.split(" ");
  const LINK = 'a[href^="/"]:not([download]):not([href^="/api/"])';
  let scrollWanted = true;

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
    if (!target) return scrollTo(0, 0);
    target.scrollIntoView();
    // So that Tab goes on from there.
    if (target.tabIndex < 0) target.tabIndex = -1;
    target.focus({ preventScroll: true });
  }

  function go(address) {
    const next = new URL(address, location.href);
    const isSameView = viewAt(next) === viewAt(location);
    // One tap on a chart is reported twice, and the second must not forget where the first was going.
    if (next.href === location.href && root.classList.contains("loading")) return;
    place.leave();
    scrollWanted = next.pathname !== location.pathname || Boolean(next.hash);
    const kept = next.pathname === location.pathname ? history.state : null;
    if (next.href !== location.href) history.pushState(kept, "", next);
    announce();
    if (isSameView && scrollWanted) scrollToTarget();
    if (isSameView) scrollWanted = false;
  }

  const fill = (template, value) => template.replace("{}", encodeURIComponent(value));

  function withParam(name, values) {
    const params = new URLSearchParams(location.search);
    const wanted = [values ?? []].flat().filter(Boolean);
    if (String(wanted) === String(params.getAll(name))) return location.href;
    params.delete(name);
    for (const each of wanted) params.append(name, each);
    return location.pathname + (params.size ? `?${params}` : "");
  }

  function setParam(name, values) {
    const next = withParam(name, values);
    if (next !== location.href) go(next);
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
    const link = event.target.closest(LINK);
    if (!link || event.metaKey || event.ctrlKey || event.shiftKey) return;
    event.preventDefault();
    // A switch, a fold or a jump down the page stays in the view. Any other link starts a new one.
    const isWithinView = link.closest(".switch, .fold") || (link.hash && viewAt(link) === viewAt(location));
    go(isWithinView ? withGrids(link.href) : link.href);
  });

  window.loadstone = { LINK, go, setParam, withParam, fill, withSettings, viewAt, pageQuery, isGridParam, amend, remember };
  window.dash_clientside = { ...window.dash_clientside, loadstone: { pageShown } };
})();
