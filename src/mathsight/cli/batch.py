"""`mathsight batch`."""

from typing import Annotated

import typer

from mathsight.cli import options
from mathsight.errors import DataError, SetupError, needs_extra
from mathsight.recognition.reader import shared_reader


def batch(
    sources: Annotated[
        list[str], typer.Argument(help="Files, folders or URLs that every machine can reach.")
    ],
    output: Annotated[str, typer.Option(help="A new folder for the Parquet files.")],
    column: Annotated[
        str | None, typer.Option(help="The sources are Parquet, with images in this column.")
    ] = None,
    address: Annotated[
        str, typer.Option(envvar="RAY_ADDRESS", help="The running Ray cluster.")
    ] = "auto",
    model: options.ModelName = "printed",
) -> None:
    """Read images or Parquet into Parquet on a Ray cluster. Needs the extra 'ray'."""
    with needs_extra("ray", "reading on a cluster"):
        import ray

        from mathsight import cluster

    by_hand = shared_reader(model).model.manifest.handwriting
    try:
        ray.init(address)
    except ConnectionError as error:
        raise SetupError("no Ray cluster was found; start one with `ray start --head`") from error
    try:
        if column or all(source.endswith(".parquet") for source in sources):
            images = ray.data.read_parquet(sources)
        else:
            images = cluster.open_images(sources, by_hand)
        answers = cluster.read_dataset(images, column or "image", model)
        answers.write_parquet(output, mode=ray.data.SaveMode.ERROR)
    except ValueError as error:
        raise DataError(str(error)) from error
