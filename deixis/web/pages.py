"""The pages and their files. All that they show comes from the API."""

from functools import partial
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles

from deixis.agents.shopping.sources import DEMO
from deixis.configs.schema import summary
from deixis.language.english import capitalised
from deixis.web.callers import ASSISTANTS, DESK, GRAPHS, SHOP, remember
from deixis.web.guard import HEADERS, POLICY
from deixis.web.parts import Parts

STATIC = Path(__file__).parent / "static"
PAGES = {"shop": ("Shop", SHOP), "crisis": ("Crisis desk", DESK), "ask": ("Ask", GRAPHS)}
MEDIA_TYPES = {
    ".js": "text/javascript; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".svg": "image/svg+xml",
}

_templates = Environment(loader=PackageLoader("deixis.web"), autoescape=True)
_templates.globals["summary"] = summary


class _StaticFiles(StaticFiles):
    def file_response(self, full_path: Any, *args: Any, **options: Any) -> Response:
        # Python asks the Windows registry, which may call a script plain text.
        response = super().file_response(full_path, *args, **options)
        response.headers["content-type"] = MEDIA_TYPES[Path(full_path).suffix]
        return response


def routes(parts: Parts, max_upload: int) -> list[BaseRoute]:
    others = dict([*parts.assistants.items()][2:])
    pages = PAGES | {
        name: (capitalised(agent.name.replace("_", " ")), ASSISTANTS)
        for name, agent in others.items()
    }
    pages = {"shop": PAGES["shop"]} if parts.server.only else pages

    async def page(name: str, request: Request) -> Response:
        caller, layout = request.state.caller, "assistant" if name in others else name
        titles = {at: title for at, (title, scope) in pages.items() if scope in caller.scopes}
        if name not in titles:
            return RedirectResponse(next(iter(titles), "openapi.json"))
        html = _templates.get_template(f"{layout}.html").render(
            page=name,
            layout=layout,
            pages=titles,
            agent=others.get(name),
            max_upload=max_upload,
            desk=parts.crisis,
            user=caller.name,
        )
        response = HTMLResponse(html)
        if name == "crisis" and parts.crisis.tiles:
            origin = "/".join(parts.crisis.tiles.split("/")[:3])
            response.headers[POLICY] = HEADERS[POLICY].replace("img-src", f"img-src {origin}")
        remember(request, response)
        return response

    return [
        Route("/", partial(page, "shop")),
        *(Route(f"/{name}", partial(page, name)) for name in pages),
        Route(
            "/widget.js",
            lambda _: FileResponse(STATIC / "widget.js", media_type=MEDIA_TYPES[".js"]),
        ),
        Route("/example.png", lambda _: FileResponse(DEMO / "shop.png")),
        Mount("/static", _StaticFiles(directory=STATIC)),
    ]
