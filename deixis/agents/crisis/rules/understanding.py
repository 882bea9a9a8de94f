"""Reading a message to the crisis assistant by rule."""

import re

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.names import category_in
from deixis.agents.crisis.referring import description, stem, stems_of
from deixis.agents.crisis.replies import spoken
from deixis.agents.crisis.rules import pasting
from deixis.agents.crisis.rules.about_many import about_many, continuation, purpose
from deixis.agents.crisis.rules.about_posts import about_posts, refers
from deixis.agents.crisis.rules.corrections import corrections
from deixis.agents.crisis.rules.phrasing import POLITE, POSTS, find, is_request, whole, without
from deixis.graphs.turn import Request, Turn

HELP = """I answer from the posts in the store, and cite each by its id. For example:
- Triage: "triage: Bridge down on Route 9", or attach a photo
- Search: "flooded roads", "damage reports since yesterday", "posts by @name", "the unsure posts"
- Count: "how many posts per category?"
- Summarise: "summarise the earthquake"
- Follow up: "the second one", "who posted that?", "what else did she post?", "more like that"
- Correct: "the second one is a rescue effort", "confirm it", "undo\""""

_HOW = r"(?:how (?:do|can) i )?"
_SMALL_TALK = {
    r"(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there)?|how are you": (
        'Hello. Ask about the posts, paste one to triage, or say "help".'
    ),
    r"help(?: me)?|\?|commands|what (?:else )?(?:can|do) (?:you|i) (?:do|ask|say|help).{0,15}"
    r"|(?:who|what) are you|are you an? \w+|how does \w+ work"
    r"|how do (?:you work|i (?:use|correct).*)": HELP,
    r"(?:many )?(?:thanks?|thx|cheers)(?: you)?(?: a lot| \w+ much)?(?:,? that'?s \w+)?": (
        "You're welcome."
    ),
    r"(?:good ?)?bye|see you|that'?s (?:all|it)": "Goodbye.",
    r"ok(?:ay)?|yes|yeah|yep|no|nope|great|good|fine|cool|nice|perfect|got it|i see|right|sure"
    r"|never ?mind|cancel|stop|forget it|that'?s (?:right|correct|fine)": "All right. What next?",
    rf"{_HOW}(?:forget|delete|erase|remove|wipe|purge)\b.{{0,60}}": (
        "I delete nothing from here. To erase an author for good, run: deixis memory forget AUTHOR"
    ),
    rf"{_HOW}(?:import|load|upload)\b(?! more).{{0,60}}": (
        "To import a file of posts, run: deixis memory add FILE"
    ),
    rf"{_HOW}(?:export|download)\b.{{0,60}}": (
        "To write a file's triage as a spreadsheet, see: deixis triage --help"
    ),
    rf"{_HOW}(?:send|dispatch|call|email|contact|reply|notify|alert)\b.{{0,30}}": (
        "I can't contact anyone or send help. I only read, search and label the posts here."
    ),
}
_UNDO = r"(?:undo|revert|take (?:that|it) back|change it back)(?: \w+){0,3}"
_CATEGORIES = (
    r"(?:what|which|list)(?: are)?(?: the)? (?:categories|labels|classes)"
    r"(?: (?:are there|do you \w+|exist|can i use))?"
)
_NEXT_REQUEST = (
    r"(?i)(?:[?;.] +|,? and (?:then |also )?|, then )"
    r"(?=(?:show|list|count|summari[sz]e|find|search|how many|what|who|when|which|tell me)\b)"
)


def unmistakable(turn: Turn, desk: Desk) -> list[Request]:
    """A pasted post's triage, or the category that was just asked for. No model sees these."""
    message = _plain(turn.message)
    if post := pasting.introduced(turn.message):
        return [Request(tool="triage", arguments=post)]
    rest = pasting.after_triage(turn.message)
    if rest is None and not pasting.reads_like_a_post(message):
        return _category_given(turn, desk)
    if corrections(message, desk) and (rest is None or " as " in rest):
        return []
    return [_triage(turn.message) if rest is None else _triage_of(rest, desk)]


def understand(turn: Turn, desk: Desk) -> list[Request]:
    """What a message asks for. Nothing, if it may only be an answer to an open question."""
    message = _plain(turn.message)
    if found := unmistakable(turn, desk) or corrections(message, desk):
        return found
    clauses = re.split(_NEXT_REQUEST, message) if is_request(message) else [message]
    return [request for clause in clauses for request in _clause(clause, turn, desk)]


def _plain(message: str) -> str:
    return message.replace("\u2019", "'")


def _triage(text: str) -> Request:
    return Request(tool="triage", arguments={"text": text})


def _triage_of(words: str, desk: Desk) -> Request:
    """What "triage" followed by some words asks for."""
    bare = words.strip(".?! ")
    if whole(rf"(?:all|every\w*|the)(?: (?:the|of|them|new|stored|{POSTS}))*(?<!post)", bare):
        return Request(tool="count", arguments={"by": "category"})
    if refers(bare, desk) or (not bare and desk.memory.get("attached")):
        return Request(tool="show", arguments={"aspect": "label"}, phrases=[bare or "it"])
    if whole(r"\S+\.(?:jpe?g|png|webp|heic|gif)", bare):
        return Request(says="I found no such photo. Attach it, or give its full path.")
    return _triage(words)


def _category_given(turn: Turn, desk: Desk) -> list[Request]:
    """The answer to "Which category is right?", or a change of mind after a correction."""
    last = turn.previous
    if not (last and last.tool == "correct" and last.referents):
        return []
    words = without(rf"^{POLITE}(?:no,? )?(?:i meant? )?", turn.message)
    waiting = not category_in(last.arguments.get("category", ""), desk.categories)
    due = (waiting and not last.arguments.get("confirms")) or find(r"^no\b|\bi mean", turn.message)
    if due and (category := category_in(words, desk.categories)):
        return [Request(tool="correct", arguments={"category": category}, referents=last.referents)]
    return []


def _clause(clause: str, turn: Turn, desk: Desk) -> list[Request]:
    clause = clause.strip(" .!?,") or "?"
    opening = rf"^{POLITE}(?:no,? (?=the|i )|tell me (?=wh))?"
    text = without(rf"{opening}|,? (?:please|thanks|for me)$", clause) or clause
    for heard, reply in _SMALL_TALK.items():
        if whole(heard, text) or whole(heard, clause):
            return [Request(says=reply)]
    if whole(_UNDO, text):
        return [Request(tool="undo")]
    if whole(_CATEGORIES, text):
        return [Request(says=f"The categories: {'; '.join(map(spoken, desk.categories))}.")]
    follows = bool(find(r"^(?:and|what about|how about|only|just|same|now)\b", clause))
    if request := continuation(text, desk) or about_posts(text, desk):
        if request.arguments.get("aspect") != "all":
            return [request]
        return [] if turn.options else [_repeated(request, follows, turn)]
    # A headline may hold "new" or "situation" anywhere, but a request names its purpose early.
    early = text if len(text.split()) < 8 else " ".join(text.split()[:3])
    if not (follows or purpose(early).tool or is_request(clause)):
        captions = desk.memory.get("attached") and not turn.message.endswith("?")
        if turn.options and _describes_an_option(text, turn, desk):
            return []
        if captions or pasting.is_statement(turn.message):
            return [_triage(turn.message)]
    return about_many(text, follows, desk)


def _describes_an_option(text: str, turn: Turn, desk: Desk) -> bool:
    """Whether some words answer the open question, and are no new search or post."""
    stems = set(map(stem, description(text)))
    if len(text.split()) > 8:
        return False
    if find(r"^(?:the|that|this|by|from)\b|^@|\bone\b", text) or len(stems) < 2:
        return True
    return any(2 * len(stems & stems_of(post)) > len(stems) for post in desk.get(turn.options))


def _repeated(pointing: Request, follows: bool, turn: Turn) -> Request:
    """The last request again, for "and the third?" or "no, the third one"."""
    last, rejects = turn.previous, find(r"^no\b|\bi meant?\b", turn.message)
    if last and last.tool in ("show", "history", "similar") and (follows or rejects):
        return Request(tool=last.tool, arguments=last.arguments, phrases=pointing.phrases)
    if last and last.tool == "correct" and last.arguments and rejects:
        changes = {"phrases": pointing.phrases, "referents": [], "corrects": last.referents}
        return last.model_copy(update=changes)
    return pointing
