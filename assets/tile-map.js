// The map of the index. Plotly's treemap would hold the browser for over 100 ms to draw these boxes.
(() => {
  const { createElement: h, useEffect } = React;
  const HEADING = 20;
  const LINE = 13;
  // In pixels: of a ticker's capitals, and of the figure below it.
  const LETTERS = [7.6, 6.2];
  const total = (items) => items.reduce((sum, { share }) => sum + share, 0);
  const percent = (share, decimals) => `${(100 * share).toFixed(decimals)}% of the index`;

  // The squarified layout of Bruls, Huizing and van Wijk: largest first, each strip along the
  // shorter side takes more items for as long as that makes its most oblong one squarer.
  function* squarified(items, [x, y, width, height]) {
    const left = items.filter(({ share }) => share > 0).sort((a, b) => b.share - a.share);
    const scale = (width * height) / total(left);
    while (left.length) {
      const isUpright = width >= height;
      const side = Math.min(width, height);
      const depthOf = (count) => (scale * total(left.slice(0, count))) / side;
      const oblong = (count) => Math.max((scale * left[0].share) / depthOf(count) ** 2, depthOf(count) ** 2 / (scale * left[count - 1].share));
      let count = 1;
      while (count < left.length && oblong(count + 1) <= oblong(count)) count += 1;
      const depth = depthOf(count);
      let along = isUpright ? y : x;
      for (const item of left.splice(0, count)) {
        const length = (scale * item.share) / depth;
        yield [item, isUpright ? [x, along, depth, length] : [along, y, length, depth]];
        along += length;
      }
      [x, y, width, height] = isUpright ? [x + depth, y, width - depth, height] : [x, y + depth, width, height - depth];
    }
  }

  function box(className, [x, y, width, height], textContent, leads, style = "") {
    const element = Object.assign(document.createElement("div"), { className, textContent, leads });
    const [left, top] = [Math.round(x), Math.round(y)];
    // Across as a share of the map, since a page is printed at another width without being redrawn.
    const across = (pixels) => `calc(${pixels} * var(--pixel))`;
    element.style.cssText = `left:${across(left)};top:${top}px;width:${across(Math.round(x + width) - left)};height:${Math.round(y + height) - top}px;${style}`;
    return element;
  }

  function* boxes({ stocks, colours, links }, area) {
    const rows = loadstone.rowsOf(stocks);
    const sectors = [...new Set(stocks.sector)].map((name) => ({ name, members: rows.filter(({ sector }) => sector === name) }));
    for (const sector of sectors) sector.share = total(sector.members);
    for (const [sector, [x, y, width, height]] of squarified(sectors, area)) {
      const heading = height > 2 * HEADING ? HEADING : 0;
      const said = `${sector.name}: ${percent(sector.share, 0)}`;
      if (heading) yield box("sector", [x, y, width - 2, heading], sector.name, { said, to: loadstone.fill(links.sector, sector.name) });
      for (const [{ ticker, name, share, figure, tint }, place] of squarified(sector.members, [x, y + heading, width - 2, height - heading - 2])) {
        const fits = (text, line) => place[2] > LETTERS[line] * text.length + 7 && place[3] > LINE * (line + 1) + 3;
        const label = fits(ticker, 0) ? [ticker, figure].filter(fits).join("\n") : "";
        const leads = { said: `${name}: ${figure}, and ${percent(share, 2)}`, to: loadstone.fill(links.stock, ticker) };
        yield box("stock", place, label, leads, `--colour:${colours[Number(tint > 0)]};--tint:${Math.abs(tint)}`);
      }
    }
  }

  function point({ target, currentTarget: { lastChild: tip, clientWidth } }) {
    tip.textContent = target.leads?.said ?? "";
    tip.style.left = `${Math.max(0, Math.min(target.offsetLeft, clientWidth - tip.offsetWidth))}px`;
    tip.style.top = `${target.offsetTop - tip.offsetHeight - 2}px`;
  }

  loadstone_components.TileMap = (props) => {
    const draw = (element) => {
      element.drawnWidth = element.clientWidth;
      element.style.setProperty("--pixel", `${100 / element.clientWidth}%`);
      element.replaceChildren(...boxes(props, [0, 0, element.clientWidth + 3, element.clientHeight + 3]));
    };
    const ref = loadstone_components.useInTurn(draw, props.stocks);
    useEffect(() => {
      const resizing = new ResizeObserver(([{ target }]) => target.drawnWidth >= 0 && target.drawnWidth !== target.clientWidth && draw(target));
      resizing.observe(ref.current);
      return () => resizing.disconnect();
    }, [props.stocks]);
    const listeners = { onPointerOver: point, onClick: ({ target }) => target.leads && loadstone.go(target.leads.to) };
    return h("div", { className: "map", role: "img", "aria-label": props.description, ...listeners }, h("div", { ref }), h("span", { className: "tip" }));
  };
})();
