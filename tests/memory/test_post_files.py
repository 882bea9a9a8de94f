from datetime import UTC, datetime

import pytest
from PIL import Image

from deixis.core.errors import UserError
from deixis.memory.post_files import PostFile


def written(folder, text, name="posts.csv"):
    (folder / name).write_text(text)
    return folder / name


def test_a_later_date_settles_the_order_of_day_and_month(tmp_path):
    rows = "Date,Time,Tweet\n01/02/2024,9:30 pm,a\n"
    [first, _] = PostFile(written(tmp_path, rows + "25/02/2024,,b"))
    assert first.time == datetime(2024, 2, 1, 21, 30, tzinfo=UTC)
    with pytest.raises(UserError, match=r"line 2.*--day-first"):
        PostFile(written(tmp_path, rows), on_error=print).read()
    assert PostFile(written(tmp_path, rows), date_order="mdy").read()[0].time.month == 1


def test_rows_of_one_id_are_one_post_with_all_its_pictures(tmp_path):
    for name in ("a.jpg", "b c.png", "d.jpg"):
        Image.new("RGB", (4, 4)).save(tmp_path / name)
    path = written(
        tmp_path, 'id,text,photo\n1,x,"a.jpg, b c.png"\n2,y,gone.jpg\n1,x,d.jpg\n1,z,\n3,,nan'
    )
    errors, warnings = [], []
    posts = PostFile(path, on_error=errors.append, on_warning=warnings.append).read()
    assert [[image.name for image in post.images] for post in posts] == [
        ["a.jpg", "b c.png", "d.jpg"],
        [],
    ]
    assert sorted(str(error).split("line ")[1][0] for error in errors) == ["5", "6"]
    assert "gone.jpg" in str(warnings[0])
    assert not PostFile(path, on_error=print, locate=lambda name: None).read()[0].images


def test_an_api_record_gives_its_author_and_exact_id(tmp_path):
    record = (
        '{"id": 1.0e18, "id_str": "1000000000000000001", "full_text": "whole", "text": "cut", '
        '"user": {"id": 5, "screen_name": "ana"}, "created_at": 1503844200}'
    )
    [post] = PostFile(written(tmp_path, record, "posts.jsonl"))
    assert (post.id, post.author, post.text) == ("1000000000000000001", "ana", "whole")


def test_the_crisismmd_layout_is_joined_with_its_authors(data):
    first = next(iter(PostFile(data / "crisismmd")))
    assert (first.event, first.author[0], first.time.year) == ("california_wildfires", "u", 2017)
    [split] = (data / "crisismmd").glob("*/*humanitarian*test.tsv")
    posts = PostFile(split).read()
    assert len(posts) == sum(bool(post.images and post.author) for post in posts) == 669


def test_a_two_digit_year_that_could_come_first_is_asked_about(tmp_path):
    path = written(tmp_path, "time,text\n24/03/01 09:00,a\n24/03/25 09:00,b\n")
    with pytest.raises(UserError, match=r"24 March 2001 or 1 March 2024.*--year-first"):
        PostFile(path).read()
    assert [post.time.day for post in PostFile(path, date_order="ymd")] == [1, 25]


def test_a_post_outlives_a_time_that_cannot_be_read(tmp_path):
    warnings = []
    (post,) = PostFile(written(tmp_path, "time,text\nyesterday,help"), on_warning=warnings.append)
    assert (post.time, post.extra) == (None, {"time as written": "yesterday"})
    assert "line 2" in str(warnings[0])
