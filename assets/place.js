// Back and a reload return to where the page was scrolled. The browser cannot do that itself,
// because a page is drawn after its address changes, and goes on growing as its slow parts arrive.
(() => {
  const PAUSE_MS = 200;
  const root = document.documentElement;
  let wanted = history.state?.scroll ?? null;
  let timer;
  history.scrollRestoration = "manual";

  const isLoading = () => root.classList.contains("loading");

  function keep() {
    clearTimeout(timer);
    if (wanted === null && !isLoading()) loadstone.remember({ scroll: scrollY });
  }

  // Says whether there was a place to return to.
  function restore() {
    if (wanted !== null && !isLoading()) scrollTo(0, wanted);
    return wanted !== null;
  }

  function leave() {
    keep();
    wanted = null;
  }

  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(keep, PAUSE_MS);
  });
  // Our own navigation raises this event too, but only the browser's is trusted.
  function comeBack({ isTrusted, state }) {
    if (!isTrusted) return;
    clearTimeout(timer);
    wanted = state?.scroll ?? (location.hash ? null : 0);
  }
  addEventListener("popstate", comeBack);
  for (const kind of ["wheel", "touchstart", "pointerdown", "keydown"]) addEventListener(kind, () => (wanted = null), { passive: true });
  new ResizeObserver(restore).observe(document.body);

  window.place = { restore, leave };
})();
