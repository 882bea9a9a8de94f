"""Reading a shopper's message by rule, for models that cannot call tools."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from deixis.graphs.turn import Request, Turn
from deixis.tools.clarifying import rejects
from deixis.tools.referring import lexicon
from deixis.tools.referring.phrases import SLOT, Phrase, Sentence, parse
from deixis.tools.referring.wording import Vocabulary, colour_words, term
from deixis.tools.shop.shop import Shop
from deixis.tools.words import number_of, plain_words, plural

HELP = {
    True: "Ask for a price, size, brand or rating, or ask me to compare, recommend or add to your cart.",
    False: "Ask me what is there, where it is or what it looks like.",
}
"""By whether there is a catalogue."""

_OPENERS = (
    r"add|put|remove|delete|drop|take|show|tell|give|what|how|where|is (?:it|there)|are (?:they|there)"
    r"|do(?:es)? (?:you|it|they)|can you|could you|compare|empty|clear|recommend|check ?out|make it"
    r"|i'll|i want|i'd like|buy"
)
_BREAK = re.compile(
    rf"(?<=[a-z]{{3}}[.!])\s+|(?<=it[.!])\s+|(?<=[?;])\s+|(?:,| and| then| also| but)+ (?:please )?(?=(?:{_OPENERS})\b)",
    re.IGNORECASE,
)
_CART = re.compile(
    r"\b(?:(?:my|our|shopping) )+(?:cart|basket|bag|trolley|order)\b|\b(?:cart|trolley)\b"
    r"|(?:(?<=to the )|(?<=from the )|(?<=in the )|(?<=of the )|(?<=empty the )|(?<=clear the )"
    r"|(?<=to )|(?<=from )|(?<=show )|(?<=view )|(?<=empty )|(?<=clear )|^)basket\b"
    r"|(?<!next to )(?<=\bto )bag\b",
    re.IGNORECASE,
)
_SIZE_NAMES = r"(?:extra[- ])?(?:small|large)|medium|\d?x{0,3}[sl]|m"
_SIZE = re.compile(
    rf"\b(?:(?:in|to) )?(?:an? )?(?:size (?:to )?({_SIZE_NAMES}|\d+(?:\.5)?)\b"
    rf"|(?:(?<=in )|(?<=in a )|(?<=in an )|(?<=to a )|(?<=it a )|(?<=have a )|(?<=have an ))({_SIZE_NAMES}|\d\d?(?:\.5)?)"
    rf"(?= ?$| ?[,.?!]| (?:to|please|and|or|instead|too|for|under)\b)"
    rf"|(x{{1,3}}[sl]|medium)\b)",
    re.IGNORECASE,
)
_COMPARATIVE = re.compile(
    r"\b(?:(?:an?|the) )?(cheaper|pricier|dearer|(?:more|less) expensive|more affordable"
    r"|(?:better|higher|lower|worse)[- ](?:rated|ratings?|reviews|priced?)|rated (?:higher|better)"
    r"|costs? (?:more|less)|better|worse|bigger|larger|smaller)\b",
    re.IGNORECASE,
)
_SENSES = {"cost more": "expensive", "costs more": "expensive", "higher price": "expensive"}
_SENSES |= {"cost less": "cheap", "costs less": "cheap", "lower price": "cheap"}
_POLICY = re.compile(
    r"\b(shipping|you ship|ship (?:to|it|them)|deliver\w*|returns?|refunds?|exchange|warranty|guarantee"
    r"|discounts?|coupons?|vouchers?|promo\w*|on sale|opening (?:hours|times)|you (?:open|close)"
    r"|credit cards?|paypal|gift ?wrap\w*|(?:fitting|changing) rooms?|try (?:it|them|this) on)\b",
    re.IGNORECASE,
)
_QUESTION = r"^(what|whats|which|who|whose|where|why|when|how|is|are|was|were|does|did|has|should|would §|will)\b"
_POLITE = re.compile(
    r"^(?:\W*(?:ok(?:ay)?|great|good|cool|nice|perfect|fine|alright|so|well|oh|hi|hello|hey|now|and|also"
    r"|then|but|please|thanks|thank you|actually|hmm+|um+|excuse me|yes|yeah)\b(?=\W+\w)(?! (?:one|jacket)))*\W*"
    r"(?:(?:can|could|would|will) you (?:please )?(?:tell me |let me know )?|do you know "
    r"|i (?:want|need|would like) to know |i'd like to know |i wonder |i was wondering )?(?:if |whether )?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Clause:
    """One request's worth of a message."""

    original: str
    text: str
    """Without its courtesies and its size, and with one word for the cart."""
    size: str
    vocabulary: Vocabulary

    @cached_property
    def sentence(self) -> Sentence:
        return parse(self.text, self.vocabulary)

    @cached_property
    def phrases(self) -> list[Phrase]:
        """Those that the speaker doesn't rule out with "not"."""
        leads = self.sentence.frame.split(SLOT)
        pairs = zip(self.sentence.phrases, leads, strict=False)
        return [each for each, lead in pairs if not lead.endswith(("not ", "instead of "))]

    @property
    def sure(self) -> list[Phrase]:
        return [each for each in self.phrases if not each.guessed]

    def says(self, pattern: str) -> bool:
        """Whether the words outside the phrases hold a pattern."""
        return bool(re.search(rf"(?<![\w'])(?:{pattern})(?![\w'])", self.sentence.frame))

    def holds(self, pattern: str) -> bool:
        """Whether any of the words hold a pattern."""
        return bool(re.search(rf"\b(?:{pattern})\b", " ".join(plain_words(self.text))))

    @property
    def asks(self) -> bool:
        opening = " ".join(plain_words(self.text.replace("'s", " is")))
        return bool(
            re.match(_QUESTION, opening) or re.match(r"do (?!you|not)|can (?!i\b)", opening)
        )

    def without(self, found: re.Match[str], filler: str = " ") -> "Clause":
        return replace(self, text=self.text[: found.start()] + filler + self.text[found.end() :])


class Reader:
    """Each `_method` in `requests` recognises one sort of request, or returns nothing."""

    def __init__(self, shop: Shop, turn: Turn) -> None:
        self.shop, self.turn, self.vocabulary = shop, turn, shop.stock.vocabulary
        self.last = next((each.mentioned for each in reversed(turn.history) if each.mentioned), ())

    def requests(self) -> list[Request]:
        readers = (
            *(self._small_talk, self._policy, self._whole_cart, self._removal, self._change),
            *(self._addition, self._cart, self._suggestion, self._comparison, self._recommendation),
            *(self._count, self._look_up, self._place, self._overview, self._search),
            *(self._description, self._visual, self._follow_up),
        )
        clauses, requests = self._clauses(), []
        for clause in clauses:
            found = next(filter(None, (read(clause) for read in readers)), [])
            requests += [each.model_copy(update={"message": clause.original}) for each in found]
        # "Hello! How much is it?" needs no greeting back, and "Thanks, the red one" is an answer.
        talk = [each for each in requests if each.says and not each.referents]
        if len(clauses) > 1 and (self.turn.options or len(talk) < len(requests)):
            requests = [each for each in requests if each.says not in _SMALL_TALK.values()]
        return requests

    def _clauses(self) -> list[Clause]:
        pieces = [piece for piece in _BREAK.split(self.turn.message) if plain_words(piece)]
        clauses = [self._clause(piece) for piece in pieces]
        merged: list[Clause] = []
        for clause in clauses:
            before = merged[-1] if merged else None
            pronouns = [each for each in clause.phrases if each.pronoun and not each.describes]
            if before and self._only_names(before) and len(pronouns) == 1:
                # "I like the red jacket. How much is it?"
                about = " and ".join(each.text for each in before.phrases)
                text = re.sub(
                    rf"\b{re.escape(pronouns[0].text)}\b", lambda _: about, clause.text, count=1
                )
                merged[-1] = replace(clause, text=text)
            elif before and not before.phrases and self._facets(before) and self._facets(clause):
                # "What brand, and what price, is the coat?"
                merged[-1] = self._clause(f"{before.original} {clause.original}")
            else:
                merged.append(clause)
        return merged

    def _clause(self, original: str) -> Clause:
        text = _POLITE.sub("", original.replace("\u2019", "'"), count=1) or original
        in_scene = {"cart", "trolley", "basket"} & self.vocabulary.nouns
        text = _CART.sub(lambda found: found[0] if found[0].lower() in in_scene else "cart", text)
        size = _SIZE.search(text)
        if size and not self.vocabulary.knows(size[0].lower()):
            text = re.sub(r"\b(in|to)( an?)? *$", "", text[: size.start()]) + text[size.end() :]
            return Clause(original, text, next(filter(None, size.groups())), self.vocabulary)
        return Clause(original, text, "", self.vocabulary)

    def _only_names(self, clause: Clause) -> bool:
        liking = r"(i |i 'm )?(really )?(like|love|see|interested in|looking at)? ?§( and §)*( looks? .*)?"
        return bool(re.fullmatch(liking, clause.sentence.frame)) and bool(clause.sure)

    def _about(self, tool: str, clause: Clause, **arguments: Any) -> list[Request]:
        phrases = [each.text for each in clause.phrases] or ["it"]
        given = {key: value for key, value in arguments.items() if value not in ("", None, [])}
        return [Request(tool=tool, phrases=phrases, arguments=given)]

    def _small_talk(self, clause: Clause) -> list[Request]:
        words = " ".join(plain_words(clause.original))
        if re.fullmatch(_HELP, " ".join(plain_words(clause.text))):
            return [Request(says=HELP[self.shop.has_catalogue])]
        said = (reply for pattern, reply in _SMALL_TALK.items() if re.fullmatch(pattern, words))
        reply = next(said, None)
        return (
            [Request(says=reply)] if reply and not (self.turn.options and reply == _NOTED) else []
        )

    def _policy(self, clause: Clause) -> list[Request]:
        found = _POLICY.search(clause.text)
        if not found or self._facets(clause, own=True) or self.vocabulary.knows(found[0].lower()):
            return []
        return [Request(says="I only know the items, so please ask the shop about that.")]

    def _whole_cart(self, clause: Clause) -> list[Request]:
        if clause.asks or clause.holds("don't|dont|not|never"):
            return []
        if clause.holds(r"^undo|take that back|^revert"):
            return [Request(tool="undo")]
        everything = (
            r"(remove|delete|cancel|take|clear)( out)? (everything|it all|all( (the |my )?items)?)"
        )
        if clause.holds(
            rf"(empty|clear|reset|cancel)( out)?( the)? cart|start (over|again)$"
            rf"|{everything}(?=$| (from|out|in|please))(?<!take everything)(?<!take it all)(?<!take all)|take everything out"
        ):
            return [Request(tool="empty_cart")]
        if clause.holds(
            r"check ?out$|^check ?out (now|please)|place (the )?(cart|order)|to pay$|^pay|i pay$"
        ):
            return [
                Request(tool="show_cart"),
                Request(says="I can't take payment: please pay the shop."),
            ]
        return []

    def _removal(self, clause: Clause) -> list[Request]:
        if clause.asks or clause.says(r"(don't|dont|do not|never) (remove|delete|take)"):
            return []
        swap = re.match(
            r"(?:replace|swap|switch) (.+?) (?:with|for) (.+)", clause.text, re.IGNORECASE
        )
        if swap:
            old, new = (replace(clause, text=text) for text in swap.groups())
            return [
                *self._about("remove_from_cart", old),
                *self._about("add_to_cart", new, size=clause.size),
            ]
        cue = r"remove|delete|drop|cancel §|rid of|take (§.* )?(out|off|away)|put (§ )?back"
        unwanted = (
            clause.says(r"(don't|dont|do not|no longer) (want|need)") and not self.turn.options
        )
        if not (clause.says(cue) or (unwanted and self.shop.cart.lines and clause.sure)):
            return []
        return self._by_quantity("remove_from_cart", clause)

    def _change(self, clause: Clause) -> list[Request]:
        previous = self.turn.previous
        just_added = previous and previous.tool in ("add_to_cart", "change_cart_item")
        cue = (
            r"make (it|that|them|those)|(change|set|update)\b.*|i (only|just) (want|need)|only|just"
        )
        amount = re.search(
            r"(?:\b(?:to|it|that|them|those|want|need|only|just) )(\w+)(?: of (?:them|those))?(?: please| instead)?\W*$",
            clause.text,
            re.IGNORECASE,
        )
        quantity = number_of(amount[1].lower()) if amount else None
        if clause.asks or self.turn.options or not self.shop.cart.lines:
            return []
        if quantity is not None and clause.holds(f"^({cue})"):
            assert amount
            text = re.sub(
                r"(?i)\b(?:the )?(?:quantity|number|amount)(?: of)?|\bto $",
                "",
                clause.text[: amount.start(1)],
            )
            return self._about(
                "change_cart_item", replace(clause, text=text), quantity=quantity, size=clause.size
            )
        only_size = just_added and not clause.phrases and not clause.says("have|come|available")
        if clause.size and (clause.holds(f"^({cue})") or only_size):
            return self._about("change_cart_item", clause, size=clause.size)
        return []

    def _addition(self, clause: Clause) -> list[Request]:
        outright = clause.says(
            r"add|buy|purchase|^order|to order|i order|(put|throw|pop|stick|place) §.* (in|into)|§ to cart"
        )
        wishes = r"(i|we) ('ll|will) (take|have|get|go (with|for))|i ('d|would) like §|i want §|get me|(can|could|may) i (get|have|take)|let 's (get|take|go with)"
        particular = any(not each.indefinite or each.number or each.other for each in clause.sure)
        takes = clause.says(r"('ll|will) take")
        wished = clause.says(wishes) and (particular or takes) and not self.turn.options
        wished = (
            wished
            and not self._facets(clause)
            and not clause.says("to (see|know|compare)|look|details|info|information")
        )
        more = re.fullmatch(
            r"(\w+ more|another( one)?)( please)?", " ".join(plain_words(clause.text))
        )
        again = more and self.turn.previous and self.turn.previous.tool == "add_to_cart"
        if not (outright or wished or again) or clause.asks:
            return []
        if clause.says(r"don't|dont|do not|won't|never|not (to|going|ready|sure|yet)|^not|can't"):
            return [Request(says="All right, I've left your cart as it is.")]
        if clause.says(r"if|might|maybe|before|thinking"):
            return []
        shopping_for = clause.says("(want|like|looking|need) to (buy|order|purchase)")
        if shopping_for and not particular:
            return self._sift("find", clause)
        requests = self._by_quantity("add_to_cart", clause)
        previous = self.turn.previous
        if previous and previous.tool == "add_to_cart" and clause.holds("instead$"):
            requests[0].corrects = previous.referents
        return requests

    def _by_quantity(self, tool: str, clause: Clause) -> list[Request]:
        """A request for each phrase, with "two red hats" read as a quantity of one item."""
        times = re.search(r"(?<!\w)(?:x ?(\d+)|(\d+) ?x)(?!\w)|\b(twice)\b", clause.text)
        clause = clause.without(times) if times else clause
        bare = re.search(
            r"\b(?:add|remove|take|buy|want) (\w+)(?= ?$| ?[.!,]| (?:to|from|please|out)\b)",
            clause.text.lower(),
        )
        count = (
            int((times[1] or times[2] or "2")[:9])
            if times
            else number_of(bare[1])
            if bare
            else None
        )
        if bare and count is not None:
            clause = replace(clause, text="")
        requests = []
        for phrase in clause.phrases or [Phrase(text="it")]:
            lead = re.match(
                r"(?i)(\w+)(?: more| extra)?(?: pairs?)?(?: more)?(?: of)?\b ?(.*)", phrase.text
            )
            quantity, words = count, phrase.text
            if lead and lead[1].lower() == "another":
                quantity, words = 1, f"the {lead[2]}" if phrase.noun or phrase.colours else "it"
            elif (
                lead
                and number_of(lead[1].lower()) is not None
                and not phrase.names[:1] == [phrase.text.lower()]
            ):
                quantity = number_of(lead[1].lower())
                rest = re.sub(r"(?i)^(the|those|these|them|that|this)\b ?", "", lead[2])
                words = _singular(f"the {rest}", phrase) if rest else "it"
            given = {"quantity": quantity, "size": clause.size}
            arguments = {key: value for key, value in given.items() if value not in (None, "")}
            requests.append(Request(tool=tool, phrases=[words], arguments=arguments))
        return requests

    def _cart(self, clause: Clause) -> list[Request]:
        mine = r"cart|my total|the total$|^total|subtotal|i owe|so far|(have|did) i (got|add|added|buy|bought|pick|picked)|do i have|did you add"
        priced = clause.sure and clause.holds("total") and not clause.holds("cart")
        return (
            [Request(tool="show_cart")]
            if clause.holds(mine) and not priced and (clause.says(mine) or not clause.sure)
            else []
        )

    def _suggestion(self, clause: Clause) -> list[Request]:
        link = re.search(
            r"(?i)\b(?:(?P<with>(?:to |that |would |will )*(?:go(?:es)?|pairs?|wear|works?|looks? good)(?: well| best| nicely)? with|(?:to |that |would )*match(?:es|ing)?)"
            r"|similar(?: to)?|alternatives?(?: to| for)?|(?<!\bi )(?<!would )(?<!'d )(?<!you )(?<!look )(?<!really )(?<!n't )like(?= (?:the|this|that|it|those|these|them)\b))\b",
            clause.text,
        )
        better = _COMPARATIVE.search(clause.text)
        seeks = clause.holds(
            r"(any|some)thing|any|(have|got|there|me|want|need|for|recommend|suggest) an? |ones|options|^cheaper|^what('s| is| else is) \w+ than"
        )
        if (
            better
            and seeks
            and _sense(better) in ("cheap", "expensive", "best")
            and "<limit>" not in _marks(clause)
        ):
            wanted, _, given = clause.without(
                better, " any " if better[0][:2] == "a " else " "
            ).text.partition(" than ")
            if given or self.last:
                wanted, anchor = (
                    (wanted, given)
                    if given or not link
                    else (wanted[: link.start()], wanted[link.start() :])
                )
                return self._suggest(clause, wanted, anchor, "like", _sense(better))
        if clause.holds("too (expensive|pricey|dear|much)") and self.last:
            return self._suggest(clause, "", "", "like", "cheap")
        if link:
            relation = "goes_with" if link["with"] else "like"
            before, after = clause.text[: link.start()], clause.text[link.end() :]
            return self._suggest(clause, before, after, relation, "")
        variant = re.search(
            r"(?i)\bin (?:(?:an?|any|some) )?((?:other|another|different) colou?rs?|\w+(?: \w+)?)\W*$",
            clause.text,
        )
        other_colours = variant and re.search("colou?r", variant[1])
        if (
            variant
            and (other_colours or colour_words(variant[1]))
            and clause.says("comes?|available|have|got|get")
        ):
            anchors = [each for each in clause.without(variant).sure if not each.indefinite]
            if anchors and (
                other_colours or anchors[0].pronoun or anchors[0].colours or clause.says("comes?")
            ):
                wanted = "" if other_colours else f"any {variant[1]} ones"
                arguments = {"wanted": wanted} if wanted else {}
                return [Request(tool="suggest", phrases=[anchors[0].text], arguments=arguments)]
        return []

    def _suggest(
        self, clause: Clause, before: str, after: str, relation: str, better: str
    ) -> list[Request]:
        """`before` and `after` lie either side of "like": what is wanted, and what it should be like."""
        phrases = [each for text in (after, before) for each in replace(clause, text=text).sure]
        anchors = [each for each in phrases if each.determiner in lexicon.DEFINITE]
        others = [each for each in phrases if each not in anchors and each.describes]
        wanted = ""
        if others:
            wanted = re.sub(r"(?i)^(an?|any|some|what|which|another|other)\b ?", "", others[0].text)
            wanted = (
                wanted if wanted.lower().startswith(("something", "anything")) else f"any {wanted}"
            )
        if anchors and (
            varied := re.search(
                r"(?i)\b(?:but |only )?(in \w+|(?:under|below|less than) \S+)\W*$", after
            )
        ):
            if colour_words(varied[1]) or re.search(r"\d", varied[1]):
                wanted = f"{wanted or 'anything'} {varied[1]}"
                anchors = replace(clause, text=after[: varied.start()]).sure or anchors
        arguments = {"relation": relation, "wanted": wanted, "better": better}
        about = anchors[0].text if anchors else "them" if self.last else "it"
        return [
            Request(
                tool="suggest", phrases=[about], arguments={k: v for k, v in arguments.items() if v}
            )
        ]

    def _comparison(self, clause: Clause) -> list[Request]:
        found = _COMPARATIVE.search(clause.text)
        # In "the cheaper one" the word only picks an item.
        picks = found and re.match(r"(?i)the ", found[0]) and not clause.holds("which|has|have")
        which = found if found and not picks and (clause.asks or clause.holds("than|or")) else None
        if which and "<limit>" in _marks(clause):
            which = None
        if not (which or clause.says(r"compare[sd]?|comparison|differences?|differ|versus|vs")):
            return []
        clause = clause.without(which, " , ") if which else clause
        phrases = [each.text for each in clause.sure if each.determiner not in ("which", "what")]
        sorts = [each.noun for each in clause.sure if each.noun]
        if not phrases:
            phrases = [f"the {plural(sorts[0])}" if sorts else "them" if self.last[1:] else "both"]
        elif (
            len(phrases) == 1
            and clause.sure[0].wanted == 1
            and clause.says(r"compared? (to|with) §|than §")
        ):
            phrases = ["it", *phrases]
        sense = _sense(which) if which else ""
        arguments = {"which": sense, "attributes": self._facets(clause) if not sense else []}
        return [
            Request(
                tool="compare", phrases=phrases, arguments={k: v for k, v in arguments.items() if v}
            )
        ]

    def _recommendation(self, clause: Clause) -> list[Request]:
        cue = r"recommend\w*|suggest\w*|should i (get|buy|choose|pick|take|wear)|would you (pick|choose|get|buy)|your favou?rite|what's (good|popular)|advice"
        if not clause.holds(cue):
            return []
        if self.last[1:] and clause.holds("^which") and not any(each.noun for each in clause.sure):
            return [Request(tool="recommend", phrases=["them"])]
        return self._sift("recommend", clause)

    def _count(self, clause: Clause) -> list[Request]:
        if not clause.holds("how many|^count|number of") or self._facets(clause):
            return []
        if clause.holds("left$|do you have of") and "stock" in self.shop.stock.attributes:
            return self._about(
                "look_up",
                replace(clause, text=re.sub(r"(?i)how many( of)?|left", "", clause.text)),
                attributes=["stock"],
            )
        if clause.says("does §|on §|has §") and len(clause.phrases) > 1:
            return self._visual(clause)  # "How many pockets does it have?"
        return self._sift("count", clause)

    def _facets(self, clause: Clause, own: bool = False) -> list[str]:
        """The attributes that a clause asks for. With `own`, only the catalogue's own columns."""
        frame = f" {clause.sentence.frame} "
        facets = self.vocabulary.facets
        places = {name: at for word, name in facets.items() if (at := frame.find(f" {word} ")) >= 0}
        found = sorted(places, key=places.__getitem__)
        if own:
            return [name for name in found if name not in lexicon.FACETS.values()]
        if clause.holds("made in|(was|is|are) (it|they) made$") and "material" in found:
            found.remove("material")
        if clause.holds("made by|who (made|designed|sells)"):
            found = ["brand", *(name for name in found if name != "material")]
        priced = r"how much(?! does § weigh)|expensive|cheap|pricey|go(es|ing)? for|charge|set me back|worth|total"
        rated = r"any good|^is § good|(people|customers|others) (think|say)|popular|how good"
        cues = {"price": priced, "rating": rated, "stock": "sold out"}
        found += [name for name, cue in cues.items() if clause.says(cue)]
        if clause.holds("^(is|are)"):
            left = {term(word) for word in clause.sentence.frame.split()}
            sorts = {
                "colour": lexicon.COLOURS,
                "material": lexicon.MATERIALS,
                "pattern": lexicon.PATTERNS,
            }
            found += [name for name, words in sorts.items() if left & words.keys()]
        if found[1:] and clause.says("available") and not clause.says("stock"):
            found = [name for name in found if name != "stock"]
        return list(dict.fromkeys(found))

    def _look_up(self, clause: Clause) -> list[Request]:
        facets = self._facets(clause)
        if not facets and not (clause.size and not any(each.indefinite for each in clause.phrases)):
            return []
        if (
            clause.phrases
            and all(each.indefinite for each in clause.phrases)
            and not clause.holds("how much|^what (is|are)|^what's")
        ):
            qualities = [
                name for name in facets if name == "stock" or name not in lexicon.FACETS.values()
            ]
            if qualities or clause.size:
                return self._sift("find", clause, qualities)
        if not clause.sure and not clause.size:
            general = clause.says("you (have|carry|sell|got)|are there|range") or not self.last
            if general and (
                clause.holds("brands|colou?rs|sizes|prices|materials|range") or self.last
            ):
                return [Request(tool="overview", arguments={"attribute": facets[0]})]
        seen = {"material", "pattern"} - self.shop.stock.attributes
        if self.shop.picture and facets and set(facets) <= seen:
            return self._visual(clause)
        about = replace(
            clause,
            text=" , ".join(
                each.text
                for each in clause.phrases
                if not each.guessed or not self.last or clause.says("(is|are|for|of|does|do) §")
            ),
        )
        return self._about(
            "look_up",
            about if about.phrases != clause.phrases else clause,
            attributes=facets,
            size=clause.size,
        )

    def _place(self, clause: Clause) -> list[Request]:
        if (
            clause.says(r"where|locate|point (to|at|out)")
            and clause.phrases
            and not clause.holds("made|from$|taken")
        ):
            return self._about("locate", clause)
        return []

    def _overview(self, clause: Clause) -> list[Request]:
        cue = (
            r"what( else)? (do|can) you (see|have|sell|offer|stock|carry)|what have you got|what(?:'s| is| are)( there)? "
            r"(in|on) (the|this|your) (picture|photo|image|scene|shop|store|catalog(ue)?|display)|what(?:'s| is) (here|there|for sale|on display|available)$"
            r"|(show|list)( me)? (everything|all|the catalog(ue)?)$|what (items|objects|things|products)|what can i (buy|get)"
        )
        unnamed = not any(each.describes for each in clause.sure)
        this = clause.holds(r"^what(?:'s| is) (this|that)$") and not self.last
        return [Request(tool="overview")] if unnamed and (clause.holds(cue) or this) else []

    def _search(self, clause: Clause) -> list[Request]:
        cue = r"(is|are) there|there (is|are)|you (have|got|sell|see|carry|stock|offer)|show|list|find|search|browse|looking for|look for|to see|i see|filter"
        phrases = clause.phrases
        wishes = clause.says(r"i (need|want)|i 'm after|i ('d|would) like") and any(
            each.indefinite for each in phrases
        )
        open_ended = phrases and phrases[0].indefinite and not clause.says(r"^(is|are|does|do) §")
        if open_ended and phrases[0].determiner in ("what", "which"):
            # "Which jacket is red?" is a search, and "what animal is this?" is not.
            open_ended = not any(
                each.determiner in lexicon.DEFINITE for each in phrases[1:]
            ) and not clause.says("§ (is|are) [a-z]+ing")
            open_ended = open_ended and (
                not phrases[0].noun or self.vocabulary.knows(phrases[0].noun)
            )
        elif open_ended:
            open_ended = (
                not self.turn.options and not phrases[0].guessed and not self._continues(clause)
            )
        best = (
            clause.asks
            and phrases
            and phrases[0].ranking
            and clause.says(r"^(what|which|whats)( 's| is| are)? §$")
        )
        if phrases and (
            clause.says(cue) or (wishes and not self.turn.options) or open_ended or best
        ):
            return self._sift("find", clause)
        return []

    def _sift(self, tool: str, clause: Clause, qualities: list[str] | None = None) -> list[Request]:
        phrases = [each for each in clause.phrases if each.describes or each.pronoun or each.other]
        phrases = [each for each in phrases if not each.guessed or tool != "recommend"]
        # "A jacket for my brother" is a search for jackets.
        known = [each for each in phrases if not each.noun or self.vocabulary.knows(each.noun)]
        phrases = [each for each in known if each.noun != "person"] or known or phrases[:1]
        words = [*(qualities or []), *(word for each in phrases for word in each.words)]
        if tool != "recommend" and clause.says("§ (is|are) [a-z]+$") and not words:
            last = clause.sentence.frame.split()[-1]
            words += [last] * (last not in lexicon.FUNCTION_WORDS)
        arguments = {"size": clause.size, "qualities": list(dict.fromkeys(words))}
        texts = [each.text for each in phrases] or ["everything"]
        given = {key: value for key, value in arguments.items() if value}
        apart = [[text] for text in texts] if tool != "recommend" else [texts]
        return [Request(tool=tool, phrases=each, arguments=given) for each in apart]

    def _description(self, clause: Clause) -> list[Request]:
        cue = r"(tell|know|say)( me)?( more| something)? about|describe|details?|info|information|tell me more|^(what|who|whats) ('s |is |are )?§$|look(s)? like"
        if not clause.says(cue) and not clause.holds("^tell me more"):
            return []
        if not clause.sure and clause.says("picture|photo|image|scene"):
            return self._visual(clause)
        looks = clause.says("looks? like") or (
            clause.says("describe") and not self.shop.has_catalogue
        )
        return (
            self._visual(clause) if looks and self.shop.picture else self._about("look_up", clause)
        )

    def _continues(self, clause: Clause) -> bool:
        return bool(re.match(r"(?i)\W*(and|what about|how about)\b", clause.original)) and bool(
            self.turn.previous
        )

    def _visual(self, clause: Clause) -> list[Request]:
        request = clause.says("describe|read|looks? like")
        if not (clause.asks or request) or clause.says("^(what|how) about"):
            return []
        subjects = [each for each in clause.sure if not each.indefinite]
        subject = next(
            (each for each in subjects if not each.noun or self.vocabulary.knows(each.noun)), None
        )
        subject = subject or next(iter(subjects), None)
        impersonal = subject and subject.pronoun and not subject.noun and not self.last
        if subject and not (impersonal and not self.shop.has_catalogue):
            # The model is shown the item alone, where "on the left" would mislead it.
            short = f"the {subject.noun}" if subject.noun and subject.wanted == 1 else "it"
            placed = (
                subject.places
                or subject.relations
                or subject.ordinal
                or subject.ranking
                or subject.other
            )
            question = clause.text.replace(subject.text, short) if placed else clause.text
            return [
                Request(tool="look_at", phrases=[subject.text], arguments={"question": question})
            ]
        if self.shop.picture and (
            not self.shop.has_catalogue or clause.says("picture|photo|image|scene")
        ):
            return [Request(tool="look_around", arguments={"question": clause.text})]
        return [Request(says=f"I can't answer that. {HELP[self.shop.has_catalogue]}")]

    def _follow_up(self, clause: Clause) -> list[Request]:
        """A phrase alone: an answer, or the last request again about something else."""
        previous, phrases = self.turn.previous, clause.sure
        if self.turn.options:
            elsewhere = [
                each for each in phrases if each.noun and self.vocabulary.is_noun(each.noun)
            ]
            fitting = {
                item.id
                for each in elsewhere
                for item in self.shop.matching(f"any {plural(each.noun)}")
            }
            if not (elsewhere and previous) or fitting & {*self.turn.options}:
                return []
            return [previous.model_copy(update={"phrases": [each.text for each in phrases]})]
        if not phrases:
            known = [each for each in clause.phrases if self.shop.matching(each.text)]
            return self._about("look_up", clause) if known else []
        bare = re.fullmatch(
            r"((no|nope|not|sorry|oops|wait|i|mean|meant|what|how|about|and|or|for|§|too|instead|as|well|please|then) ?)+",
            clause.sentence.frame,
        )
        corrects = previous and rejects(clause.original) and previous.referents
        repeats = (
            previous
            and previous.referents
            and bare
            and previous.tool not in ("find", "count", "recommend", "compare")
        )
        if previous and previous.tool in ("add_to_cart", "remove_from_cart", "change_cart_item"):
            # Only a plain "and the hat" or "no, the hat" changes the cart again.
            more = re.match(r"(?i)\W*(and|also|plus)\b", clause.original) or clause.says(
                "too|as well"
            )
            repeats = (
                repeats
                and (corrects or more)
                and not clause.says("about")
                and "?" not in clause.original
            )
            if repeats and not corrects:
                return self._by_quantity(previous.tool, clause)
        if previous and repeats:
            again = self._about(previous.tool, clause, **previous.arguments)[0]
            again.corrects = previous.referents if corrects else []
            if previous.tool == "look_at":
                again.arguments["question"] = _of_anything(previous, self.vocabulary)
            return [again]
        if any(each.indefinite for each in phrases):
            return self._sift("find", clause)
        if clause.says(r"don't|dont|hate|dislike"):
            return [Request(says=_NOTED)]
        return self._about("look_up", clause)


_NOTED = "All right. Anything else?"
_HELP = r"help( me)?|what can (you do|i (ask|say|do))( here)?|how does (this|it) work|(who|what) are you|can you help( me)?"
_SMALL_TALK = {
    r"(hi|hello|hey|hiya|good (morning|afternoon|evening))( there)?|how are you( today)?": "Hello! What are you looking for?",
    r"((ok|okay|great|cool|perfect|nice|lovely|many) )?(thanks?|thank you|thx|cheers)( a lot| (so|very) much| for (the|your) help)?": "You're welcome.",
    r"((ok|okay|no|thanks|thank you) )*(bye|goodbye|see you|that's (all|it|everything)|that is all|i'm done)( for (now|today))?( thanks| thank you| bye)*": "Goodbye!",
    r"ok|okay|great|cool|nice|perfect|fine|good|yes( please)?|yeah|sure|no( thanks| thank you)?|nope|hmm+|i see|never ?mind|(i'm )?just (looking|browsing)": _NOTED,
}


def _sense(comparative: re.Match[str]) -> str:
    words = " ".join(plain_words(comparative[1]))
    return (
        _SENSES.get(words)
        or lexicon.RANKINGS.get(words)
        or ("worst" if "lower" in words or "worse" in words else "best")
    )


def _marks(clause: Clause) -> str:
    return (
        "<limit>" if any(each.limits for each in clause.sentence.phrases) else clause.sentence.frame
    )


def _singular(words: str, phrase: Phrase) -> str:
    """ "the red hats" as "the red hat"."""
    one = (
        re.sub(rf"(?i)\b{re.escape(plural(phrase.noun))}\b", phrase.noun, words)
        if phrase.noun
        else words
    )
    return re.sub(r"(?i)\bones\b", "one", one)


def _of_anything(request: Request, vocabulary: Vocabulary) -> str:
    """A visual question with "it" in place of the item that it was asked of."""
    question = request.arguments.get("question", request.message)
    named = [each for each in parse(question, vocabulary).phrases if not each.indefinite]
    return question.replace(named[0].text, "it") if named else question
