"""Splitting a message into clauses, and trying each sort of request on each."""

import re

from deixis.agents.shopping.rules import advice, cart, facts
from deixis.agents.shopping.rules.clause import Clause, say
from deixis.agents.shopping.shop import Shop
from deixis.graphs.turn import Request, Turn
from deixis.language import lexicon
from deixis.language.tokens import plain_words

_OPENERS = (
    r"add|put|remove|delete|drop|take|show|tell|give|what|how|where|is (?:it|there)|compare|empty"
    r"|are (?:they|there)|do(?:es)? (?:you|it|they)|can you|could you|clear|recommend|check ?out"
    r"|make it|i'll|i want|i'd like|buy|don't"
)
_BREAK = re.compile(
    r"(?<=[a-z]{2}[.!])(?<!\bno\.)(?<!\bvs\.)\s+|(?<=[?;])\s+"
    rf"|(?:,| and| then| also| but){{1,3}} (?:please )?(?=(?:{_OPENERS})\b)",
    re.IGNORECASE,
)
_NOTED = "All right. Anything else?"
_SMALL_TALK = {
    r"(hi|hello|hey|hiya|good (morning|afternoon|evening))( there)?|how are you( today)?": (
        "Hello! What are you looking for?"
    ),
    r"((ok|okay|great|cool|perfect|nice|lovely|many) )?(thanks?|thank you|thx|cheers)"
    r"( a lot| (so|very) much| for (the|your) help)?": "You're welcome.",
    r"((ok|okay|no|thanks|thank you) )*(bye|goodbye|see you|that('s| is) (all|it|everything)"
    r"|i'm done)( for (now|today))?( thanks| thank you| bye)*": "Goodbye!",
    r"ok|okay|great|cool|nice|perfect|fine|good|yes( please)?|yeah|sure|no( thanks| thank you)?"
    r"|nope|hmm+|i see|never ?mind|(i'm )?just (looking|browsing)|sorry|wait|actually|oops"
    r"|i('ve)? changed my mind|i (don't|do not) like (it|them|that|this)( one)?": _NOTED,
}
_HELP = (
    r"^(help( me)?|what can (you do|i (ask|say|do))( here)?|how does (this|it) work"
    r"|(who|what) are you)$"
)
_POLICY = re.compile(
    r"\b(shipping|you ship|ship (?:to|it|them)|deliver\w*|returns?|refunds?|exchange|warranty"
    r"|guarantee|discounts?|coupons?|vouchers?|promo\w*|on sale|opening (?:hours|times)"
    r"|you (?:open|close)|credit cards?|paypal|gift ?wrap\w*|(?:fitting|changing) rooms?"
    r"|try (?:it|them|this) on)\b"
)
_ADMIRING = r"(i |i 'm )?(really )?(like |love |see |interested in |looking at )?§( and §)*"


def help_text(shop: Shop) -> str:
    if shop.has_catalogue:
        return (
            "Ask about an item's price, sizes or looks, or ask me to compare, recommend or add it."
        )
    return "Ask me what is there, where it is or what it looks like."


def small_talk(clause: Clause) -> list[Request]:
    if clause.holds(_HELP):
        return say(help_text(clause.shop))
    words = " ".join(plain_words(clause.original))
    reply = next((text for cue, text in _SMALL_TALK.items() if re.fullmatch(cue, words)), None)
    # "OK" or "yes" is no answer to "the red one or the grey one?", which is then asked again.
    return say(reply) if reply and not (clause.turn.options and reply == _NOTED) else []


def policy(clause: Clause) -> list[Request]:
    found = _POLICY.search(clause.words)
    listed = set(clause.facets) - set(lexicon.FACETS.values())
    if not found or listed or clause.vocabulary.knows(found[0]):
        return []
    return say("I only know about the items, so please ask the shop about that.")


# The first to recognise a clause has it, so the more particular come first.
READERS = (
    *(cart.whole_cart, small_talk, policy),
    *(cart.correction, cart.removal, cart.change, cart.addition, cart.contents),
    *(advice.suggestion, advice.comparison, advice.recommendation, advice.count),
    *(advice.overview, advice.filtering, facts.look_up, facts.place, advice.search),
    *(facts.description, facts.visual, facts.follow_up),
)


def read(shop: Shop, turn: Turn) -> list[Request]:
    """What a message asks for. Nothing, if it may only answer the assistant's question."""
    clauses = _clauses(shop, turn)
    requests = [
        request.model_copy(update={"message": clause.original})
        for clause in clauses
        for request in next(filter(None, (reader(clause) for reader in READERS)), [])
    ]
    # "Hello! How much is it?" needs no greeting back, and "Thanks. The red one" is an answer.
    business = [each for each in requests if each.says not in _SMALL_TALK.values()]
    if turn.options:
        return business if clauses[1:] else requests
    return business or requests[-1:] or say(f"I didn't follow that. {help_text(shop)}")


def _clauses(shop: Shop, turn: Turn) -> list[Clause]:
    clauses: list[Clause] = []
    for piece in filter(plain_words, _BREAK.split(turn.message)):
        clause, before = Clause.of(piece, shop, turn), clauses[-1] if clauses else None
        pronouns = [each.text for each in clause.phrases if each.pronoun and not each.describes]
        if before and before.sure and pronouns and re.fullmatch(_ADMIRING, before.sentence.frame):
            # "I like the red jacket. How much is it?"
            start, end = re.split(rf"\b{re.escape(pronouns[0])}\b", clause.text, maxsplit=1)
            about = " and ".join(each.text for each in before.phrases)
            clauses[-1] = clause.reworded(start + about + end)
        elif before and not before.phrases and before.facets and clause.facets:
            # "What brand, and what price, is the coat?"
            clauses[-1] = Clause.of(f"{before.original} {piece}", shop, turn)
        else:
            clauses.append(clause)
    return clauses
