// Asks the server for the page at the address. Dash takes a frame or more to start a callback, so the
// request is sent here at once, and sooner still when a pointer rests or presses on the way to a page.
(() => {
  const REST_MS = 60;
  const FRESH_MS = 5000;
  const { viewAt, pageQuery, packed } = loadstone;
  // What the visitor brought, by the path of its page. It is null until Dash has started.
  let own = null;
  let latest = null;
  let early = null;
  let timer;

  function send(address) {
    const body = { path: address.pathname, query: pageQuery(address), own: own[address.pathname] ?? {} };
    const sent = { view: viewAt(address), body, at: Date.now(), isDone: false };
    sent.reply = fetch("/page", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) })
      .then((reply) => reply.json())
      .catch(() => null)
      .finally(() => (sent.isDone = true));
    return sent;
  }

  const isEarly = (address) => early?.view === viewAt(address) && Date.now() - early.at < FRESH_MS;

  function request() {
    clearTimeout(timer);
    latest = isEarly(location) ? early : send(location);
    early = null;
    document.documentElement.classList.add("loading");
    return latest.body;
  }

  // One guess at a time, so that a wandering pointer costs the server little. Holdings wait for a click.
  function guess(next) {
    const isFree = latest?.isDone && (early?.isDone ?? true);
    if (isFree && viewAt(next) !== latest.view && !isEarly(next) && !own[next.pathname]) early = send(next);
  }

  // A finger cannot rest on a link, but it is down for longer than most pages take.
  function expect(address, { type }) {
    clearTimeout(timer);
    if (address && type === "pointerdown") guess(new URL(address, location.href));
    else if (address) timer = setTimeout(guess, REST_MS, new URL(address, location.href));
  }

  // Dash calls this at the start, and whenever the data or what the visitor brought has changed.
  function renew(holdings, upload) {
    own = { ...holdings, ...(upload ?? dash_clientside.own.keptUpload()) };
    early = null;
    return request();
  }

  // With no reply the page goes on loading, and after a while says that the server may have stopped.
  async function receive() {
    const awaited = latest;
    const reply = await awaited.reply;
    return reply && awaited === latest ? [packed(reply.page), packed(reply.controls), reply.context] : dash_clientside.no_update;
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
