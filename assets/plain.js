// Dash wraps and indexes every element, in case a callback wants it. Only those with an id can be
// wanted, so any part of a page that has none goes straight to React, as one Dash component.
(() => {
  const { createElement: h } = React;
  const HTML = "dash_html_components";
  const isElement = (node) => Boolean(node?.namespace);
  const childrenOf = ({ props }) => [props.children ?? []].flat();

  const isPlain = (node) =>
    !isElement(node) || ([HTML, "loadstone_components"].includes(node.namespace) && !node.props.id && childrenOf(node).every(isPlain));

  function draw(node) {
    if (!isElement(node)) return node;
    const { children, ...props } = node.props;
    return h(node.namespace === HTML ? node.type.toLowerCase() : loadstone_components[node.type], props, ...childrenOf(node).map(draw));
  }

  function packed(node) {
    if (Array.isArray(node)) return node.map(packed);
    if (!isElement(node)) return node;
    if (isPlain(node)) return { namespace: "loadstone_components", type: "Plain", props: { node } };
    return node.props.children ? { ...node, props: { ...node.props, children: packed(node.props.children) } } : node;
  }

  loadstone_components.Plain = ({ node }) => draw(node);
  loadstone.packed = packed;
})();
