"""Reading a correction. It changes the store, so the whole message must be one."""

import re

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.names import category_in
from deixis.agents.crisis.rules.about_posts import points_at_posts
from deixis.agents.crisis.rules.phrasing import POLITE, find, is_request, whole, without
from deixis.graphs.turn import Request

_OPENING = (
    rf"{POLITE}(?:(?:no|nope|wrong|i think|i'd say|correction|(?:that|this|it)(?:'s| is) "
    rf"(?:wrong|incorrect|not right)|you(?:'re| are) wrong)\b\W+)*+{POLITE}"
)
_THE_LABEL = r"(?:the |its )?(?:right |correct )?(?:label|category)(?: (?:of|for|on))?"
_VERB = (
    r"(?:re-?)?(?:mark|label|classify|categori[sz]e|tag|change|correct|set|move|put|file|fix|flag"
    rf"|update|switch|make)(?: {_THE_LABEL})?"
)
_IS = (
    r"(?:'s| is| are| was|(?P<firm> (?:should|must|ought to)(?: really| actually)?"
    r"(?: be| have been| go)| belongs?))(?: (?:actually|really|rather|just|clearly|definitely))?"
)
_WRONG = r"wrong|incorrect|not right|mis(?:labell?ed|classified)|(?:labell?ed|classified) wrong\w*"


def corrections(message: str, desk: Desk) -> list[Request]:
    """The corrections that a message consists of, or none if it holds anything else."""
    if message.endswith("?") and not find(rf"^{POLITE}{_VERB} ", message):
        return []
    message = message.rstrip(".!? ")
    for gap in (r"(?!)", rf"[;.] +|,? and (?:then )?(?={_VERB} )", r",? and |, "):
        found = [_correction(clause, desk) for clause in re.split(f"(?i){gap}", message)]
        if all(found):
            return [request for request in found if request]
    return []


def _correct(phrase: str, **arguments: object) -> Request:
    if find(r"^(?:all|every|each)(?: the)? ?(?:thing|posts?|tweets?|reports?)\b", phrase):
        return Request(says='I correct only the posts that you point out, such as "1 and 3".')
    return Request(tool="correct", arguments=arguments, phrases=[phrase or "it"])


def _correction(clause: str, desk: Desk) -> Request | None:
    text = without(rf"^{_OPENING}|,? (?:please|instead|thanks)$", clause)
    if found := whole(rf"(?:confirm|approve|accept)(?: {_THE_LABEL})?(.*)", text):
        phrase = found[1].strip() or "it"
        return _correct(phrase, confirms=True) if points_at_posts(phrase, desk) else None
    if found := whole(rf"{_VERB}( .+)?", text):
        return _commanded(found[1] or "", desk)
    if whole(r"wrong(?: label| category)?", text):
        return _correct("it")
    text = without(rf"^(?:{_THE_LABEL}|that label)", text)
    text = without(r"^(?=should be )", without(r"^its ", text, "it is "), "it ")
    text = re.sub(r"(?i)\b(is|are)n'?t\b", r"\1 not", text)
    found = whole(rf"(?P<phrase>.*?){_IS} (?P<label>.+)", text)
    return _stated(found, desk) if found else None


def _stated(found: re.Match[str], desk: Desk) -> Request | None:
    """Read "X is Y". "The bridge is damaged" is a report, so X must plainly be a reference."""
    phrase, label = found["phrase"].strip() or "it", found["label"]
    # "Which one is spam" and "the posts that are spam" ask for posts, and state nothing.
    if is_request(phrase) or find(r"\b(?:which|who|if|whether)\b|\w that$", phrase):
        return None
    plain = points_at_posts(phrase, desk)
    firm = bool(found["firm"] and find(r"^(?:the|that|this) [\w' ]+$", phrase))
    category = _category(label, desk, loosely=plain or firm)
    if category and (plain or firm or whole(r"that(?: \w+){1,4}", phrase)):
        return _correct(phrase, category=category)
    denied = find(r"^not ", label) and _category(label[4:], desk)
    if plain and (denied or whole(rf"{_WRONG}|informative", label)):
        return _correct(phrase)
    return None


def _commanded(rest: str, desk: Desk) -> Request | None:
    """Read what follows "mark". The label is after the last "as" or "to" that leaves one."""
    links = list(re.finditer(r"(?i) (?:as|to|into|under|in|->|=) |: ", rest))
    for link in [*reversed(links), *re.finditer(r"(?<=\S) ", rest)][:30]:
        phrase = without(r"'s (?:label|category)$", rest[: link.start()]).strip()
        if (old := whole(r"(.*?) ?from (.+)", phrase)) and _category(old[2], desk):
            phrase = old[1]
        definite = link in links and whole(r"(?:the|that|this|those|all|every|each)[\w' ]*", phrase)
        category = _category(rest[link.end() :], desk)
        if category and (not phrase or definite or points_at_posts(phrase, desk)):
            return _correct(phrase, category=category)
    if not links:
        return _correct(rest.strip()) if points_at_posts(rest.strip(), desk) else None
    phrase, label = rest[: links[-1].start()].strip() or "it", rest[links[-1].end() :]
    if not points_at_posts(phrase, desk) or len(label.split()) > 4:
        return None
    if whole(r"correct|right|checked|reviewed|ok", label):
        return _correct(phrase, confirms=True)
    # The tool answers that there is no such category, and lists those that there are.
    return _correct(phrase) if whole("informative", label) else _correct(phrase, category=label)


def _category(words: str, desk: Desk, loosely: bool = True) -> str | None:
    """The category in "about damage", "a rescue post, not damage" or "not damage but rescue"."""
    turn = r"(?:,? but|[,.;-] ?(?:it|that)(?:'?s| is| should be))"
    if turned := whole(rf"(?:not|wrong)[\w ]*?{turn} (.+)", words):
        words = turned[1]
    else:
        words = without(r"(?<=\w),? (?:and not|not|instead of|rather than) [\w ]+$", words)
    words = without(
        r"^(?:(?:labell?ed|marked|classified|filed|as|in|under|about|an?|the|category|more) )+"
        r"| (?:post|report|tweet|category|label|request|appeal|one)s?$",
        words,
    )
    return category_in(words, desk.categories, loosely)
