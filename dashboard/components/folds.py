"""Parts of a page that wait under their titles until they are opened."""

from collections.abc import Callable, Collection

from dash import html

from dashboard.components.layout import attributes, explained
from dashboard.view import Content, View

_OPEN = "open"


def folded(
    view: View,
    name: str,
    title: str,
    about: str,
    build: Callable[[], Content],
    params: Collection[str] = (),
) -> list[Content]:
    """``build`` gives its cards, and is called only once the address says that they are open.

    An address with one of its own ``params`` opens it too.
    """
    is_open = name in view.all(_OPEN) or mentions(view, *params)
    others = [each for each in view.all(_OPEN) if each != name]
    changes = {_OPEN: others, **dict.fromkeys(params, ())} if is_open else {_OPEN: [*others, name]}
    bar = html.A(
        [html.H2(title), html.Span(about, className="reading")],
        href=view.here(**changes),
        id=name,
        className="fold span-12",
        **attributes(aria_expanded=str(is_open).lower()),
    )
    inside = explained(build, title, span=12) if is_open else []
    return [bar, *(inside if isinstance(inside, list) else [inside])]


def mentions(view: View, *params: str) -> bool:
    return any(each in view.params for each in params)
