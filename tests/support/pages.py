"""Reading a page's reply without a browser."""

from benchmarks.server import PAGE, page_request


def draw(client, address, own=None):
    reply = client.post(PAGE, json=page_request(address, own))
    assert reply.status_code == 200
    return reply.json


def nodes(tree):
    if isinstance(tree, dict):
        yield tree
        tree = list(tree.values())
    if isinstance(tree, list):
        for child in tree:
            yield from nodes(child)


def words(tree):
    """The text of the page's own elements, in order."""
    if isinstance(tree, dict):
        return words(tree.get("props", tree).get("children"))
    return "".join(map(words, tree)) if isinstance(tree, list) else str(tree or "")


def grid_rows(tree, name):
    grids = (each["props"] for each in nodes(tree) if each.get("type") == "Grid")
    cells = next(each["cells"] for each in grids if each["options"]["id"] == name)
    return [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
