"""Read SIMMC 2.0 and 2.1 dialogues as turns."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, Field

from deixis.core.errors import UserError
from deixis.core.reference import Exchange, SceneReference
from deixis.core.scene import Scene
from deixis.tools.simmc import (
    VISUAL_FIELDS,
    Metadata,
    parse_json,
    picture_name,
    read_json,
    read_metadata,
    read_objects,
    read_text,
)

_DIALOGUE_FILE = re.compile(r"simmc2(?:\.1)?_dials_dstc1[01]_(\w+)\.json")
_ALIASES = {"test": ("test", "devtest_eval", "devtest"), "teststd": ("teststd", "teststd_public")}
TRAINING_SPLITS = ("train", "dev", "devtest_fit")


class _Attributes(BaseModel):
    objects: list[int] = []


class _Annotation(BaseModel):
    act_attributes: _Attributes | None = None
    disambiguation_label: int | None = None  # Where 2.1 keeps it.


class _Turn(BaseModel):
    turn_idx: int
    transcript: str
    transcript_annotated: _Annotation = _Annotation()
    system_transcript: str = ""
    system_transcript_annotated: _Annotation = _Annotation()
    disambiguation_label: int | None = None  # Where 2.0 keeps it.


class _Dialogue(BaseModel):
    dialogue_idx: int
    dialogue: list[_Turn]
    scene_ids: dict[int, str] = Field(min_length=1)
    domain: str = ""


class _DialogueFile(BaseModel):
    dialogue_data: list[_Dialogue]


class _Excerpt(BaseModel):
    history: list[str]
    system_objects: list[list[int]]
    utterance: str
    label: int
    scene_id: str


@dataclass(frozen=True)
class SimmcTurn:
    """A user turn. Models are given `Simmc.reference(turn)`, never the turn itself."""

    dialogue: int
    index: int
    utterance: str
    history: tuple[Exchange, ...]
    scenes: tuple[str, ...]
    """The scenes shown so far; the last is in view."""
    domain: str = ""
    referents: frozenset[int] | None = None
    """None where the file has no labels."""
    ambiguous: bool | None = None
    wants_label: bool = False
    """Whether subtask 1 covers this turn, even if its label is withheld."""
    exchange: Exchange = field(default_factory=Exchange)
    """This turn with its reply, to learn from in training."""

    @property
    def id(self) -> str:
        return f"{self.dialogue}:{self.index}"


class Simmc:
    """A SIMMC folder: dialogues and metadata at the top, scenes and pictures anywhere below."""

    def __init__(self, data: Path) -> None:
        if not data.exists():
            raise UserError(f"{data}: no such file or folder.")
        self.file = data if data.is_file() else None
        self.folder = data.parent if self.file else data
        self._scenes: dict[tuple[str, bool], Scene] = {}

    @cached_property
    def splits(self) -> dict[str, Path]:
        """The dialogue file of each split. Where both versions are present, 2.0's is taken."""
        files = sorted(
            self.folder.glob("*.json"), key=lambda path: not path.name.startswith("simmc2.1")
        )
        return {match[1]: path for path in files if (match := _DIALOGUE_FILE.fullmatch(path.name))}

    def file_of(self, split: str) -> Path:
        """The file given, or else the split's. `test` is `devtest`: `teststd` has no labels."""
        if self.file:
            return self.file
        for name in _ALIASES.get(split, (split,)):
            if name in self.splits:
                return self.splits[name]
        if not self.splits:
            raise UserError(
                f"{self.folder}: no dialogue file such as simmc2_dials_dstc10_dev.json is here."
            )
        raise UserError(
            f'{self.folder}: no split named "{split}". It has {", ".join(sorted(self.splits))}.'
        )

    def turns(self, split: str) -> list[SimmcTurn]:
        """Every user turn of a split, in order."""
        return read_turns(self.file_of(split))

    def training_turns(self) -> dict[str, list[SimmcTurn]]:
        """The turns of each split that may be trained on."""
        found = {
            split: read_turns(self.splits[split])
            for split in TRAINING_SPLITS
            if split in self.splits
        }
        if not found:
            raise UserError(
                f"{self.folder}: no SIMMC split to train on ({', '.join(TRAINING_SPLITS)}) is here."
            )
        return found

    def excerpts(self) -> list[SimmcTurn]:
        """The turns of `train_disambiguation.jsonl`, which stands in for a missing train split."""
        path = self.folder / "train_disambiguation.jsonl"
        if "train" in self.splits or not path.exists():
            return []
        turns = []
        for number, line in enumerate(read_text(path).split("\n"), 1):
            if line.strip():
                row = parse_json(line, _Excerpt, f"{path}, line {number}")
                texts = [""] * (len(row.history) % 2) + row.history
                history = tuple(
                    Exchange(user=user, reply=reply, mentioned=tuple(ids))
                    for user, reply, ids in zip(
                        texts[::2], texts[1::2], row.system_objects, strict=False
                    )
                )
                turns.append(
                    SimmcTurn(
                        -number,
                        0,
                        row.utterance,
                        history,
                        (row.scene_id,),
                        ambiguous=bool(row.label),
                    )
                )
        return turns

    @cached_property
    def metadata(self) -> Metadata:
        if not (metadata := read_metadata(self.folder)):
            raise UserError(
                f"{self.folder}: the catalogue (fashion_prefab_metadata_all.json) is not here."
            )
        return metadata

    @cached_property
    def _scene_files(self) -> dict[str, Path]:
        return {path.name.removesuffix("_scene.json"): path for path in self._below("*_scene.json")}

    @cached_property
    def _pictures(self) -> dict[str, Path]:
        return {path.name: path for path in self._below("*.png")}

    def _below(self, pattern: str) -> list[Path]:
        # `rglob` alone would not enter a linked folder, and large data sets are often linked.
        linked = [path for path in self.folder.iterdir() if path.is_symlink() and path.is_dir()]
        return [path for folder in (self.folder, *linked) for path in sorted(folder.rglob(pattern))]

    def picture(self, scene: str) -> Path | None:
        """The picture of a scene, if it is here."""
        return self._pictures.get(picture_name(scene))

    def scene(self, name: str, catalogue: bool = True) -> Scene:
        """A scene by its id. Without `catalogue`, the metadata's visual fields are left out."""
        if (name, catalogue) not in self._scenes:
            if name not in self._scene_files:
                raise UserError(f"{self.folder}: {name}_scene.json is not here or in a subfolder.")
            metadata = self.metadata if catalogue else self._non_visual
            objects = read_objects(self._scene_files[name], metadata)
            self._scenes[name, catalogue] = Scene(objects=objects)
        return self._scenes[name, catalogue]

    @cached_property
    def _non_visual(self) -> Metadata:
        return {
            prefab: {key: value for key, value in entry.items() if key not in VISUAL_FIELDS}
            for prefab, entry in self.metadata.items()
        }

    def reference(self, turn: SimmcTurn, catalogue: bool = True) -> SceneReference:
        """What a scorer may see of a turn."""
        *earlier, scene = (self.scene(name, catalogue) for name in turn.scenes)
        return SceneReference.of(turn.utterance, scene, turn.history, earlier, wanted=None)


def read_turns(path: Path) -> list[SimmcTurn]:
    """Every user turn of a dialogue file of either version."""
    dialogues = read_json(path, _DialogueFile, "a SIMMC dialogue file").dialogue_data
    return [turn for dialogue in dialogues for turn in _turns_of(dialogue)]


def _turns_of(dialogue: _Dialogue) -> Iterator[SimmcTurn]:
    history: tuple[Exchange, ...] = ()
    starts = sorted(dialogue.scene_ids.items())
    for turn in dialogue.dialogue:
        user, system = turn.transcript_annotated, turn.system_transcript_annotated.act_attributes
        labelled = next(
            (each for each in (turn, user) if "disambiguation_label" in each.model_fields_set), None
        )
        label = labelled.disambiguation_label if labelled else None
        reply = Exchange(
            user=turn.transcript,
            reply=turn.system_transcript,
            mentioned=tuple(system.objects) if system else (),
        )
        yield SimmcTurn(
            dialogue=dialogue.dialogue_idx,
            index=turn.turn_idx,
            utterance=turn.transcript,
            history=history,
            scenes=tuple(scene for start, scene in starts if start <= turn.turn_idx)
            or (starts[0][1],),
            domain=dialogue.domain,
            referents=frozenset(user.act_attributes.objects) if user.act_attributes else None,
            ambiguous=None if label is None else bool(label),
            wants_label=labelled is not None,
            exchange=reply,
        )
        history += (reply,)


def split_of(file: Path) -> str:
    """The split that a dialogue file's name gives, or else its whole name."""
    match = _DIALOGUE_FILE.fullmatch(file.name)
    return match[1] if match else file.stem
