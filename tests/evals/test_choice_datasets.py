import json

import pytest

from deixis.core.errors import UserError
from deixis.evals.choice.datasets import read_items


def put(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return folder / name


def test_scienceqa_has_every_question_with_or_without_a_picture(data):
    items = read_items(data / "scienceqa" / "problems.json")
    assert (len(items), sum(bool(item.pictures) for item in items)) == (800, 700)
    assert all(path.is_file() for item in items for path in item.pictures)
    assert not any(item.problem for item in items)
    assert len(read_items(data / "scienceqa", "validation")) == 197
    with pytest.raises(UserError, match="--split test or val"):
        read_items(data / "scienceqa", "train")


def test_ai2d_is_split_by_its_list_of_test_pictures(tmp_path):
    for number in (1, 12):
        entry = {"answerTexts": ["a", "b"], "correctAnswer": 1, "questionId": f"{number}.png-0"}
        put(tmp_path, f"ai2d/questions/{number}.png.json", {"questions": {"What?": entry}})
    put(tmp_path, "ai2d/questions/13.png.json", "{")
    put(tmp_path, "ai2d_test_ids.csv", "12\r\n13\r\n")
    good, broken = read_items(tmp_path)
    assert (good.id, good.question, good.answer) == ("12.png-0", "What?", 1)
    assert good.pictures == (tmp_path / "ai2d/images/12.png",)
    assert "cannot be read as JSON" in broken.problem
    assert [item.id for item in read_items(tmp_path, "train")] == ["1.png-0"]


@pytest.mark.parametrize(
    "folders", [("", "", ""), ("Questions/", "Annotations/", "Images/mscoco/")]
)
def test_vqa_joins_questions_annotations_and_pictures(tmp_path, folders):
    options = [f"answer {number}" for number in range(18)]
    entry = {"question_id": 420, "image_id": 42, "question": "What?", "multiple_choices": options}
    name = folders[0] + "MultipleChoice_mscoco_val2014_questions.json"
    questions = put(tmp_path, name, {"questions": [entry, {**entry, "question_id": 421}]})
    note = {"question_id": 420, "multiple_choice_answer": "answer 17"}
    put(tmp_path, folders[1] + "mscoco_val2014_annotations.json", {"annotations": [note]})
    picture = put(tmp_path, folders[2] + "val2014/COCO_val2014_000000000042.jpg", "")
    for path in (tmp_path, questions):
        good, unanswered = read_items(path)
        assert (good.id, good.answer, len(good.options), good.pictures) == (
            "420",
            17,
            18,
            (picture,),
        )
        assert "none of its choices" in unanswered.problem


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "questions.json",
            {"q": {"question": "Pet?", "choices": ["None", "a, b"], "answer": 1, "image": "p.png"}},
        ),
        (
            "q.json",
            [
                {
                    "id": "q",
                    "question": "Pet?",
                    "options": ["None", "a, b"],
                    "answer": "B",
                    "image": "p.png",
                }
            ],
        ),
        (
            "q.jsonl",
            {
                "id": "q",
                "question": "Pet?",
                "choices": ["None", "a, b"],
                "answer": 1,
                "image": "p.png",
            },
        ),
        ("q.csv", 'id,question,choices,answer,image\nq,Pet?,"None|a, b",1,p.png'),
        (
            "q.csv",
            "id,question,choices,answer,image\nq,Pet?,\"['None', 'a, b']\",\"A, B\",images/p.png",
        ),
        ("q.csv", "My quiz\n\nID;Question;B;A;C;Answer;Image\nq;Pet?;a, b;None;;b;p.png\n;;;;;;\n"),
        (
            "test.tsv",
            "id\tquestion\tOption 1\tOption 2\tanswer\timage\nq\tPet?\tNone\ta, b\t1.0\tp.png",
        ),
    ],
)
def test_a_users_file_reads_the_same_however_it_is_written(tmp_path, name, content):
    picture = put(tmp_path, "images/p.png", "")
    put(tmp_path, name, content)
    (item,) = read_items(tmp_path)
    assert (item.id, item.question, item.options) == ("q", "Pet?", ("None", "a, b"))
    assert (item.answer, item.pictures, item.problem) == (1, (picture,), "")


def test_no_row_is_dropped(tmp_path):
    row = '{"question": "Q?", "choices": ["a", "b"], "answer": %s}'
    file = put(
        tmp_path, "questions.json", f'{{"x": {row % 0}, "x": {row % 1}, "y": {row % 7}, "z": 3}}'
    )
    assert [(item.id, item.answer, bool(item.problem)) for item in read_items(file)][:3] == [
        ("x", 0, False),
        ("x", 1, False),
        ("y", None, True),
    ]
    assert len(read_items(file)) == 4
    lines = put(tmp_path, "q.jsonl", f"{row % 0}\n{{broken\n{row % 'null'}\n")
    assert ["line 2" in item.problem for item in read_items(lines)] == [False, True, False]


def test_an_empty_option_never_shifts_the_answer(tmp_path):
    (item,) = read_items(put(tmp_path, "q.csv", "question,choices,answer\nQ?,a||b|c,2"))
    assert "" in item.options


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("Q?,a|b,2\nR?,a|b|c,1", "count from 1"),
        ("Q?,1|2|3,1\nR?,2|1|0,2", 'Rename that column "answer_index" or "answer_text"'),
    ],
)
def test_answers_that_could_be_misread_are_refused(tmp_path, rows, problem):
    with pytest.raises(UserError, match=problem):
        read_items(put(tmp_path, "q.csv", f"question,choices,answer\n{rows}"))


def test_a_file_with_no_readable_question_is_refused_with_the_first_cause(tmp_path):
    with pytest.raises(UserError, match="line 1"):
        read_items(put(tmp_path, "questions.json", '// mine\n{"a": {"question": "Q?"}}\n'))
