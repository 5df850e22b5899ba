// Fetches tickers that the data lacks. The progress and the outcome show outside the page, so that
// they outlast its redrawing.
(() => {
  const panel = document.getElementById("fetching");
  const [words, bar, close] = panel.children;
  const LOST = "The fetch was cut short: try again.";
  let isRunning = false;

  function show({ message, done, total, added, has_failures }) {
    words.textContent = total ? `${message} (${done + 1} of ${total})` : message.replaceAll("`", "");
    if (total) Object.assign(bar, { max: total + 1, value: done + 0.5 });
    else bar.removeAttribute("value");
    bar.hidden = Boolean(added);
    close.hidden = !added;
    panel.classList.toggle("error", Boolean(has_failures));
    panel.hidden = false;
  }

  async function* reports(tickers) {
    const reply = await fetch("/fetch", { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(tickers) });
    if (!reply.ok) return yield { message: LOST, ...(await reply.json()), added: [], has_failures: true };
    const reader = reply.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let rest = "", piece; !(piece = await reader.read()).done; ) {
      const events = (rest + piece.value).split("\n\n");
      rest = events.pop();
      for (const event of events) yield JSON.parse(event.slice("data: ".length));
    }
  }

  // Resolves to the tickers that were added.
  async function fetchTickers(tickers) {
    if (isRunning) return [];
    isRunning = true;
    let last = { message: `Fetching ${tickers.length > 3 ? `${tickers.length} tickers` : tickers.join(", ")} from Yahoo` };
    show(last);
    try {
      for await (last of reports(tickers)) show(last);
    } catch {
      // Reported below, like any fetch that ends with no outcome.
    }
    isRunning = false;
    if (!last.added) show((last = { message: LOST, added: [], has_failures: true }));
    if (last.added.length) dash_clientside.set_props("revision", { data: last.snapshot });
    return last.added;
  }

  close.addEventListener("click", () => (panel.hidden = true));
  window.fetchTickers = fetchTickers;
})();
