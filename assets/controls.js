// Controls whose state is the address. Each shows what the page used, and a change goes to a new address.
(() => {
  const { createElement: h, useEffect, useMemo, useState } = React;
  const LONGEST_UNSEARCHED = 15;

  const field = (label, isWide, control, listeners) =>
    h("label", { className: isWide ? "field wide" : "field", ...listeners }, h("span", null, label), control);

  // `chosen` and `usual` are lists where several can be ticked. The usual choice needs no address.
  function Choice({ name, label, options, chosen, usual, placeholder, isWide }) {
    const [state, setState] = useState({});
    useEffect(() => setState(({ search_value }) => ({ search_value })), [options]);
    // Dash indexes every option for search as it draws, which for 600 tickers is a third of a page's time.
    const [reached, reach] = useState(null);
    const listed = useMemo(() => (reached === name ? options : options.filter(({ value }) => [chosen].flat().includes(value))), [options, reached]);

    const inAddress = (value) => (String(value) === String(usual) ? [] : value);

    function aim(event) {
      const value = event.target.closest('[role="option"]')?.querySelector("input")?.value;
      if (value !== undefined) loadstone.expect(loadstone.withParam(name, inAddress(value)), event);
    }

    function setProps(changes) {
      // The next name is typed into an empty box.
      setState((before) => ({ ...before, ...changes, ...("value" in changes && { search_value: "" }) }));
      if ("value" in changes) loadstone.setParam(name, inAddress(changes.value));
    }

    const multi = Array.isArray(chosen);
    const kind = { multi, clearable: multi, searchable: multi || options.length > LONGEST_UNSEARCHED };
    const list = h(loadstone_components.MatchingDropdown, { key: name, options: listed, value: chosen, placeholder, ...kind, ...state, setProps });
    const aiming = !multi && { onPointerOver: aim, onPointerDown: aim, onFocusCapture: aim };
    return field(label, isWide, list, { onPointerEnter: () => reach(name), onFocus: () => reach(name), ...aiming });
  }

  // Takes effect on Enter, or on leaving the box.
  function TextBox({ label, text, placeholder, isWide, onChange }) {
    const [typed, setTyped] = useState(null);
    useEffect(() => setTyped(null), [label, text]);
    const take = () => typed !== null && onChange(typed.trim());
    const listeners = { onChange: ({ target }) => setTyped(target.value), onBlur: take, onKeyDown: ({ key }) => key === "Enter" && take() };
    return field(label, isWide, h("input", { className: "typed", value: typed ?? text, placeholder, autoComplete: "off", ...listeners }));
  }

  const Typed = ({ name, ...rest }) => h(TextBox, { ...rest, onChange: (text) => loadstone.setParam(name, text) });

  Object.assign(loadstone_components, { Choice, TextBox, Typed });
})();
