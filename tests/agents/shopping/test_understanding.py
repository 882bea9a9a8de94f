"""What people really type, read by the shipped reader."""

import pytest

import deixis
from deixis.language.readings import Reading, Span
from deixis.tools import Referent, as_tool
from deixis.tools.reading import Reader

TWO_SIZES = "add the red jacket in M | add the red jacket in L"


def after(chat, script):
    return [chat.send(message) for message in script.split(" | ")][-1]


def cart(chat):
    return " ".join(sorted(f"{e.quantity}{e.id}{e.size}" for e in chat.context.cart.lines))


@pytest.mark.parametrize(
    ("script", "held"),
    [
        ("I was going to buy the hat but it's too expensive", ""),
        ("i cant afford to buy the bag", ""),
        ("add the hat no wait the bag", "1B1"),
        ("add the hat how much are the boots", "1H1"),
        ("ok so i already have a hat i just need the jeans in 30 add those", "1P130"),
        ("Add the t-shirt in S and the red dress in L", "1D2L 1T1S"),
        (f"{TWO_SIZES} | change the quantity of the medium to 3", "1J1L 3J1M"),
        (f"{TWO_SIZES} | remove the large one", "1J1M"),
        (f"{TWO_SIZES} | remove the jacket | M", "1J1L"),
        (f"{TWO_SIZES} | make it three", "1J1M 3J1L"),
        ("add the hat | I want 2 hats instead", "2H1"),
        ("how much are the boots | k ill take em in 41", "1S141"),
        ("do the boots come in 41? | I'll take them", "1S141"),
        ("chuck the hat in my basket | remvoe the hat", ""),
        ("add the jeans | 32", "1P132"),
        ("add the jeans | what are they made of? | 32", "1P132"),
        ("add the jeans in 32 | another", "2P132"),
        ("add both jackets | S | XL", "1J1S 1J2XL"),
        ("add the red jacket | no, the grey one | large", "1J2L"),
        ("add the hat | swap it for the scarf", "1H1"),
        ("add the hat and the bag | undo", ""),
        ("add the hat and the bag | remove everything except the bag", "1B1"),
        ("add the hat if it's under $30 | add the bag if it's under $30", "1H1"),
        ("I love the hat. I'll take it. Put it in my cart.", "1H1"),
        ("add 2 white tees, one small one large", "1T1L 1T1S"),
        ("add the hat and the bag | hmm forget the bag", "1H1"),
        ("añade dos sombreros", "2H1"),
        ("ajoute les bottes en 40", "1S140"),
        ("Ich nehme die rote Jacke in M", "1J1M"),
    ],
)
def test_the_cart_is_exact(shop, script, held):
    chat = shop()
    assert not after(chat, script).asks
    assert cart(chat) == held


@pytest.mark.parametrize(
    ("script", "meant"),
    [
        ("Which items are out of stock?", "K1"),
        ("im allergic to wool which jacket can i wear", "J1"),
        ("something to keep my head out of the sun", "H1"),
        ("who makes the grey jacket? | anything but that brand", "J1"),
        ("Harbour jacket vs Winter coat", "J1 C1"),
        ("¿cuánto cuesta la bufanda?", "K1"),
        ("Hat die Jacke eine Kapuze?", "J1 J2"),
    ],
)
def test_items_are_found_by_meaning(shop, script, meant):
    reply = after(shop(), script)
    assert " ".join(each.id for each in reply.candidates or reply.referents) == meant


def test_a_missing_size_is_asked_for_and_what_is_dropped_is_said(shop):
    chat = shop()
    question = chat.send("add the hat and the jeans")
    assert (question.choices, cart(chat)) == (["28", "30", "32", "34"], "1H1")
    assert "Added 1 x yellow Seaside hat" in question.reply
    assert "I haven't done this yet" in chat.send("who makes the bag?").reply


def test_a_remark_that_names_an_option_buys_nothing(shop):
    chat = shop()
    after(chat, "add the jacket in M | my sister really hates red")
    assert cart(chat) == ""


def test_the_part_of_a_message_that_it_cannot_do_is_named(shop):
    reply = shop().send("set an alarm for seven and add the hat").reply
    assert reply.startswith("Added") and "can't help with \"set an alarm" in reply


class Torn(Reader):
    """Can't tell a purchase from a question about the price."""

    def read(self, message, assistant, context=""):
        if message != "the hat then":
            return super().read(message, assistant, context)
        spans, flags = (Span("item", "the hat", 0),), frozenset({"price"})
        return [
            Reading(message, "add", flags, spans, {"add": 0.5, "look_up": 0.4}, ["look_up"], 0.7)
        ]


@pytest.mark.parametrize(
    ("answer", "said", "held"),
    [("yes", "Added", "1H1"), ("yeah go ahead", "Added", "1H1"), ("no", "$24.00", "")],
)
def test_two_readings_get_one_question(shop, answer, said, held):
    chat = shop(reader=Torn())
    question = chat.send("the hat then")
    assert question.reply == "Shall I add the yellow Seaside hat, or just give its price?"
    assert cart(chat) == ""
    assert said in chat.send(answer).reply
    assert cart(chat) == held


def test_a_change_needs_more_certainty_than_a_look_up(shop):
    chat = shop(reader={"sure": 1})
    assert not chat.send("how much is the hat?").asks
    assert chat.send("add it").choices == ["yes", "no"]


def test_what_it_cannot_do_gets_what_it_can(shop):
    reply = shop().send("set an alarm for seven")
    assert reply.reply.startswith("I can't help with that. I can find")


def test_a_message_too_long_to_read_whole_changes_nothing(shop):
    chat = shop()
    assert "in parts" in chat.send("add the hat " + "no " * 900).reply
    assert cart(chat) == ""


@as_tool(examples=["Can you gift wrap it?", "It's a present, please wrap it", "Put a bow on it"])
def parcel(item: Referent) -> str:
    """Wrap an item as a gift."""
    return f"Wrapped {item.id}."


def test_a_new_tool_needs_only_its_examples():
    chat = deixis.chat(tools=[parcel])
    assert chat.send("could the bag come in gift paper?").reply == "Wrapped B1."
    assert chat.send("¿puedes envolver el sombrero para regalo?").reply == "Wrapped H1."
    assert chat.send("put the hat in my basket").reply.startswith("Added")
    assert "$110.00" in chat.send("how much are the boots?").reply
