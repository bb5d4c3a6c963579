"""The routes."""

from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, File, Form, Request, Response, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from mathsight.errors import MathsightError
from mathsight.formats import Format, convert
from mathsight.formats.picture import render_labelled
from mathsight.imaging.region import parse_box
from mathsight.recognition.workers import Job
from mathsight.server import schemas, tasks
from mathsight.server.guard import MAX_BODY, refusal
from mathsight.server.pool import Pool

_PAGE = Path(__file__).parent / "page"
_POLICY = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; frame-ancestors 'none'"
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": description}
    for status, description in {
        400: "The body cannot be parsed.",
        401: "The server's token is missing or wrong.",
        403: "The Host or the Origin is not this server.",
        408: "The body came too slowly.",
        413: "The body is too large.",
        422: "The input cannot be used; `error` names the cause.",
        503: "The queue is full.",
    }.items()
}
Upload = Annotated[
    UploadFile, File(description="A PNG, JPEG, WebP, TIFF, BMP, GIF, PDF or InkML file.")
]


def create_app(pool: Pool) -> FastAPI:
    """The application, which `Guard` must stand in front of."""
    # Otherwise an upload of over a megabyte would be put in a temporary file.
    MultiPartParser.spool_max_size = MAX_BODY
    app = FastAPIOffline(
        title="mathsight",
        summary="Turn a picture of a formula into LaTeX.",
        version=version("mathsight"),
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        exception_handlers=dict.fromkeys(
            (HTTPException, RequestValidationError, MathsightError), _report
        ),
    )
    app.include_router(_api(pool))
    app.mount("/page", StaticFiles(directory=_PAGE))

    @app.get("/", include_in_schema=False)
    async def index() -> Response:
        return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _POLICY})

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers as long as the server runs, however busy it is."""
        return {"status": "ok"}

    return app


def _api(pool: Pool) -> APIRouter:
    # The guard checks the token. This tells the OpenAPI page to offer it.
    bearer = HTTPBearer(auto_error=False, description="Only if the server has a token.")
    api = APIRouter(prefix="/v1", responses=_REFUSALS, dependencies=[Depends(bearer)])

    async def answer(job: Job, format: Format) -> Response:
        body, is_read = await pool.run(partial(tasks.read, job, format))
        return Response(body, 200 if is_read else 422, media_type="application/json")

    @api.post("/read", response_model=schemas.Reading)
    async def read(
        image: Upload,
        format: Annotated[Format, Form(description="A further key to add.")] = Format.LATEX,
        page: Annotated[int | None, Form(ge=1)] = None,
        box: Annotated[
            str | None, Form(description="X0,Y0,X1,Y1: pixels, or a PDF's points.")
        ] = None,
        model: Annotated[
            Literal["printed", "handwritten"] | None,
            Form(description="The kind of model, if not the server's own."),
        ] = None,
    ) -> Response:
        """Read the formula in an image, or in a region of a PDF."""
        region = parse_box(box) if box else None
        job = Job(image.filename or "-", await image.read(), pool.model_for(model), page, region)
        return await answer(job, format)

    @api.post("/strokes", response_model=schemas.Reading)
    async def read_strokes(writing: schemas.Writing) -> Response:
        """Read a handwritten formula from its strokes. Boxes are in their unit."""
        job = Job("strokes", writing.strokes, pool.model_for("handwritten"))
        return await answer(job, writing.format)

    @api.post("/convert")
    async def convert_formula(wanted: schemas.Conversion) -> dict[str, str]:
        """Give LaTeX in another format, under that format's name."""
        return {wanted.format: await pool.run(partial(convert, wanted.latex, wanted.format))}

    @api.post("/render", response_class=Response, responses=_giving("image/svg+xml"))
    async def render(wanted: schemas.Drawing) -> Response:
        """Draw LaTeX as SVG. Each shape has the index of its token as `data-token`."""
        svg = await pool.run(partial(render_labelled, wanted.latex, wanted.tokens))
        return Response(svg, media_type="image/svg+xml")

    @api.post("/page", response_class=Response, responses=_giving("image/png"))
    async def show_page(image: Upload, page: Annotated[int, Form(ge=1)] = 1) -> Response:
        """Draw a page to crop from. The `X-` headers give its size, corner and the page count."""
        png, headers = await pool.run(partial(tasks.page, await image.read(), page))
        return Response(png, headers=headers, media_type="image/png")

    return api


def _giving(media_type: str) -> dict[int | str, dict[str, Any]]:
    return {200: {"content": {media_type: {}}}}


async def _report(_: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return refusal(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refusal(HTTPException(422, f"{first['loc'][-1]}: {first['msg']}"))
    return refusal(HTTPException(422, str(error).encode(errors="replace").decode()))
