import pytest

from deixis.core import registry
from tests.agents.keyword_triage import KeywordClassifier

CHEAP = ("--set", "text_embedder=hashed")
POSTS = """Desk export

Tweet ID;Screen Name;Posted;Bericht;Disaster
905952332923338753;ana;2024-03-01 09:00;Bridge down on Route 9;Spring flood
2;ana;2024-03-02 09:00;Volunteers needed at the bridge;Spring flood
3;bo;2024-03-02 10:00;;Spring flood
4;bo;2024-03-03 09:00;RT @ana: Bridge down on Route 9;Spring flood
5;cy;2024-03-04 09:00;\x1b[2JNice bridge;
"""


@pytest.fixture
def memory(cli, tmp_path, monkeypatch):
    find = registry.find
    monkeypatch.setattr(
        registry, "find", lambda k, name: KeywordClassifier if name == "trained" else find(k, name)
    )
    (tmp_path / "posts.csv").write_text(POSTS)

    def memory(*arguments, **options):
        return cli("memory", *arguments, *CHEAP, **options)

    memory.add = lambda: memory("add", tmp_path / "posts.csv", "--column", "text=bericht", "--json")
    memory.first = memory.add()
    return memory


def ids(result):
    return [line["id"] for line in result.lines]


def test_import_keeps_the_good_rows_once_and_names_the_bad_line(memory):
    assert memory.first.lines == [
        {"added": 4, "known": 0, "skipped": 1}
        | dict.fromkeys(["missing_pictures", "missing_times", "missing_sheets"], 0)
    ]
    assert "line 6: it has neither text nor a picture" in memory.first.stderr
    assert memory.add().lines[0].items() >= {"added": 0, "known": 4}.items()
    assert memory("stats", "--json").lines[0].items() >= {"posts": 4, "authors": 3}.items()


def test_history_and_search(memory):
    [post] = memory("history", "@ana", "--before", "2 March 2024", "--json").lines
    assert post.items() >= {"id": "905952332923338753", "time": "2024-03-01T09:00:00+00:00"}.items()
    assert memory("search", "bridge down", "--json").lines[0]["duplicates"] == ["4"]
    assert ids(memory("search", "bridge", "--category", "rescue", "--json")) == ["2"]
    assert ids(memory("search", "bridge", "--event", "flood", "--author", "bo", "--json")) == ["4"]
    assert "\x1b" not in memory("history", "cy").stdout
    assert "Spring flood" in memory("search", "bridge", "--event", "quake", code=2).stderr


def test_triage_leaves_a_correction_alone(memory):
    memory("correct", "5", "damage")
    assert memory("triage", "--again", "--json").lines[0]["triaged"] == 3
    assert ids(memory("search", "nice", "--category", "damage", "--limit", "1", "--json")) == ["5"]


def test_forget_takes_the_retweets_too(memory):
    assert memory("forget", "ana", "--json").lines[0]["forgotten"] == 3
    assert memory("reindex", "--json").lines == [{"posts": 1}]
    assert ids(memory("search", "bridge down", "--json")) == ["5"]


def test_a_file_with_no_good_row_is_the_users_mistake(memory, tmp_path):
    (tmp_path / "bad.csv").write_text("text,time\n,never")
    assert "No row" in memory("add", tmp_path / "bad.csv", code=2).stderr


def test_a_password_in_the_config_is_refused_and_not_repeated(cli):
    url = "store.url=postgresql://ana:hunter2@127.0.0.1/posts"
    refusal = cli("memory", "stats", "--set", url, code=2).stderr
    assert "PGPASSWORD" in refusal
    assert "hunter2" not in refusal


def test_an_unknown_author_column_is_pointed_out_and_clashing_ids_can_be_dropped(memory, tmp_path):
    (tmp_path / "more.csv").write_text("id,wer,text\n2,Nan,Boats wanted")
    clash = memory("add", tmp_path / "more.csv", "--source", "posts.csv", code=2).stderr
    assert "--column author=NAME" in clash
    assert "already has the id" in clash
    memory("add", tmp_path / "more.csv", "--column", "id=", "--column", "author=wer")
    assert memory("history", "nan", "--json").lines[0]["text"] == "Boats wanted"
