"""Reading a request about particular posts: "who posted it?", "what else did she post?"."""

import re

from deixis.agents.crisis.desk import Desk
from deixis.agents.crisis.referring import (
    PEOPLE,
    PICTURE_NOUNS,
    POST_NOUNS,
    description,
    places,
    possible_ids,
)
from deixis.agents.crisis.rules.phrasing import (
    PICTURES,
    POSTS,
    THOSE,
    WROTE,
    find,
    readings,
    whole,
    without,
)
from deixis.graphs.turn import Request
from deixis.language.tokens import plain_words

_PRONOUN = (
    r"(?:(?:all|both|each)(?: of)? )?"
    rf"(?:it|this|that|they|them|those|these|both)(?: one| two| three| {POSTS})?(?: all| both)?"
)
_X = r"(?P<phrase>.+?)"
_SHOW = r"(?:(?:show|list|get|see|give|find|tell|search|for|me|all|any|is|are|there) )*"
_HISTORY = [
    rf"(?:what|anything|which)(?: else| other {POSTS}| more)? (?:did|has|have|does|do|had) {_X}"
    rf"(?: else| also| previously)? (?:been )?{WROTE}(?: (?:about|bef|earl|prev|aft|lat|sin).*)?",
    rf"(?:did|has|have) {_X}(?: ever)? {WROTE}(?: (?:any|more|other|again|before|earl).*)?",
    rf"(?:\w+ ){{0,4}}?(?:more|other|else|earlier|previous|older|later|{POSTS}|anything|everything)"
    rf" (?:from|by) {_X}",
    rf"{_SHOW}(?:what(?:'s| is| are| about) )?{_X}(?:'s?)? (?:history|timeline"
    rf"|(?:other|earlier|previous|older|later|past|post(?:ing)?) (?:{POSTS}|history))",
    rf"{_SHOW}(?P<phrase>her|his|their) {POSTS}",
    rf"{_SHOW}(?:the )?history(?: (?:of|for) {_X})?",
    rf"{_SHOW}(?:what|everything|anything)(?: else)? {_X} (?:has |have )?{WROTE}(?: \w+)?",
    rf"how many (?:other )?(?:{POSTS}|times) (?:did|has|does|have|do) {_X} (?:{WROTE}|have|made?)",
]
_SIMILAR = [
    rf"(?:\w+ ){{0,5}}?(?:like|similar to|related to|resembl\w+|match\w*|same as) {_X}",
    rf"{_SHOW}(?:anything |something )?(?:similar|related)(?: {POSTS}| {PICTURES})?",
    rf"(?:\w+ ){{0,4}}?(?:retweets|duplicates|copies|repeats)(?: of {_X})?",
    rf"(?:(?:did|has|is) (?:any|some)(?:one|body)|who) else (?:{WROTE}|retweet\w*|confirm\w*) {_X}",
    rf"(?:was|has|is) {_X} (?:been )?(?:retweeted|repeated|a duplicate|confirmed|corroborated)",
    rf"(?:search|find)(?: {POSTS})? (?:by|with|using|for) (?P<phrase>(?:this|that|my) {PICTURES})",
]
_SAVE = [rf"(?:save|keep|store|add) {_X}(?: (?:to|in) the \w+)?", "save"]
_ASPECTS = {
    "author": [
        rf"who(?:'s| is| was)? (?:{WROTE}|took|made|the author(?: of)?|behind)(?: {_X})?",
        rf"who(?:'s| is| was) {_X} (?:from|by)",
        rf"(?:by |from )?whom?|whose (?:post )?is {_X}",
    ],
    "time": [
        rf"(?:when|what (?:time|day|date)|how (?:old|recent))(?: (?:was|is|did|were) {_X}"
        rf"(?: {WROTE}| happen| taken| from)?(?: (?:it|that|this))?)?"
    ],
    "event": [
        rf"(?:where|wh(?:ich|at) (?:event|disaster))(?: (?:was|is|did|does) {_X}"
        r"(?: (?:from|about|posted|happen\w*|belong to|taken|in))?)?"
    ],
    "reason": [
        rf"why(?: (?:is|was|are|did you (?:label|mark|classify|put)|are you unsure about) {_X})?",
        rf"how (?:sure|confident|certain) are you(?: (?:about|of|on) {_X})?|are you sure",
        rf"(?:what(?:'s| is| are) the )?(?:confidence|probabilit\w+)(?: (?:of|for) {_X})?",
    ],
    "label": [
        r"wh(?:at|ich)(?:'s| is)?(?: the| its)? (?:category|label|class|(?:kind|type) of \w+)"
        rf"(?: (?:is|was|are|of|for|does|did|would) {_X}(?: (?:in|under|have|get|belong to))?)?",
        rf"(?:is|was|are) {_X} (?:informative|useful|relevant|important|urgent|humanitarian|spam)",
        rf"(?:is|was|are) {_X} (?:about |an? )?(?:damage|rescue|infrastructure|donation|affect).*",
        rf"how (?:is|was|would you|did you) (?:label |classify )?{_X}(?: labell?ed| classified)?",
        rf"(?:label|check) {_X}",
    ],
    "all": [
        rf"what (?:does|did|do) {_X} (?:say|show|mean)",
        rf"{_SHOW}(?:the )?(?:more|(?:more )?(?:details?|info\w*)|full text)"
        rf" (?:about|on|of|for) {_X}",
        r"tell me more|(?:more )?details",
        r"(?:(?:show|open|read|view|see|display|expand|describe|explain|summari[sz]e|tell me about"
        r"|(?:go )?back to|compare|look at|pull up|give|get|(?:what|how) about|i meant?"
        rf"|what(?:'s| is| was)(?: in| happening in)?)(?: me)? )?{_X}(?: again| in full| about)?",
    ],
}


def points_at_posts(phrase: str, desk: Desk) -> bool:
    """Whether words are plainly a reference: "it", "the second one", an id, "the bridge post"."""
    words = plain_words(phrase)
    if not words or len(words) > 40:
        return False
    rest = without(
        r"\[[^\[\]]+\]|\b(?:post|tweet|id) #?\S*\d\S*|\b\d{6,}\b|\bdemo-\d+", phrase, " "
    )
    for post in desk.get(possible_ids(phrase)):
        rest = without(rf"(?<![\w-]){re.escape(post.id)}(?![\w-])", rest, " ")
    if places(phrase) or (rest != phrase and not description(rest)):
        return True
    named = not (POST_NOUNS | PICTURE_NOUNS | {"one"}).isdisjoint(words)
    definite = whole(r"(?:the|that|this|my|@?\w+'s)(?: [@#]?[\w'-]+){1,12}", phrase)
    return bool((named and definite) or whole(_PRONOUN, phrase))


def refers(phrase: str, desk: Desk) -> bool:
    """Like `points_at_posts`, and also for "that flooded road"."""
    pointing = whole(r"(?:that|this) (?!is\b|was\b|has\b|morning|week)\w+(?: \w+){0,3}", phrase)
    return bool(pointing) or points_at_posts(phrase, desk)


def about_posts(text: str, desk: Desk) -> Request | None:
    """The request in a message, if it is about particular posts or the author of one."""
    for found in readings(_HISTORY, text):
        if phrase := _author_phrase(found, desk):
            later = find(r"\b(?:after|later|since|next)", text)
            earlier = find(r"\b(?:before|earlier|previous|prior|older)", text)
            period = "later" if later else "earlier" if earlier else "any"
            return Request(tool="history", arguments={"period": period}, phrases=[phrase])
    for tool, patterns in (("similar", _SIMILAR), ("save", _SAVE)):
        for found in readings(patterns, text):
            if refers(_phrase(found), desk):
                return Request(tool=tool, phrases=[_phrase(found)])
    for aspect, patterns in _ASPECTS.items():
        for found in readings(patterns, text):
            if phrase := _post_phrase(found, aspect, desk):
                return Request(tool="show", arguments={"aspect": aspect}, phrases=[phrase])
    return None


def _phrase(found: re.Match[str]) -> str:
    return found.groupdict().get("phrase") or "it"


def _author_phrase(found: re.Match[str], desk: Desk) -> str | None:
    """The post whose author is meant. An author who is named is a condition of a search."""
    said = _phrase(found)
    phrase = without(r"^the (?:same )?(?:author|person|user|one) (?:of|behind|who \w+) ", said)
    pronoun = (PEOPLE | {"they", "them", "their"}).intersection(plain_words(phrase))
    if phrase != said or (pronoun and not description(phrase)):
        return phrase
    cued = find(r"\b(?:else|history|author|other)\b", found.string)
    return phrase if cued and refers(phrase, desk) else None


def _post_phrase(found: re.Match[str], aspect: str, desk: Desk) -> str | None:
    """The reference in what a pattern caught, or None if the message is about something else."""
    phrase, text = _phrase(found), found.string
    if aspect == "reason":  # "Why is the second one damage?"
        words = phrase.split()[:12]
        starts = (" ".join(words[:end]) for end in range(1, len(words) + 1))
        return next((start for start in starts if points_at_posts(start, desk)), None)
    if whole("s?he", phrase):
        return "it"
    if find(r"\b(?:category|event|disaster|situation|most)$", phrase):
        return None
    if aspect == "all":
        latest = find(
            r"(?:latest|newest|recent|oldest|earliest|'s first|'s last)\b(?!.*one)", phrase
        )
        latest = latest or find(rf"(?:first|last) {POSTS} (?:by|from|about|in) ", phrase)
        no_list = places(phrase) and not desk.numbers and find(rf"[a-z] (?:\d+ )?{POSTS}$", phrase)
        many = find(THOSE, phrase) and (description(phrase) or find("^summ", text))
        if latest or no_list or many:
            return None
    of_one = aspect in ("author", "time", "label") or find(r"\b(?:more|details?) ", text)
    definite = find(r"^(?:about )?the ", phrase) and not find(rf"{POSTS}(?<=s)\b", phrase)
    return phrase if refers(phrase, desk) or (of_one and definite) else None
