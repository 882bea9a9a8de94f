"""Each system's export is read with no flag."""

import json
from datetime import UTC, datetime
from io import BytesIO
from zipfile import ZipFile

import pytest
from PIL import Image

from deixis.core.errors import UserError
from deixis.core.signals import Place
from deixis.memory import PostFile, SqlStore
from deixis.models.hashed import HashedEmbedder

AT = datetime(2025, 3, 14, 18, 42, tzinfo=UTC)
ISO, UNIX = "2025-03-14T18:42:00.000Z", int(AT.timestamp())


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        path = tmp_path / name
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return PostFile(str(path)).read()

    return read


@pytest.mark.parametrize(
    "start",
    [
        "14/03/2025, 18:42 - ",
        "3/14/25, 6:42\u202fPM - ",
        "14.03.2025, 18:42 - ",
        "14/03/2025 18:42 - ",
        "14/3/2025, 6:42 p.\xa0m. - ",
        "2025-03-14, 6:42 p.m. - ",
        "[14/03/2025, 18:42:00] ",
        "\u200e[3/14/25, 6:42:00\u202fPM] ",
    ],
)
def test_whatsapp_in_each_phones_spelling(read, start):
    lines = [
        "Ana created the group",
        "Ana: Note: no water\r\nat the church",
        "Bo: <Multimedia omitido>",
        "Bo: \u200eimage omitted",
    ]
    [post] = read("chat.txt", "".join(f"{start}{line}\r\n" for line in lines))
    assert (post.author, post.time, post.text) == ("Ana", AT, "Note: no water\nat the church")


def test_a_whatsapp_zip_gives_its_pictures_pins_and_voice_messages(tmp_path):
    picture = BytesIO()
    Image.new("RGB", (5, 4)).save(picture, "JPEG")
    said = [
        "\u200e<attached: 01-PHOTO.jpg>",
        "01-PHOTO.jpg (file attached)\nThe roof",
        "\u200e<attached: 02-AUDIO.opus>",
        "\u200eLocation: https://maps.google.com/?q=18.5,-72.4",
    ]
    with ZipFile(tmp_path / "chat.zip", "w") as archive:
        archive.writestr(
            "_chat.txt", "".join(f"[14/03/2025, 18:42:00] Ana: {each}\n" for each in said)
        )
        archive.writestr("01-PHOTO.jpg", picture.getvalue())
    bare, captioned, voice, pin = PostFile(tmp_path / "chat.zip").read()
    assert (bare.pictures()[0].size, captioned.text, len(captioned.images)) == (
        (5, 4),
        "The roof",
        1,
    )
    assert (voice.extra, pin.place.point) == ({"attached": "02-AUDIO.opus"}, (18.5, -72.4))


def test_telegram_groups_keep_their_own_ids_and_namesakes_stay_apart(read):
    def chat(name, *messages):
        shared = {
            "type": "message",
            "date": "2025-03-14T20:42:00",
            "date_unixtime": str(UNIX),
            "from": "Ana",
        }
        return {
            "name": name,
            "messages": [shared | {"id": at} | each for at, each in enumerate(messages)],
        }

    rich = ["Call ", {"type": "phone", "text": "555-0102"}]
    first = read(
        "result.json",
        chat(
            "A",
            {"type": "service"},
            {"text": rich, "from_id": "u1"},
            {"text": "Me too", "from_id": "u2"},
        ),
    )
    assert [(p.author, p.time, p.text) for p in first] == [
        ("Ana u1", AT, "Call 555-0102"),
        ("Ana u2", AT, "Me too"),
    ]
    account = {"about": "", "chats": {"list": [chat("B", {"text": "x"}, {"text": "Other"})]}}
    added = SqlStore(text_embedder=HashedEmbedder()).add([*first, *read("result.json", account)])
    assert (added.added, added.problems) == (4, [])


TWEET = {
    "id": "19",
    "author_id": "11",
    "created_at": ISO,
    "text": "Cut…",
    "note_tweet": {"text": "Food &amp; water"},
}
OLD_TWEET = {
    "id_str": "19",
    "created_at": "Fri Mar 14 18:42:00 +0000 2025",
    "full_text": "Food &amp; water",
    "user": {"screen_name": "ana"},
}
SKY = {"$type": "app.bsky.feed.post", "createdAt": ISO, "text": "Food & water"}
TOOT = {
    "id": "1",
    "created_at": ISO,
    "content": "<p>Food &amp; <a href='x'>water</a></p>",
    "account": {"acct": "ana"},
}
SAME_POST = {
    "x-page.json": {"data": [TWEET], "includes": {"users": [{"id": "11", "username": "ana"}]}},
    "x-flat.jsonl": TWEET | {"author": {"username": "ana"}},
    "x-old.json": [OLD_TWEET],
    "tweets.js": f"window.YTD.tweets.part0 = {json.dumps([{'tweet': OLD_TWEET}])}",
    "feed.json": {
        "feed": [
            {
                "post": {
                    "uri": "at://d/app.bsky.feed.post/3",
                    "author": {"handle": "ana"},
                    "record": SKY,
                }
            }
        ]
    },
    "jetstream.jsonl": {"did": "ana", "commit": {"rkey": "3", "record": SKY}},
    "statuses.json": [TOOT],
    "outbox.json": {
        "orderedItems": [
            {"id": "1", "actor": "ana", "published": ISO, "object": TOOT},
            {"object": "https://a"},
        ]
    },
    "twilio.csv": f"From,To,Body,SentDate,Direction,Sid\nana,1,Food & water,{ISO},inbound,S1\n"
    f"1,ana,Noted,{ISO},outbound-api,S2",
    "log.csv": "Phone;Date;Time;Message\nana;14/03/2025;18:42;Food & water",
    "backup.xml": f'<smses><sms address="ana" date="{UNIX}000" type="1" body="Food &amp; water"/>'
    '<sms address="ana" type="2" body="Noted"/></smses>',
    "kobo.csv": f"Your name;Needs;What happened?;_id;_uuid;_submission_time\n"
    f"ana;food;Food & water;1;u;{ISO}",
    "kobo.json": {
        "results": [
            {
                "_id": 1,
                "_uuid": "u",
                "_submission_time": ISO,
                "g/name": "ana",
                "g/note": "Food & water",
            }
        ]
    },
    "hxl.csv": f"Needs survey\nJour,Qui,Quoi\n#date +reported,#contact+name,#description\n"
    f"{ISO},ana,Food & water",
}


@pytest.mark.parametrize("name", SAME_POST)
def test_every_export_gives_plain_text_an_author_and_a_time(read, name):
    [post] = read(name, SAME_POST[name])
    assert (post.author, post.time, post.text) == ("ana", AT, "Food & water")


def test_a_retweet_has_the_whole_of_its_original_and_a_point_is_latitude_first(read):
    point = {"coordinates": {"type": "Point", "coordinates": [-72.4, 18.5]}}
    [post] = read(
        "x.json", OLD_TWEET | point | {"full_text": "RT @bo: Fo…", "retweeted_status": OLD_TWEET}
    )
    assert (post.text, post.place.point) == ("RT @bo: Food & water", (18.5, -72.4))


def test_an_ushahidi_report_needs_only_its_title(read):
    header = "#,INCIDENT TITLE,INCIDENT DATE,LOCATION,DESCRIPTION,LATITUDE,LONGITUDE\n"
    both, title = read(
        "u.csv",
        f"{header}1,Trapped,{ISO},Delmas,Five alive,18.5,-72.3\n2,No food,{ISO},Jacmel,,0,0",
    )
    assert (both.id, both.text, both.place) == (
        "1",
        "Trapped\nFive alive",
        Place("Delmas", 18.5, -72.3),
    )
    assert (title.text, title.time, title.place) == ("No food", AT, Place("Jacmel"))


def test_a_plain_table_is_not_taken_for_an_export(read):
    [post] = read("a.csv", f"number,address,date,text\n7,4 Hill St,{ISO},#flood #help")
    assert (post.author, post.place) == ("", Place("4 Hill St"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.zip", "not a zip", "whole zip"),
        ("a.xml", "<smses><sms ", "not valid XML"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><smses>&b;</smses>', "not valid XML"),
        ("a.xml", "<rss/>", "no export that deixis knows"),
        ("a.json", json.dumps([TOOT, 5]), "expected an object"),
    ],
)
def test_a_broken_export_is_named_with_its_cause(read, name, content, cause):
    with pytest.raises(UserError, match=f"{name}.*{cause}"):
        read(name, content)
