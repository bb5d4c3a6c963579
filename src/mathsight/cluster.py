"""Reading on many machines with Ray Data. Needs the extra `ray`."""

from collections.abc import Sequence
from typing import Any

import pyarrow as pa
import ray.data

from mathsight.errors import DataError, MathsightError
from mathsight.imaging.loading import suffixes
from mathsight.recognition.reader import shared_reader

_TOKEN = pa.struct(
    {"text": pa.string(), "box": pa.list_(pa.float64()), "probability": pa.float64()}
)
ANSWER = pa.schema(
    {
        "latex": pa.string(),
        "confidence": pa.float64(),
        "tokens": pa.list_(_TOKEN),
        "tag": pa.string(),
        "alternatives": pa.list_(pa.string()),
        "hint": pa.string(),
        "error": pa.string(),
    }
)
_BATCH = 64


def open_images(sources: Sequence[str], with_inkml: bool = False) -> ray.data.Dataset:
    """The images in files and folders, at any depth, as the columns `image` and `source`."""
    extensions = [suffix[1:] for suffix in suffixes(with_inkml)]
    files = ray.data.read_binary_files(
        list(sources), include_paths=True, file_extensions=extensions
    )
    return files.rename_columns({"bytes": "image", "path": "source"})


def read_dataset(
    images: ray.data.Dataset, column: str = "image", model: str = "printed"
) -> ray.data.Dataset:
    """Replace a column of files' bytes with the columns of `ANSWER`, lazily."""
    names = images.columns() or []
    if column not in names:
        raise DataError(f"there is no column '{column}', only: {', '.join(names)}")
    if taken := set(names) & set(ANSWER.names) - {column}:
        raise DataError(f"the answers would replace the column '{min(taken)}'; rename it")

    def read_batch(batch: Any) -> Any:
        return _answered(batch, column, model)

    return images.map_batches(read_batch, batch_size=_BATCH, batch_format="pyarrow")


def _answered(batch: Any, column: str, model: str) -> Any:
    reader = shared_reader(model)
    rows = []
    for image in batch[column].to_pylist():
        # Hugging Face's data sets wrap the bytes in a struct.
        content = image.get("bytes") if isinstance(image, dict) else image
        try:
            if not isinstance(content, bytes):
                raise DataError("the row does not hold the bytes of an image")
            rows.append(reader.read(content).to_dict())
        except MathsightError as error:
            rows.append({"error": str(error)})
    kept, answers = batch.drop_columns(column), pa.Table.from_pylist(rows, ANSWER)
    return pa.table(kept.columns + answers.columns, kept.column_names + answers.column_names)
