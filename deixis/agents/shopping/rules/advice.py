"""Requests to search, count, compare and recommend."""

import re

from deixis.agents.shopping.rules.clause import Clause, call
from deixis.graphs.turn import Request
from deixis.language import lexicon
from deixis.language.english import plural
from deixis.language.tokens import plain_words
from deixis.language.vocabulary import colour_words

_COMPARATIVE = re.compile(
    r"\b(?:(?:an?|the) )?(cheaper|pricier|dearer|(?:more|less) expensive|more affordable"
    r"|(?:better|higher|lower|worse)[- ](?:rated|ratings?|reviews|priced?)|rated (?:higher|better)"
    r"|costs? (?:more|less)|better|worse|bigger|larger|smaller)\b(?! than [$€£]?\d)",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"\b(?:(?P<with>(?:go(?:es)?|pairs?|wear|works?|looks? good)(?: well| best| nicely)? with"
    r"|match(?:es|ing)?)|similar(?: to)?|alternatives?(?: to| for)?"
    r"|(?<!\bi )(?<!would )(?<!'d )(?<!you )(?<!look )(?<!really )(?<!n't )(?<!also )(?<!people )"
    r"(?<!^)(?<!do )like(?= (?:the|this|that|it|those|these|them)\b))\b",
    re.IGNORECASE,
)
_SEEKS = (
    r"(any|some)thing|any|(have|got|there|me|want|need|for|recommend|suggest) an?|ones|options"
    r"|^cheaper|^what('s| is| else is) \w+ than"
)
_RECOMMEND = (
    r"recommend\w*|suggest\w*|should i (get|buy|choose|pick|take|wear)|what's (good|popular)"
    r"|would you (pick|choose|get|buy)|your favou?rite|advice|gift|present"
)
_OVERVIEW = (
    r"what( else)? (do|can) you (see|have|sell|offer|stock|carry)|what have you got"
    r"|what('s| is| are)( there)? (in|on) (the|this|your) "
    r"(picture|photo|image|scene|room|shop|store|catalog(ue)?|display)"
    r"|what('s| is) (here|there|for sale|on display|available)$|what can i (buy|get)"
    r"|(show|list)( me)? (everything|all|(the|your) catalog(ue)?)$"
    r"|what (items|objects|things|products)"
)
_SEARCH = (
    r"(is|are) there|there (is|are)|you (have|got|sell|see|carry|stock|offer)|show|list|find"
    r"|search|browse|look(ing)? for|to see|i see|filter"
)
_WISH = r"i (need|want)|i 'm after|i ('d|would) like|buy|order|purchase"
_ORDER = re.compile(
    r"(?i)\b(?:(?:sort(?:ed)?|order(?:ed)?|rank(?:ed)?) )?by (price|rating)\b|\b(cheapest) first"
)


def suggestion(clause: Clause) -> list[Request]:
    """Something like, or to go with, or cheaper than a given item."""
    text, link, better = clause.text, _LINK.search(clause.text), _COMPARATIVE.search(clause.text)
    sense = _sense(better) if better and clause.holds(_SEEKS) else ""
    if better and sense in ("cheap", "expensive", "best"):
        rest = clause.without(better, " any " if better[0].lower().startswith("a ") else " ")
        wanted, _, given = rest.text.partition(" than ")
        if given or clause.last or link:
            return _suggest(clause, wanted, given, better=sense)
    if clause.holds("too (expensive|pricey|dear|much)") and (clause.last or clause.sure):
        return _suggest(clause, "", re.split(r"(?i)\btoo\b", text)[0], better="cheap")
    if link and not any(link[0].lower() in name.split() for name in clause.vocabulary.names):
        relation = "goes_with" if link["with"] else "like"
        return _suggest(clause, text[: link.start()], text[link.end() :], relation=relation)
    return _variant(clause)


def _suggest(clause: Clause, before: str, after: str, **arguments: str) -> list[Request]:
    """`before` and `after` lie either side of "like". They hold what is sought and given."""
    varied = re.search(r"(?i)\b(?:but )?(in \w+|(?:under|below|less than) \S+)\W*$", after)
    if varied and not (colour_words(varied[1]) or re.search(r"\d", varied[1])):
        varied = None
    after = after[: varied.start()] if varied else after
    phrases = [each for text in (after, before) for each in clause.reworded(text).sure]
    given = [each.text for each in phrases if each.determiner in lexicon.DEFINITE]
    sought = [each for each in phrases if each.text not in given and each.describes]
    wanted = ""
    if sought:
        opener = r"(?i)^((an?|any|some|what|which|another|other|something|anything)\b ?)*"
        wanted = re.sub(opener, "any " if sought[0].noun else "anything ", sought[0].text, count=1)
    if varied:
        wanted = f"{wanted or 'anything'} {varied[1]}"
    about = given[:1] or ["them" if clause.last else "it"]
    return [call("suggest", about, wanted=wanted, **arguments)]


def _variant(clause: Clause) -> list[Request]:
    """Do you have it in blue? Does it come in other colours?"""
    tail = r"(?i)\bin (?:(?:an?|any|some) )?((?:\w+ )?\w+)(?: too| as well| instead)?\W*$"
    found = re.search(tail, clause.text)
    if not (found and clause.holds("comes?|available|have|got|get")):
        return []
    recoloured = bool(re.fullmatch("(?i)(other|another|different) colou?rs?", found[1]))
    given = [each for each in clause.without(found).sure if not each.indefinite]
    if not (given and (recoloured or colour_words(found[1]))):
        return []
    if not (recoloured or given[0].pronoun or given[0].colours or clause.holds("comes?")):
        return []  # "Do you have the jacket in blue?" is a search.
    return [call("suggest", [given[0].text], wanted="" if recoloured else f"anything {found[1]}")]


def _sense(comparative: re.Match[str]) -> str:
    words = " ".join(plain_words(comparative[1]))
    if words in lexicon.RANKINGS:
        return lexicon.RANKINGS[words]
    lower = bool(re.search("less|lower|worse", words))
    if re.search("cost|price", words):
        return "cheap" if lower else "expensive"
    return "worst" if lower else "best"


def comparison(clause: Clause) -> list[Request]:
    found = _COMPARATIVE.search(clause.text)
    # In "how much is the cheaper one?" the word only picks an item.
    picks = found and found[0].lower().startswith("the ") and not clause.holds("which|has|have")
    which = found if not picks and (clause.asks or clause.holds("than|or")) else None
    if not (which or clause.says(r"compare[sd]?|comparison|differences?|differ|versus|vs|same")):
        return []
    sense = _sense(which) if which else ""
    clause = clause.without(which, " , ") if which else clause
    named = [each for each in clause.sure if each.determiner not in ("which", "what")]
    phrases = [each.text for each in named]
    if not named:
        sorts = [f"the {plural(each.noun)}" for each in clause.sure if each.noun]
        phrases = sorts[:1] or ["them" if clause.last[1:] else "both"]
    elif len(named) == 1 and named[0].wanted == 1:
        # The other side of "is the hat cheaper?" is whatever came before.
        phrases = ["the other one", "it"] if named[0].pronoun else ["them", *phrases]
    return [call("compare", phrases, which=sense, attributes=[] if sense else clause.facets)]


def recommendation(clause: Clause) -> list[Request]:
    if not clause.holds(_RECOMMEND) or (clause.holds("gift|present") and clause.facets):
        return []
    if clause.last[1:] and clause.holds("^which") and not any(each.noun for each in clause.sure):
        return [call("recommend", ["them"])]
    if len(clause.sure) == 1 and clause.sure[0].wanted == 1 and not clause.sure[0].indefinite:
        return clause.about("look_up")  # "Should I buy the hat?"
    return sift("recommend", clause)


def count(clause: Clause) -> list[Request]:
    if not clause.holds("how many|^count|number of"):
        return []
    if "stock" in clause.shop.view.attributes and clause.holds("left$|in stock|do you have of"):
        text = re.sub(r"(?i)how many( of)?( the)?", "the", clause.text)
        return clause.reworded(re.sub(r"(?i)\bleft\W*$", "", text)).about(
            "look_up", attributes=["stock"]
        )
    of_one_item = clause.says("(does|has) §") or (
        clause.phrases and clause.phrases[0].relations and not clause.is_familiar(clause.phrases[0])
    )
    return [] if clause.facets or of_one_item else sift("count", clause)


def overview(clause: Clause) -> list[Request]:
    if any(each.describes for each in clause.sure) or clause.size:
        return []
    ranges = clause.says("you (have|carry|sell|got)|are there|range|your") or not clause.last
    if clause.facets and ranges and not clause.sure:
        several = clause.holds("brands|colou?rs|sizes|prices|materials|ratings|range")
        return [call("overview", attribute=clause.facets[0])] if several else []
    this = clause.holds(r"^what('s| is) (this|that)$") and not clause.last
    return [call("overview")] if clause.holds(_OVERVIEW) or this else []


def filtering(clause: Clause) -> list[Request]:
    """A search by size, stock or a column of the catalogue, or one in some order."""
    if order := _ORDER.search(clause.text):
        rest = clause.without(order)
        return sift("find", rest, order="rating" if order[1] == "rating" else "price")
    if not all(each.indefinite for each in clause.phrases) or clause.holds("how much"):
        return []
    if not clause.phrases and not clause.holds("^what do you have|^what comes"):
        return []
    usual = set(lexicon.FACETS.values()) - {"stock"}
    qualities = [name for name in clause.facets if name not in usual]
    if clause.holds("^what('s| is| are) the"):
        return []
    return sift("find", clause, qualities) if qualities or clause.size else []


def search(clause: Clause) -> list[Request]:
    if not clause.phrases or clause.holds("how many"):
        return []
    first, answering = clause.phrases[0], bool(clause.turn.options)
    if first.determiner in ("what", "which"):
        # "Which jacket is red?" is a search, and "what animal is this?" is not.
        pointed = any(each.determiner in lexicon.DEFINITE for each in clause.phrases[1:])
        open_ended = clause.is_familiar(first) and not (pointed or clause.says(r"§ \w+ \w+ing"))
    elif first.indefinite:
        continues = clause.holds("^(what|how) about") or clause.original.lower().startswith("and ")
        wishes = clause.says(_WISH)
        open_ended = wishes or not (first.guessed or continues or clause.says("^(is|are|do|can) §"))
        open_ended &= not answering or first.plural
    else:
        open_ended = bool(first.ranking) and clause.says(
            r"^(what|which|whats)( 's| is| are)?( your)? §$"
        )
    return sift("find", clause) if open_ended or clause.says(_SEARCH) else []


def sift(
    tool: str, clause: Clause, qualities: list[str] | None = None, order: str = ""
) -> list[Request]:
    """A request to find, count or recommend among what the phrases describe."""
    phrases = [each for each in clause.phrases if each.describes or each.pronoun or each.other]
    phrases = [each for each in phrases if not (each.guessed and tool == "recommend")]
    # "A coat for the winter" is a search for coats.
    phrases = [each for each in phrases if clause.is_familiar(each)] or phrases[:1]
    words = [*(qualities or []), *(word for each in phrases for word in each.words)]
    if clause.says("§ (is|are) [a-z]+$"):  # "Which jackets are waterproof?"
        last = clause.sentence.frame.split()[-1]
        words += [last] * (last not in {*lexicon.FUNCTION_WORDS, *clause.vocabulary.facets})
    texts = [each.text for each in phrases] or ["everything"]
    groups = [texts] if tool == "recommend" else [[text] for text in texts]
    qualities = list(dict.fromkeys(words))
    return [call(tool, each, size=clause.size, qualities=qualities, order=order) for each in groups]
