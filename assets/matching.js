// Which entries of the directory some typed words mean. Case, accents, punctuation, spacing and
// legal forms make no difference, so "mcdonalds" is McDonald's and "brkb" is BRK-B.
(() => {
  const FILLER = new Set("the and of inc incorporated corp corporation co company companies plc ltd limited com stock stocks shares".split(" "));
  const SHORTEST_MISTYPED = 5;

  function wordsOf(text) {
    const all = text.normalize("NFKD").toLowerCase().replace(/\p{M}|['’`]/gu, "").match(/[\p{L}\d]+/gu) ?? [];
    const telling = all.filter((word) => !FILLER.has(word));
    return { all, telling: telling.length ? telling : all };
  }

  // As in $AAPL, NASDAQ:AAPL and AAPL US Equity.
  const undecorated = (typed) => typed.trim().replace(/^(\$|[a-z]+: ?)(?=\S)/i, "").replace(/(?<=^\S+)[ .]U[SNW]( equity)?$/i, "");
  const bare = (symbol) => symbol.toLowerCase().replace(/[^\p{L}\d]/gu, "");
  const endings = (words) => words.map((_, first) => words.slice(first).join(""));

  function prepare(entry) {
    const listed = (text) => text?.split(", ") ?? [];
    const names = [entry.name, ...listed(entry.other_names)].map((text) => {
      const { all, telling } = wordsOf(text);
      return { text, words: all, joined: [telling.join(""), all.join("")], endings: [...endings(telling), ...endings(all)] };
    });
    return { ...entry, symbol: bare(entry.ticker), oldSymbols: listed(entry.old_symbols), names };
  }

  // One letter added, dropped or changed, or two swapped.
  function startsWithSlip(name, typed) {
    let same = 0;
    while (same < typed.length && name[same] === typed[same]) same++;
    const agreeAfter = (inName, inTyped) => name.startsWith(typed.slice(same + inTyped), same + inName);
    const isSwap = name[same] === typed[same + 1] && name[same + 1] === typed[same];
    return agreeAfter(1, 1) || agreeAfter(0, 1) || agreeAfter(1, 0) || (isSwap && agreeAfter(2, 2));
  }

  // From the surest match to the least sure. Each gives the symbol or name that matched.
  function testsFor(typed) {
    const { all, telling } = wordsOf(typed);
    const [symbol, joined] = [bare(typed), telling.join("")];
    const byName = (test) => (entry) => entry.names.find(test)?.text;
    const openings = telling.map((_, last) => telling.slice(0, last + 1).join(""));
    const sure = [
      (entry) => entry.ticker === typed.toUpperCase() && entry.ticker,
      (entry) => entry.symbol === symbol && entry.ticker,
      (entry) => entry.oldSymbols.find((old) => bare(old) === symbol),
    ];
    const likely = [
      byName((name) => name.joined.includes(joined)),
      byName((name) => name.joined[0].startsWith(joined) || name.joined[1].startsWith(all.join(""))),
      (entry) => entry.symbol.startsWith(symbol) && entry.ticker,
      byName((name) => name.endings.some((ending) => ending.startsWith(joined))),
      byName((name) => telling.every((word) => name.words.some((own) => own.startsWith(word)))),
      byName((name) => openings.includes(name.joined[0])),
      (entry) => telling.length === 1 && entry.symbol === joined && entry.ticker,
    ];
    const lastResort = [
      byName((name) => name.joined[0].includes(joined)),
      byName((name) => joined.length >= SHORTEST_MISTYPED && startsWithSlip(name.joined[0], joined)),
    ];
    return { sure, likely, lastResort };
  }

  // Equally good matches stay in the directory's order.
  function passing(tests, directory) {
    const found = new Map();
    for (const test of tests) {
      for (const entry of directory) {
        const matched = !found.has(entry) && test(entry);
        if (matched) found.set(entry, { ...entry, matched });
      }
    }
    return [...found.values()];
  }

  // `unknown` is what was typed, as a symbol, unless the directory knows that symbol.
  function find(directory, text) {
    const typed = undecorated(text.slice(0, 100));
    if (!bare(typed)) return { found: [] };
    const { sure, likely, lastResort } = testsFor(typed);
    const found = passing([...sure, ...likely], directory);
    return {
      found: found.length ? found : passing(lastResort, directory),
      unknown: passing(sure, found).length ? null : typed.toUpperCase(),
    };
  }

  window.matching = { prepare, find };
})();
