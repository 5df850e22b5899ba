// The button over a card's title that opens it on a phone. The stylesheet does the hiding, and only
// there. The tab remembers which cards are open, so they stay so through controls, links and Back.
(() => {
  const { createElement: h, useLayoutEffect, useReducer, useRef } = React;
  const keyOf = (name) => `open-card.${name}`;

  const holdsTarget = (card) => Boolean(location.hash) && card.contains(document.getElementById(location.hash.slice(1)));

  function holdsArrangedGrid(card) {
    const arranged = [...new URLSearchParams(location.search).keys()].filter(loadstone.isGridParam);
    return arranged.some((param) => card.querySelector(`[data-grid="${CSS.escape(param.split(".")[1])}"]`));
  }

  function Opener({ name, label, isAsked }) {
    const ref = useRef();
    const [, redraw] = useReducer((count) => count + 1, 0);

    function set(isOpen) {
      if (isOpen) sessionStorage[keyOf(name)] = "yes";
      else delete sessionStorage[keyOf(name)];
      redraw();
    }

    useLayoutEffect(() => {
      const card = ref.current.parentElement;
      if (isAsked || holdsTarget(card) || holdsArrangedGrid(card)) set(true);
      // The page scrolls to a link's card straight after this event, and needs its full height.
      const followLink = () => holdsTarget(card) && ReactDOM.flushSync(() => set(true));
      addEventListener("popstate", followLink);
      return () => removeEventListener("popstate", followLink);
    }, [name, isAsked]);

    const isOpen = keyOf(name) in sessionStorage;

    function onClick() {
      // An address that still pointed at the card would open it again.
      if (isOpen && holdsTarget(ref.current.parentElement)) history.replaceState(history.state, "", location.pathname + location.search);
      set(!isOpen);
    }

    return h("button", { ref, className: "opener", "aria-label": label, "aria-expanded": isOpen, onClick });
  }

  loadstone_components.Opener = Opener;
})();
