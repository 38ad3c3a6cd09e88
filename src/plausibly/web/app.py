"""The ASGI application."""

from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from plausibly.web import api, page
from plausibly.web.guards import Guard, response
from plausibly.web.replies import Fault
from plausibly.web.service import Service
from plausibly.web.settings import Settings

_ABOUT = "Conclusions from uncertain evidence. An error names the field to correct."


def create_app(settings: Settings) -> FastAPI:
    """The workbench and the API. FastAPI's own documentation pages are left out: they load scripts from a CDN."""
    service = Service(settings)
    app = FastAPI(
        title="Plausibly",
        version=version("plausibly"),
        summary=_ABOUT,
        docs_url=None,
        redoc_url=None,
        lifespan=lambda app: service.workers.warming_up(),
    )
    app.include_router(api.routes(service))
    app.include_router(page.routes(service), include_in_schema=False)
    app.add_middleware(Guard, settings=settings)

    @app.exception_handler(Fault)
    async def refuse(request: Request, fault: Fault) -> Response:
        return response(fault.reply())

    @app.exception_handler(RequestValidationError)
    async def refuse_shape(request: Request, error: RequestValidationError) -> Response:
        return response(_misshapen(error).reply())

    @app.exception_handler(HTTPException)
    async def refuse_route(request: Request, error: HTTPException) -> Response:
        if error.status_code == 400:
            return response(Fault(422, "invalid", "The body cannot be read. Send JSON, in UTF-8.", "body").reply())
        refusal = response(Fault(error.status_code, "http", f"{error.detail}. See /openapi.json.").reply())
        refusal.headers.update(error.headers or {})
        return refusal

    @app.exception_handler(Exception)
    async def fail(request: Request, error: Exception) -> Response:
        return response(Fault(500, "failed", "The server failed on this request. Its log has the details.").reply())

    return app


def _misshapen(error: RequestValidationError) -> Fault:
    first = error.errors()[0]
    if first["type"] == "json_invalid":
        return Fault(422, "invalid", f"The body is not JSON: see character {first['loc'][-1]}.", "body")
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"][1:])[1:]
    if not field:
        return Fault(422, "invalid", "Send a JSON object, with the header Content-Type: application/json.", "body")
    message = "There is no such field" if first["type"] == "extra_forbidden" else first["msg"]
    return Fault(422, "invalid", f"{field}: {message.removeprefix('Value error, ')}.", field)
