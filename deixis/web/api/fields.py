"""What requests are made of. A file is an upload or a data URI, and never a path or a URL."""

import re
from base64 import b64decode
from io import BytesIO
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import unquote

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationInfo,
    WithJsonSchema,
)
from starlette.datastructures import UploadFile

from deixis.core.errors import UserError
from deixis.core.picture import DATA_URI, Picture
from deixis.core.rows import as_text

PIXEL = (
    "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z8AAAAMBAQDJ/pLv"
    "AAAAAElFTkSuQmCC"
)


def _file(value: Any, info: ValidationInfo) -> UploadFile:
    """An MCP server on stdio also takes a path, inside the `folders` of its context."""
    if isinstance(value, UploadFile):
        return value
    if isinstance(value, str) and (found := DATA_URI.fullmatch(value)):
        named = re.search(r";name=([^;]+)", found[1])
        name = unquote(named[1]) if named else "The picture"
        return UploadFile(BytesIO(b64decode(found[2])), filename=name)
    folders = (info.context or {}).get("folders", ())
    if isinstance(value, str) and folders:
        path = Path(folders[0], value).resolve()
        if any(map(path.is_relative_to, folders)) and path.is_file():
            return UploadFile(path.open("rb"), filename=path.name)
        raise ValueError(f"it is no file under {' or '.join(map(str, folders))}")
    raise ValueError("send an upload or a data URI in base64, since no path or URL is opened")


File = Annotated[
    UploadFile,
    PlainValidator(_file),
    WithJsonSchema(
        {
            "type": "string",
            "description": "A data URI in base64 or, in a form, an upload. A table's URI gives "
            "its name, as in data:text/csv;name=posts.csv;base64,...",
            "examples": [PIXEL],
        }
    ),
]
Text = Annotated[str, Field(max_length=100_000), AfterValidator(as_text)]
Name = Annotated[str, Field(max_length=1000), AfterValidator(as_text)]
Count = Annotated[int, Field(ge=0, le=10**9)]
Pointed = Annotated[
    list[float] | None,
    Field(
        min_length=2, max_length=4, description="A click x, y or a box x0, y0, x1, y1, in pixels."
    ),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True)


class Shown(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True, from_attributes=True)


def opened(file: UploadFile) -> Picture:
    try:
        with file.file:
            return Picture.open(file.file.read())
    except UserError as error:
        raise UserError(str(error).replace("The picture", str(file.filename), 1)) from error
