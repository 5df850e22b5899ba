// A list of stocks matches what is typed as the search box does. Dash would look only in its labels.
(() => {
  const { createElement: h, useEffect, useMemo, useState } = React;

  // Best first. Null for a list that has no stocks.
  function matches(options, directory, typed) {
    const byValue = new Map(options.map((option) => [option.value, option]));
    const stocks = directory.filter(({ ticker }) => byValue.has(ticker)).map((entry) => ({ ...entry, option: byValue.get(entry.ticker) }));
    if (!stocks.length) return null;
    for (const { ticker } of stocks) byValue.delete(ticker);
    const others = [...byValue.values()].map((option) => matching.prepare({ ticker: "", name: option.label, option }));
    return matching.find([...others, ...stocks], typed).found.map(({ option }) => option);
  }

  function MatchingDropdown(props) {
    const { options, value, search_value: typed } = props;
    const [directory, setDirectory] = useState(null);
    useEffect(() => {
      if (typed) loadDirectory().then(setDirectory);
    }, [Boolean(typed)]);
    const narrowed = useMemo(() => {
      const found = typed && directory && matches(options, directory, typed);
      if (!found) return options;
      // What is chosen must stay an option to keep its label, and `search` gets a match past Dash's own filter.
      const chosen = options.filter((option) => [value].flat().includes(option.value) && !found.includes(option));
      return [...found.map((option) => ({ ...option, search: typed })), ...chosen];
    }, [options, value, directory, typed]);
    return h(dash_core_components.Dropdown, { ...props, options: narrowed, search_order: "original" });
  }

  loadstone_components.MatchingDropdown = MatchingDropdown;
})();
