"""Data sets on the Hugging Face Hub. Only tables and pictures are fetched, and no script is run."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape
from pathlib import Path, PurePath, PurePosixPath

from deixis.core.errors import UserError, first_line
from deixis.evals.choice.datasets import Splits
from deixis.evals.choice.own import SUFFIXES, QuestionFile, named_splits
from deixis.evals.choice.pictures import PICTURE_FILE

NAME = re.compile(r"(?:hf:(?://datasets/)?)?(\w[\w.-]*/[\w.-]+)(?:/([^@]+))?(?:@(.+))?")
"""A data set, then perhaps a folder or file in it, and a revision."""


def is_on_hub(data: str) -> bool:
    """Whether a name can't be a path that was mistyped, which is nobody else's business."""
    return bool(NAME.fullmatch(data)) and not Path(data.split("/")[0]).exists()


def hub_splits(data: str) -> Splits:
    """Each split's tables are downloaded when it is read."""
    from huggingface_hub import HfApi, snapshot_download

    named = NAME.fullmatch(data)
    assert named
    repo, inside, revision = named.groups()
    with _reaching(data):
        info = HfApi().dataset_info(repo, revision=revision)
    listed = [PurePosixPath(each.rfilename) for each in info.siblings or []]
    files = [file for file in listed if file.is_relative_to(inside or "")]
    tables = [file for file in files if file.suffix.lower() in SUFFIXES]

    def fetch(table: PurePath) -> Path:
        pictures = (file for file in listed if PICTURE_FILE.search(file.name))
        beside = [file for file in pictures if file.is_relative_to(table.parent)]
        names = [escape(file.as_posix()) for file in (table, *beside)]
        with _reaching(data):
            folder = snapshot_download(
                repo, repo_type="dataset", revision=info.sha, allow_patterns=names
            )
        return Path(folder, table)

    parquet = [file for file in tables if file.suffix == ".parquet"]
    if len(tables) != 1 and (found := named_splits(parquet or tables, fetch)):
        return found
    if len(tables) != 1:
        some = ", ".join(map(str, tables[:5])) or "none"
        raise UserError(f"Name one table of {repo}, as {repo}/FILE. It has: {some}.")
    return QuestionFile().splits(fetch(tables[0]))


@contextmanager
def _reaching(data: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise UserError(
            f"{data} is no file or folder here, and Hugging Face did not give it: check the name, "
            f"and set HF_TOKEN if it is gated ({first_line(error)})."
        ) from error
