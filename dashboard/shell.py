"""What surrounds every page: navigation, search, banners and the data's dates."""

from importlib.metadata import version

from dash import dcc, html

from dashboard.components.layout import action, attributes, message
from dashboard.library import Library
from dashboard.pages import PAGES
from dashboard.view import CONTEXT, HOLDINGS, SETTINGS, UPLOAD, Content, View
from loadstone.data.dataset import Dataset
from loadstone.data.provenance import DEMO_NOTICES, staleness
from loadstone.store.activity import Activity, read_activity
from loadstone.version import __version__

# The header is plain HTML, so that it shows before any script has loaded.
_INDEX = """<!DOCTYPE html>
<html lang="en" data-settings="SETTINGS" data-may-fetch="MAY_FETCH">
<head>{%metas%}<title>{%title%}</title>
<link rel="icon" href="ICON" type="image/svg+xml">{%css%}</head>
<body>
<header class="top">
  <a class="skip" href="#page">Skip to the content</a>
  <a class="brand" href="/"><img src="ICON" alt="" width="22" height="22">Loadstone</a>
  <nav aria-label="Pages">NAVIGATION</nav>
  <div class="search" role="search">
    <input id="search" type="search" placeholder="Name or ticker" aria-keyshortcuts="/"
      autocomplete="off" aria-label="Search by name or ticker" role="combobox"
      aria-controls="matches" aria-expanded="false" autocapitalize="off" autocorrect="off"
      spellcheck="false">
    <ul id="matches" role="listbox" aria-label="Matches" hidden></ul>
  </div>
  <button class="theme" data-action="theme" aria-label="Switch between light and dark">◐</button>
</header>
{%app_entry%}
<aside id="fetching" class="message no-print" aria-label="Fetching" aria-live="polite" hidden>
  <p></p><progress aria-label="Fetching"></progress><button class="button">Close</button>
</aside>
<p id="meaning" popover role="status"></p>
<noscript>Loadstone needs JavaScript. Its numbers are also at /api/v1/table.csv.</noscript>
<link id="plotly" rel="preload" as="script" fetchpriority="low" href="PLOTLY">
{%config%}{%scripts%}{%renderer%}
</body>
</html>"""


def index_page(may_fetch: bool) -> str:
    links = (f'<a href="{page.path}" class="{page.rank}">{page.title}</a>' for page in PAGES)
    plotly = f"/_dash-component-suites/plotly/package_data/plotly.min.js?v={version('plotly')}"
    page = _INDEX.replace("SETTINGS", " ".join(SETTINGS))
    page = page.replace("MAY_FETCH", str(may_fetch).lower())
    # With a version it is cached. Otherwise the browser asks for it again at every new address.
    page = page.replace("ICON", f"/assets/icon.svg?v={__version__}")
    return page.replace("NAVIGATION", "".join(links)).replace("PLOTLY", plotly)


def layout() -> Content:
    return html.Div(
        [
            dcc.Store(id=CONTEXT),
            dcc.Store(id="revision"),
            dcc.Store(id=HOLDINGS, storage_type="session"),
            dcc.Store(id=UPLOAD),
            dcc.Store(id="request"),
            dcc.Store(id="watched"),
            dcc.Interval(id="watch", disabled=True),
            html.Aside(id="banners", **attributes(aria_label="Notices about the data")),
            html.Section(id="controls", **attributes(aria_label="Settings")),
            html.Main(html.Div("Loading…", className="card waiting"), id="page", tabIndex="-1"),
        ]
    )


def data_dates(view: View) -> Content:
    manifest = view.dataset.manifest
    dates = [
        html.Span(["Prices through ", html.B(manifest.prices_through)]),
        html.Span(["Factors through ", html.B(manifest.factors_through)]),
    ]
    return html.A(dates, href=view.link("/data"), className="dates")


def first_download(library: Library, dataset: Dataset) -> Activity | None:
    """How the download that will replace a stand-in is going."""
    return read_activity(library.stores[0].folder) if library.is_standing_in(dataset) else None


def _demo_banner(library: Library, dataset: Dataset) -> Content:
    source = dataset.manifest.source
    is_touring = dataset.store not in library.stores
    if is_touring or (library.can_tour and library.is_standing_in(dataset) and source == "sample"):
        label = "Back to the sample" if is_touring else "Take the full-size tour"
        button = action(label, "tour", wanted="" if is_touring else "1")
        return message(DEMO_NOTICES[source], button, kind="banner demo")
    hint = " For a full-size tour, run `loadstone demo --simulated`." * (source == "sample")
    return message(DEMO_NOTICES[source] + hint, kind="banner demo")


def banners(library: Library, dataset: Dataset) -> list[Content]:
    manifest, shown = dataset.manifest, []
    if manifest.is_demo:
        shown.append(_demo_banner(library, dataset))
    if activity := first_download(library, dataset):
        if activity.state == "failed":
            retry = "Run `loadstone refresh` to try again now."
            shown.append(message(f"The download failed. {activity.message} {retry}", kind="banner"))
        else:
            counted = (
                attributes(value=str(activity.done), max=activity.total) if activity.total else {}
            )
            count = f" ({activity.done} of {activity.total})" if activity.total else ""
            text = f"Downloading the S&P 500; this page will switch over. {activity.message}{count}"
            bar = html.Progress(**counted, **attributes(aria_label="Download"))
            shown.append(message(text, bar, kind="banner progress"))
    if unfinished := manifest.details.unfinished:
        shown.append(message(f"The download is unfinished. {unfinished}", kind="banner"))
    if stale := staleness(manifest):
        shown.append(
            message(
                f"{stale} `loadstone refresh` updates it.",
                html.A("Details", href="/data"),
                kind="banner",
            )
        )
    return shown
