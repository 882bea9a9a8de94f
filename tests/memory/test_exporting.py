"""What leaves the desk, and what comes back from a real spreadsheet program."""

import json
import os
import shutil
import subprocess
from datetime import UTC, datetime
from io import BytesIO

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.core.post import CATEGORIES, Label, Post
from deixis.core.signals import Place, Signals
from deixis.memory import Filter, PostFile, SqlStore
from deixis.memory.exporting import export
from deixis.memory.phones import masked
from deixis.models.hashed import HashedEmbedder

PEOPLE, DAMAGE = CATEGORIES[:2]
LONG_ID, PHONE = "901234567890123456", "+509 5550 0101"
TIME = datetime(2024, 3, 1, 9, 30, tzinfo=UTC)
UNSURE = Label(
    category=PEOPLE, informative=True, status="unsure", probabilities={PEOPLE: 0.5, DAMAGE: 0.4}
)


def new_store(folder):
    return SqlStore(folder=folder, text_embedder=HashedEmbedder())


@pytest.fixture
def desk(tmp_path):
    store = new_store(tmp_path / "desk")
    store.add(
        [
            Post(
                id=LONG_ID,
                author="@sam",
                time=TIME,
                text="=1+1 trapped\nin Jacmel é",
                source="a.csv",
                extra={"state": "007"},
            ),
            Post(
                id="2",
                author=PHONE,
                time=TIME,
                text=f"Water! Call {PHONE}",
                extra={"phone": "555-0101"},
            ),
            Post(id="3", author=PHONE, time=TIME, text="1/2"),
        ]
    )
    signals = Signals(urgency=0.9, request=True, places=(Place("Jacmel", 18.2, -72.5),))
    store.cases.file(
        [
            (LONG_ID, UNSURE, signals),
            ("2", UNSURE, Signals(request=True)),
            ("3", UNSURE, Signals(follows="2")),
        ]
    )
    store.cases.change("2", "Ana", label=Label(category=DAMAGE, informative=True, source="person"))
    store.cases.change("2", "Ana", state="assigned", assignee="Bo", corrected={"needs": ["water"]})
    return store


def exported(store, kind, phones=False):
    file = BytesIO()
    export(file, kind, store, Filter(), CATEGORIES, phones)
    return file.getvalue()


def standing(store):
    return {p.id: (p.author, p.time, p.text, p.extra, p.label, p.handling) for p in store.posts()}


def test_a_workbook_comes_back_whole_from_libreoffice(desk, tmp_path):
    if not (office := shutil.which("soffice")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("LibreOffice is not installed")
    (tmp_path / "out.xlsx").write_bytes(exported(desk, "xlsx", phones=True))
    # By way of its own format, so that every cell is really read and written.
    for kind, source in (("ods", "out.xlsx"), ("xlsx", "saved/out.ods")):
        profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
        command = [office, profile, "--headless", "--convert-to", kind, "--outdir", "saved", source]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=180)
    first = [cell.value for cell in openpyxl.load_workbook(tmp_path / "saved/out.xlsx").active[2]]
    assert (first[0], first[1], first[4][:4]) == (LONG_ID, "@sam", "=1+1")
    other = new_store(tmp_path / "other")
    other.add(PostFile(tmp_path / "saved/out.xlsx"))
    assert standing(other) == standing(desk)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_masked_export_added_back_changes_nothing(desk, tmp_path, kind):
    (path := tmp_path / f"out.{kind}").write_bytes(exported(desk, kind))
    desk.cases.change("2", "Cy", label=Label(category=PEOPLE, source="person"))
    before = standing(desk)
    added = desk.add(PostFile(path))
    assert (added.added, added.known, added.problems) == (0, 3, [])
    assert standing(desk) == before
    posts = PostFile(path).read()
    assert "5550" not in str(posts) and "555-0101" not in str(posts)
    assert posts[1].author == posts[2].author


def test_a_category_that_was_changed_in_the_spreadsheet_is_the_files_label(desk, tmp_path):
    text = exported(desk, "csv").decode("utf-8-sig").replace(f'"{PEOPLE}",', f'"{DAMAGE}",', 1)
    (tmp_path / "out.csv").write_text(text)
    label = PostFile(tmp_path / "out.csv").read()[0].label
    assert (label.category, label.source, label.status) == (DAMAGE, "file", "answered")


def test_geojson_has_every_case_longitude_first_and_no_phone_number(desk):
    written = exported(desk, "geojson")
    placed, unplaced = json.loads(written)["features"]
    assert placed["geometry"] == {"type": "Point", "coordinates": [-72.5, 18.2]}
    assert (unplaced["geometry"], unplaced["properties"]["posts"]) == (None, "2, 3")
    assert b"5550" not in written and PHONE.encode() in exported(desk, "geojson", phones=True)


@given(
    st.lists(st.text("0123456789", min_size=3, max_size=3), min_size=3, max_size=4),
    st.sampled_from(["", " ", "-", ".", " - "]),
    st.sampled_from(["", "+", "tel:", "(0) "]),
)
def test_a_phone_number_is_masked_however_it_is_spaced(groups, gap, start):
    assert not any(map(str.isdigit, masked(f"call {start}{gap.join(groups)}, please")))


@pytest.mark.parametrize(
    "text",
    [
        "40 families at 12 Mill Lane",
        "2025-03-14T06:40:00-04:00",
        "14/03/2025 06:40",
        "18.543210, -72.401234",
        "1,500,000 litres",
    ],
)
def test_figures_dates_and_points_are_not_masked(text):
    assert masked(text) == text
