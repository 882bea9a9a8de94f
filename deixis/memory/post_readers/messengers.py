"""WhatsApp, Telegram and logs of text messages."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from io import TextIOWrapper
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from deixis.core import cells
from deixis.core.cells import MAX_TEXT, Unreadable
from deixis.core.errors import UserError, first_line
from deixis.core.glimpses import Glimpse, dig, items
from deixis.core.rows import as_text, column_key
from deixis.core.tables import OnError
from deixis.core.text import printable
from deixis.memory.post_readers.base import PostReader, Record, Records, table, taken

PICTURE = re.compile(r"(?i).*\.(?:jpe?g|png|webp|heic)")
ATTACHMENT = "\N{PAPERCLIP}"
"""Stands for a voice message, which may be a call for help. Triage sends it to a person."""
_STAMP = (
    r"(?P<day>\d{1,4}[./-] ?\d\d?[./-] ?\d{1,4})\.?(?:,| à|,? um)?\s"
    r"(?P<clock>\d\d?[:.]\d\d(?:[:.]\d\d)?)(?:\s?(?P<half>[apAP])\.?\s?[mM]\.?)?"
)
_MESSAGE = re.compile(
    rf"\W?\[?{_STAMP}(?:\]\s|\s[-\u2013]\s)(?:(?P<author>[^:\"]{{1,80}}?)\s?:\s)?(?P<text>.*)"
)
_ATTACHED = re.compile(
    r"<[^<>:]+: ?([^<>/]+\.\w{3,4})>|^([\w-]+\.\w{3,4}) \([^()]+\)$", re.MULTILINE
)
_NOTICE = re.compile(r"<[^<>\d]{3,40}>\s*\Z")
"""Such as "<Media omitted>" or "<This message was edited>", in whatever language."""
_PIN = re.compile(r"maps\.google\.com/\?q=(-?[\d.]+),(-?[\d.]+)")


class WhatsApp(PostReader):
    """A chat's text file from Android or iOS, or the zip file that holds it with its pictures."""

    def recognises(self, file: Glimpse) -> bool:
        if file.path.suffix.lower() == ".zip":
            return any(name.endswith(".txt") for name in file.text.splitlines())
        return not file.is_json and bool(_MESSAGE.match(file.text.lstrip().partition("\n")[0]))

    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        if file.path.suffix.lower() != ".zip":
            yield from self._messages(cells.lines(file.path), str)
            return
        try:
            with ZipFile(file.path) as archive:
                sizes = {each.filename: each.file_size for each in archive.infolist()}
                if max(sizes.values()) > MAX_TEXT:
                    raise UserError(f"{file.path} holds a file of over 200 MB: unzip it first.")
                chat = min(
                    (n for n in sizes if n.endswith(".txt")),
                    key=lambda n: "chat" not in n.lower() and "whatsapp" not in n.lower(),
                )
                lines = TextIOWrapper(archive.open(chat), "utf-8-sig")
                yield from self._messages(
                    lines, lambda name: archive.read(name) if name in sizes else name
                )
        except (BadZipFile, UnicodeError, RuntimeError) as error:
            raise UserError(f"{file.path} cannot be unzipped ({first_line(error)}).") from None

    def _messages(self, lines: Iterable[str], picture: Callable[[str], Any]) -> Records:
        start, opening, rest = 0, None, list[str]()
        for number, line in enumerate(lines, 1):
            if found := _MESSAGE.match(line):
                yield from self._record(start, opening, rest, picture)
                start, opening, rest = number, found, []
            elif opening:
                rest.append(line.rstrip())
            elif line.strip():
                raise UserError(
                    "The zip file holds no WhatsApp chat: unzip it, and add what it holds."
                )
        yield from self._record(start, opening, rest, picture)

    def _record(
        self,
        line: int,
        opening: re.Match[str] | None,
        rest: list[str],
        picture: Callable[[str], Any],
    ) -> Records:
        if not (opening and opening["author"]):  # WhatsApp's own lines have no author.
            return
        written = "\n".join([opening["text"].rstrip(), *rest])
        text = printable(written)
        attached = ["".join(each) for each in _ATTACHED.findall(text)]
        text = _ATTACHED.sub("", text)
        record: Record = {}
        if pin := _PIN.search(text):
            record["latitude"], record["longitude"] = pin.groups()
        elif written.startswith("\u200e") and not attached:  # So iOS marks its notices.
            return
        first, _, others = text.partition("\n")
        text = _NOTICE.sub("", others if _NOTICE.match(first) else text).strip()
        images = [picture(name) for name in attached if PICTURE.fullmatch(name)]
        if files := [name for name in attached if not PICTURE.fullmatch(name)]:
            text, record["attached"] = text or ATTACHMENT, " ".join(files)
        if text or images:
            half = f" {opening['half']}m" if opening["half"] else ""
            time = f"{opening['day'].replace(' ', '')} {opening['clock'].replace('.', ':')}{half}"
            author = printable(opening["author"]).lstrip("~\u202f\xa0 ")
            yield (
                line,
                record | {"author": author, "created_at": time, "text": text, "images": images},
            )


class Telegram(PostReader):
    """The JSON export of one chat, or of a whole account."""

    def recognises(self, file: Glimpse) -> bool:
        return file.is_json and (
            file.has("messages", "type", "date_unixtime|from_id|actor_id")
            or file.has("about", "personal_information|chats")
        )

    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        for line, document in cells.records(file.path):
            for chat in [
                *items(document, "chats", "list"),
                *items(document, "left_chats", "list"),
                document,
            ]:
                messages = [
                    each for each in items(chat, "messages") if each.get("type") != "service"
                ]
                accounts = defaultdict(set)
                for each in messages:
                    accounts[as_text(each.get("from"))].add(as_text(each.get("from_id")))
                for each in messages:
                    name = as_text(each.get("from"))
                    # Two members may go by one name, and their pleas must stay apart.
                    author = (
                        name
                        if name and len(accounts[name]) == 1
                        else f"{name} {as_text(each.get('from_id'))}"
                    )
                    record = self._record(each) | {
                        "author": author,
                        "feed": chat.get("name") or chat.get("id"),
                    }
                    if record["text"] or record["images"]:
                        yield line, record

    @staticmethod
    def _record(message: Record) -> Record:
        written = message.get("text")
        pieces = written if isinstance(written, list) else [written or ""]
        text = "".join(
            str(each.get("text", "") if isinstance(each, dict) else each) for each in pieces
        )
        photo, point = as_text(message.get("photo")), message.get("location_information")
        lat, lon = dig(point, "latitude"), dig(point, "longitude")
        if not text and message.get("media_type") in ("voice_message", "video_message"):
            text = ATTACHMENT
        kept = ("id", "forwarded_from", "reply_to_message_id", "address")
        return {name: message.get(name) for name in kept} | {
            "created_at": message.get("date_unixtime") or message.get("date"),
            "text": text or (f"{lat}, {lon}" if point else ""),
            "images": [photo] if PICTURE.fullmatch(photo) else [],
            "attached": message.get("file_name") or message.get("file"),
            "latitude": lat,
            "longitude": lon,
        }


PHONE = "from|sender|msisdn|phone|phone number|telephone|mobile|from number|sender number|urn"
NUMBER = f"{PHONE}|number|contact|address"
BODY = "body|message|text|sms|content|message text|message content|sms text"
SENT = (
    "date sent|sent date|date|datetime|timestamp|time|received|received at|received on|created on"
)
OUTGOING = re.compile(r"(?i)out(?:bound|going|box)?(?:-[\w-]+)?|sent|draft|mt")


class SmsLog(PostReader):
    """A gateway's or a phone's table of messages, or the XML of SMS Backup & Restore."""

    priority = -1

    def recognises(self, file: Glimpse) -> bool:
        if "<smses" in file.text[:5000] and file.path.suffix.lower() == ".xml":
            return True
        # In other tables, an address is a street, and a number may count the rows.
        numbered = file.has(PHONE, BODY, SENT)
        flat = not file.is_json and not file.has(BODY, "author|user|username")
        return flat and (
            numbered or file.has(NUMBER, "body|sms", SENT) or file.has(NUMBER, BODY, "direction")
        )

    def records(self, file: Glimpse, on_warning: OnError) -> Records:
        is_xml = file.path.suffix.lower() == ".xml"
        for line, row in self._backup(file) if is_xml else table(file, BODY, on_warning):
            if isinstance(row, Unreadable):
                yield line, row
                continue
            cell = {column_key(name): as_text(value) for name, value in row.items()}
            # The desk's own replies are no posts. Android calls a sent message type 2.
            if OUTGOING.fullmatch(cell.get("direction") or cell.get("type", "")) or (
                cell.get("type") == "2" and "address" in cell
            ):
                continue
            own = {"author": taken(row, NUMBER), "text": taken(row, BODY)}
            own["id"] = taken(row, "id|message id|sid|message sid|sms id")
            if not cell.keys() >= {"date", "time"}:
                own["created_at"] = taken(row, SENT)
            yield line, row | own

    @staticmethod
    def _backup(file: Glimpse) -> Records:
        try:
            for number, (_, element) in enumerate(iterparse(file.path), 1):
                if element.tag == "sms":
                    yield (
                        number,
                        {
                            k: element.get(k)
                            for k in ("address", "date", "type", "body", "contact_name")
                        },
                    )
                elif element.tag == "mms" and element.get("msg_box") == "1":
                    said = (
                        each.get("text")
                        for each in element.iter("part")
                        if each.get("ct") == "text/plain"
                    )
                    yield (
                        number,
                        {k: element.get(k) for k in ("address", "date")}
                        | {"body": "\n".join(filter(None, said))},
                    )
                if element.tag in ("sms", "mms"):
                    element.clear()
        except (ParseError, DefusedXmlException) as error:
            raise UserError(f"{file.path} is not valid XML ({first_line(error)}).") from None
