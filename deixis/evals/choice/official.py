"""ScienceQA, AI2D and VQA v1, as their makers lay them out."""

import re
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, ClassVar

from deixis.core.drawing import covered
from deixis.core.errors import UserError
from deixis.core.fingerprint import fingerprint
from deixis.core.picture import Picture
from deixis.evals.choice.datasets import CATEGORIES, Dataset, Item, Splits, item_from, read_json
from deixis.evals.choice.pictures import kept


def _member(path: Path, name: str, kind: type) -> Any:
    """One top-level member of a JSON file."""
    content = read_json(path)
    if not isinstance(content, dict) or not isinstance(content.get(name), kind):
        raise UserError(f'{path} is not in the official layout: it has no "{name}".')
    return content[name]


class ScienceQa(Dataset):
    """ScienceQA: `problems.json`, `pid_splits.json` and `images/SPLIT/ID/image.png`."""

    def splits(self, path: Path) -> Splits:
        folder = path.parent if path.name in ("problems.json", "pid_splits.json") else path
        if not (folder / "problems.json").is_file():
            return {}
        problems, listing = read_json(folder / "problems.json"), folder / "pid_splits.json"
        ids: dict[str, list[str]] = {}
        try:
            for pid, problem in problems.items():
                ids.setdefault(problem.get("split", "test"), []).append(pid)
            ids = read_json(listing) if listing.is_file() else ids
            return {
                name: partial(self._read, folder, problems, ids[name]) for name in ids if ids[name]
            }
        except (AttributeError, TypeError) as error:
            raise UserError(f"{folder} is not in ScienceQA's official layout.") from error

    def _read(self, folder: Path, problems: dict[str, Any], ids: list[str]) -> list[Item]:
        def fields(pid: str) -> dict[str, Any]:
            if pid not in problems:
                raise ValueError("it is not in problems.json")
            problem, pictures = problems[pid], []
            if problem.get("image"):
                place = Path(problem.get("split", "test"), pid, problem["image"])
                pictures = [
                    folder / place if (folder / place).exists() else folder / "images" / place
                ]
            return {
                "question": problem["question"],
                "options": problem["choices"],
                "answer": problem.get("answer"),
                "hint": problem.get("hint") or "",
                "pictures": tuple(pictures),
                "categories": {k: str(problem[k]) for k in CATEGORIES if problem.get(k)},
            }

        return [item_from(pid, fields, str(pid)) for pid in ids]


class Ai2d(Dataset):
    """AI2D: `questions/N.png.json`, `images/N.png` and, for the test split, `ai2d_test_ids.csv`."""

    TEST_IDS: ClassVar[str] = "ai2d_test_ids.csv"

    def splits(self, path: Path) -> Splits:
        folder = path.parent if path.name == self.TEST_IDS else path
        folder = path.parent.parent if path.name.endswith(".png.json") else folder
        folder = folder / "ai2d" if (folder / "ai2d" / "questions").is_dir() else folder
        files = sorted(folder.glob("questions/*.png.json"))
        listings = [
            f for f in (folder / self.TEST_IDS, folder.parent / self.TEST_IDS) if f.is_file()
        ]
        test_ids = listings and set(re.findall(r"\d+", listings[0].read_text("utf-8-sig")))
        by_split: dict[str, list[Path]] = {}
        for file in files:
            in_test = not listings or file.name.split(".")[0] in test_ids
            by_split.setdefault("test" if in_test else "train", []).append(file)
        return {name: partial(self._read, folder, files) for name, files in by_split.items()}

    def _read(self, folder: Path, files: list[Path]) -> list[Item]:
        def fields(picture: Path, question: str, entry: dict[str, Any]) -> dict[str, Any]:
            return {
                "question": question,
                "options": entry["answerTexts"],
                "answer": entry.get("correctAnswer"),
                "pictures": (_lettered(picture) if entry.get("abcLabel") else picture,),
            }

        items = []
        for file in files:
            try:
                questions = _member(file, "questions", dict)
            except UserError as error:
                items.append(Item(file.stem, problem=str(error)))
                continue
            for number, (question, entry) in enumerate(questions.items()):
                own_id = isinstance(entry, dict) and entry.get("questionId")
                picture = folder / "images" / file.stem
                items.append(
                    item_from(own_id or f"{file.stem}-{number}", fields, picture, question, entry)
                )
        return items


def _lettered(picture: Path) -> Path:
    """An AI2D diagram with each label covered by its letter, as `abcLabel` questions assume."""
    notes = picture.parent.parent / "annotations" / f"{picture.name}.json"

    def drawn() -> bytes:
        labels = _member(notes, "text", dict).values()
        boxes = [((*e["rectangle"][0], *e["rectangle"][1]), e["replacementText"]) for e in labels]
        covered(Picture.open(picture), boxes).image.save(file := BytesIO(), "PNG")
        return file.getvalue()

    return kept(fingerprint([picture, notes]), drawn)


class Vqa(Dataset):
    """VQA v1 multiple choice: `MultipleChoice_*_questions.json`, annotations and COCO pictures."""

    QUESTIONS: ClassVar[re.Pattern[str]] = re.compile(
        r"MultipleChoice_(.+)_(([a-z-]+)\d{4})_questions\.json"
    )

    def splits(self, path: Path) -> Splits:
        if not (path.is_dir() or path.name.endswith(("_questions.json", "_annotations.json"))):
            return {}
        folder = path if path.is_dir() else path.parent
        folder = folder.parent if folder.name in ("Questions", "Annotations") else folder
        found: dict[str, Any] = {}
        for file in [*folder.glob("*.json"), *folder.glob("Questions/*.json")]:
            if named := self.QUESTIONS.fullmatch(file.name):
                source, subtype, split = named.groups()
                read = partial(self._read, folder, file, source, subtype)
                if f"{source}_{subtype}_" in path.name:
                    return {split: read}
                if split in found:
                    raise UserError(f"{folder} has two {split} sets: give the file of one of them.")
                found[split] = read
        return found

    def _read(self, folder: Path, file: Path, source: str, subtype: str) -> list[Item]:
        name = f"{source}_{subtype}_annotations.json"
        labels = [f for f in (folder / name, folder / "Annotations" / name) if f.is_file()]
        annotations = _member(labels[0], "annotations", list) if labels else []
        answers = {
            note.get("question_id"): note.get("multiple_choice_answer") for note in annotations
        }
        # The test-dev questions are about the test pictures.
        subtype = subtype.replace("test-dev", "test")
        homes = ["Images/" + source, "Images", "images", "."]
        places = [folder / home / inner for inner in (subtype, ".") for home in homes]
        pattern = "COCO_{}_{:012d}.jpg" if source == "mscoco" else source + "_{}_{:012d}.png"
        any_picture = pattern.replace("{:012d}", "*").format(subtype)
        pictures = next((place for place in places if any(place.glob(any_picture))), places[0])

        def fields(entry: dict[str, Any]) -> dict[str, Any]:
            options, answer = entry["multiple_choices"], answers.get(entry["question_id"])
            if labels and answer not in options:
                raise ValueError("the annotations give none of its choices as the answer")
            return {
                "question": entry["question"],
                "options": options,
                "answer": options.index(answer) if labels else None,
                "pictures": (pictures / pattern.format(subtype, entry["image_id"]),),
            }

        return [
            item_from(
                entry.get("question_id", at) if isinstance(entry, dict) else at, fields, entry
            )
            for at, entry in enumerate(_member(file, "questions", list))
        ]
