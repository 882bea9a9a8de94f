"""What the tests of whole runs read, and what those runs write."""

import json
from pathlib import Path

CATALOGUE = Path(__file__).parents[2] / "examples" / "items.csv"


def write_questions(folder, count):
    """Questions whose answers show which row each came from."""
    path = folder / "questions.jsonl"
    with path.open("w") as file:
        for row in range(count):
            choices = ["ant", "bee", "cat"]
            choices.insert(row % 4, f"row {row}")
            question = f'Which is "row {row}"?'
            fields = {"id": row, "question": question, "choices": choices, "answer_index": row % 4}
            print(json.dumps(fields), file=file)
    return path


def predictions(out):
    return [json.loads(line) for line in (out / "predictions.jsonl").read_text().splitlines()]
