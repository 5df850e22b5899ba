// Asks the server for the page at the address. Dash takes a frame or more to start a callback, so the
// request is sent here at once, and sooner still for a page that the visitor is likely to want next.
(() => {
  const REST_MS = 60;
  const READING_MS = 400;
  const FRESH_MS = 30_000;
  const { viewAt, pageQuery, packed } = loadstone;
  // Requests that were sent ahead of a click, by their view.
  const ahead = new Map();
  // What the visitor brought, by the path of its page. It is null until Dash has started.
  let own = null;
  let latest = null;
  let aim = null;

  function send(address) {
    const body = { path: address.pathname, query: pageQuery(address), own: own[address.pathname] ?? {} };
    const sent = { view: viewAt(address), body, at: Date.now() };
    sent.reply = fetch("/page", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) })
      .then((reply) => (reply.ok ? reply.json() : Promise.reject()))
      .catch(() => void ahead.delete(sent.view));
    return sent;
  }

  function sentAhead(address) {
    for (const [view, { at }] of ahead) if (Date.now() - at > FRESH_MS) ahead.delete(view);
    return ahead.get(viewAt(address));
  }

  function request() {
    aim = null;
    latest = sentAhead(location) ?? send(location);
    ahead.delete(latest.view);
    document.documentElement.classList.add("loading");
    return latest.body;
  }

  // A guess waits its turn, so that a wandering pointer costs the server little. Holdings wait for a click.
  async function guess(address, isStillWanted) {
    await Promise.all([latest, ...ahead.values()].map(({ reply }) => reply));
    const next = new URL(address, location.href);
    if (isStillWanted() && viewAt(next) !== latest.view && !sentAhead(next) && !own[next.pathname]) ahead.set(viewAt(next), send(next));
  }

  // A finger cannot rest on a link, but it is down for longer than most pages take.
  function expect(address, { type }) {
    aim = address;
    const isAimed = () => address === aim;
    if (!address || !latest) return;
    if (type === "pointerdown") guess(address, isAimed);
    else setTimeout(guess, REST_MS, address, isAimed);
  }

  // While one of the four core views is being read, the other three are fetched with its settings.
  async function prepareOtherViews(shown) {
    if (!document.querySelector('nav .core[aria-current="page"]') || navigator.connection?.saveData) return;
    for (const { href } of document.querySelectorAll('nav .core[aria-current="false"]')) await guess(href, () => latest === shown);
  }

  // Dash calls this at the start, and whenever the data or what the visitor brought has changed.
  function renew(holdings, upload) {
    own = { ...holdings, ...(upload ?? dash_clientside.own.keptUpload()) };
    ahead.clear();
    return request();
  }

  // With no reply the page goes on loading, and after a while says that the server may have stopped.
  async function receive() {
    const awaited = latest;
    const reply = await awaited.reply;
    if (!reply || awaited !== latest) return dash_clientside.no_update;
    setTimeout(prepareOtherViews, READING_MS, awaited);
    return [packed(reply.page), packed(reply.controls), reply.context];
  }

  addEventListener("popstate", () => {
    if (viewAt(location) === latest?.view) place.restore();
    else if (own) dash_clientside.set_props("request", { data: request() });
  });
  for (const type of ["pointerover", "pointerdown", "focusin"]) {
    document.addEventListener(type, (event) => expect(event.target.closest(loadstone.LINK)?.href, event), { capture: true });
  }

  loadstone.expect = expect;
  dash_clientside.requests = { renew, receive };
})();
