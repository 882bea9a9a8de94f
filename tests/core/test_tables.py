import csv
import io
import json
from datetime import UTC, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from deixis.core.csv_writing import write_csv
from deixis.core.errors import UserError
from deixis.core.rows import as_text
from deixis.core.tables import read_table
from deixis.core.times import AmbiguousDate, orders_in, parse_time

COLUMNS = {"id": ["post_id"], "text": ["message"]}
LONG = "905952332923338753"
CLEAN = [(LONG, "Bridge down; road, too"), ("007", "Café open")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="t.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_table(path, COLUMNS, ["text"], **options))

    return read


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


RECORDS = [{"Post ID": int(LONG), "Message": CLEAN[0][1]}, {"id": "007", "text": "Café open"}]
SAVED = {
    "plain.csv": f'id,text\n{LONG},"Bridge down; road, too"\n007,Café open',
    "excel.CSV": f'\ufeffsep=;\r\nPost ID ;MESSAGE\r\n="{LONG}";"Bridge down; road, too"\r\n'
    ";\r\n007;Café open\r\n",
    "title.txt": f"Desk report, day 2\n# text\n\n|text|id\n|Bridge down; road, too|{LONG}\n"
    "|text|id\n|Cafe\u0301 open|007\n",
    "tabs.csv": f"id\ttext\r{LONG}\tBridge down; road, too\r007\tCafé open\rTotal\t2",
    "lines.json": "\n\n".join(map(json.dumps, RECORDS)),
    "array.jsonl": json.dumps(RECORDS, indent=1),
    "api.json": json.dumps({"meta": {"id": 1}, "data": RECORDS}),
    "book.xlsx": workbook([["Notes"]], [[], [None, "id", "text"], *[[None, *r] for r in CLEAN]]),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_reads_the_same_however_it_was_saved(read, name):
    assert [(row.id("id"), row.text("text")) for row in read(SAVED[name], name)] == CLEAN


def test_rows_know_their_lines_and_a_bad_one_costs_only_itself(read):
    errors = []
    rows = read('id,text\n1,"two\nlines"\n\n2,"open\n3,a,b\n4,"fine"\n', on_error=errors.append)
    assert [(row.line, row.text("text")) for row in rows] == [(2, "two\nlines"), (7, "fine")]
    assert ["line 5: a quote" in str(errors[0]), "line 6: it has 3" in str(errors[1])] == [True] * 2
    rows = read('{"text": "a"\n{"text": "b"}\n[]\n', "t.jsonl", on_error=errors.append)
    assert ([row.line for row in rows], len(errors)) == ([2], 4)
    assert [row.line for row in read('[\n{"text": "a"},\n\n{"text": "b"}]', "t.json")] == [2, 4]


def test_quotes_in_unquoted_tab_separated_text_swallow_no_row(read):
    texts = ['"Help us', 'she said"', '"Go" now']
    rows = read("id\ttext\n" + "".join(f"1\t{text}\n" for text in texts), "t.tsv")
    assert [row.text("text") for row in rows] == texts


def test_one_column_keeps_its_commas(read):
    assert read("Text\nBridge down, road closed\n")[0].text("text") == "Bridge down, road closed"


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("id,text\n9.05952E+17,a", "t.csv"),
        ('{"id": 9.059523329233388e17, "text": "a"}', "t.jsonl"),
        (workbook([["id", "text"], [int(LONG), "a"]]), "t.xlsx"),
    ],
    ids=["csv", "json", "excel"],
)
def test_an_id_that_a_spreadsheet_rounded_is_refused(read, content, name):
    with pytest.raises(UserError, match="rounded"):
        read(content, name)[0].id("id")


def test_a_mapping_overrules_the_usual_names_and_leaves_the_rest_as_extra(read):
    [row] = read("text,Bericht\nno,yes", mapping={"text": "bericht"})
    assert (row.text("text"), row.extra) == ("yes", {"text": "no"})


@pytest.mark.parametrize("cell", ["a|b", "a; b", '["a", "b"]', "['a', 'b']"])
def test_a_list_in_a_cell(read, cell):
    assert read(f"id\ttext\n1\t{cell}")[0].items("text") == ["a", "b"]


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ("", "t.csv", {}, "is empty"),
        ("a,b\n1,2", "t.csv", {}, "no text column.*a, b"),
        ("text,Text\n1,2", "t.csv", {}, "two columns"),
        ("text\na", "t.csv", {"mapping": {"id": "key"}}, 'no column is named "key"'),
        ('{"text": "a"}', "t.jsonl", {"mapping": {"id": "key"}}, 'no column is named "key"'),
        ("text\na", "t.csv", {"mapping": {"txt": "text"}}, 'Did you mean "text"'),
        ("not a zip", "t.xlsx", {}, "Excel"),
        ("[" * 100_000, "t.json", {}, "nested too deeply"),
    ],
    ids=range(8),
)
def test_a_file_that_cannot_be_read_says_why(read, content, name, options, message):
    with pytest.raises(UserError, match=message):
        read(content, name, **options)


@given(st.lists(st.text("=+-@'\",;\t\n a1").map(as_text), min_size=1, max_size=4))
def test_written_csv_holds_no_formula_and_reads_back_the_same(read, texts):
    file = io.StringIO()
    write_csv(file, ["id", "text"], enumerate(texts))
    cells = [row[1] for row in csv.reader(io.StringIO(file.getvalue()))]
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)
    assert [row.text("text") for row in read(file.getvalue())] == texts


@pytest.mark.parametrize(
    "spelling",
    [
        "2017-08-27T14:30:00Z",
        "2017-08-27 20:00+0530",
        "Sun Aug 27 14:30:00 +0000 2017",
        "27/08/2017 14:30",
        "8/27/17 2:30 PM",
        "27 August 2017 16:30 GMT+2",
        "Aug 27, 2017 10:30 EDT",
        "2017/08/27 14:30",
        "27.08.2017 14.30",
        "2017年8月27日 14:30",
        "27 août 2017 14:30",
        "Aug 27, 2017 · 2:30 PM UTC",
        "201708271430",
        "20170827143000",
        1503844200,
        "1503844200000",
        42974.604166667,
    ],
)
def test_a_time_in_any_spelling(spelling):
    assert parse_time(spelling) == datetime(2017, 8, 27, 14, 30, tzinfo=UTC)


def test_a_doubtful_time_is_never_guessed():
    with pytest.raises(AmbiguousDate):
        parse_time("01/02/2024")
    assert [parse_time("01/02/2024", [order]).month for order in ("dmy", "mdy")] == [2, 1]
    for spelling in (
        "14:30",
        "August 2017",
        "12",
        "2017-08-27 10:00 IST",
        "27 août 2017 10:00 CST",
        "soon",
        "########",
        "9" * 30,
    ):
        with pytest.raises(UserError):
            parse_time(spelling)


@pytest.mark.parametrize(
    ("column", "orders"),
    [
        (["24/03/01", "24/03/25"], {"dmy", "ymd"}),
        (["24/03/24", "25/03/24"], {"dmy"}),
        (["01/02/2024", "13/02/2024"], {"dmy"}),
        (["03/01/24", "03/14/24"], {"mdy"}),
        (["13/02/2024", "02/13/2024"], set()),
    ],
)
def test_a_column_settles_the_order_of_its_dates_only_where_it_shows_one(column, orders):
    assert orders_in(column) == orders


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "£79.99"),
        ("cp1252", "Café flooded \u2013 it\u2019s bad"),
        ("cp1252", "9 €"),
        ("cp1251", "Нужна вода и еда для детей"),
        ("cp932", "水と食料が必要です"),
        ("utf-16", "Café 🌊"),
        ("utf-8", "é \x1b$B \x01"),
    ],
)
@pytest.mark.parametrize("rows_before", [0, 40_000])
def test_text_reads_the_same_in_the_encodings_that_excel_saves(read, encoding, text, rows_before):
    content = "id,text\r\n" + "1,plain\r\n" * rows_before + f"2,{text}\r\n"
    assert read(content.encode(encoding))[-1].text("text") == text


def test_every_sheet_of_the_table_is_read_and_any_other_is_named(read):
    sheets = [["id", "text"], [1, "a"]], [["Title"], ["Message", "ID"], ["b", 2]], [["x"], ["y"]]
    warnings = []
    rows = read(workbook(*sheets), "t.xlsx", on_warning=warnings.append)
    assert [(row.sheet, row.id("id"), row.text("text")) for row in rows] == [
        ("Sheet1", "1", "a"),
        ("Sheet2", "2", "b"),
    ]
    assert ['"Sheet3"' in str(each) for each in warnings] == [True]


@pytest.mark.parametrize(
    ("value", "form", "text"),
    [
        (42, "00000", "00042"),
        (0.255, "0.0%", "25.5%"),
        (19.9, "[$£-809]#,##0.00", "£19.90"),
        (45, '#,##0 "Kč"', "45 Kč"),
        (1500, "#,##0", "1500"),
        ("a_x000D_\nb", "General", "a\nb"),
    ],
)
def test_a_cell_reads_as_excel_shows_it(read, value, form, text):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["text"])
    book.active.cell(2, 1, value).number_format = form
    book.save(file)
    assert read(file.getvalue(), "t.xlsx")[0].text("text") == text


@given(st.integers(0, 600), st.text("é£水🌊a", min_size=1, max_size=5), st.integers(1, 5000))
def test_utf_8_is_never_taken_for_another_encoding(read, plain, letters, times):
    text = "a" * plain + letters * times
    assert read(f"text\n{text}\n")[0].text("text") == text
