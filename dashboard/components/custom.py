"""The components that assets/components.js defines."""

from typing import Any

from dashboard.view import Content


def component(kind: str, **properties: Any) -> Content:
    return {"namespace": "loadstone_components", "type": kind, "props": properties}
