import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import deixis
from deixis.core.scene import Scene, SceneObject


def ids(reply):
    return [each.id for each in reply.referents]


def cart(chat):
    return {line.id: line.quantity for line in chat.context.cart.lines}


def after(chat, script):
    return [chat.send(message) for message in script.split(" | ")][-1]


def test_an_ambiguous_request_gets_the_question_that_splits_the_candidates(shop):
    chat = shop()
    reply = chat.send("How much is the jacket?")
    assert (reply.asks, reply.reply) == (True, "The red one or the grey one?")
    assert [each.id for each in reply.candidates] == ["J1", "J2"]
    assert not reply.referents
    assert shop().send("How much is the red one?").reply == "The jacket or the dress?"


@pytest.mark.parametrize(
    ("answer", "meant"),
    [
        ("The red one", ["J1"]),
        ("gray", ["J2"]),
        ("the left one", ["J1"]),
        ("the cheaper one", ["J1"]),
        ("the better rated one", ["J2"]),
        ("both", ["J1", "J2"]),
        ("2", ["J2"]),
        ("the first", ["J1"]),
        ("not the red one", ["J2"]),
        ("the one next to the jeans", ["J1"]),
        ("the wool one, please", ["J2"]),
        ("I'll take the grey one", ["J2"]),
        ("the $119 one", ["J2"]),
        ("the red one | no, the other one", ["J2"]),
        ("the blue one | 7 | grey", ["J2"]),
        ("no, the hat", ["H1"]),
    ],
)
def test_replies_to_a_question_are_understood(shop, answer, meant):
    chat = shop()
    reply = after(chat, f"How much is the jacket? | {answer}")
    assert (reply.asks, ids(reply)) == (False, meant)
    assert all(f"${each.attributes['price']:.2f}" in reply.reply for each in reply.referents)
    assert cart(chat) == {}


def test_neither_drops_the_request_and_a_new_subject_is_followed(shop):
    chat = shop()
    reply = after(chat, "Add the jacket to my cart | neither")
    assert (reply.asks, ids(reply), cart(chat)) == (False, [], {})
    reply = after(chat, "Add the jacket to my cart | Who makes the boots?")
    assert reply.reply.splitlines() == [
        'I haven\'t done this yet: "Add the jacket to my cart".',
        "The black Ramble boots are by Cairnwear.",
    ]
    assert cart(chat) == {}


@pytest.mark.parametrize(
    ("script", "meant", "said"),
    [
        ("how much is the red one next to the jeans?", ["J1"], "$79.99"),
        ("price of the second jacket", ["J2"], "$119.00"),
        ("What's the rating of the purse?", ["B1"], "4.6"),
        ("How much is the hat? | what's it made of?", ["H1"], "straw"),
        ("What sizes does the red jacket come in? | and the grey one?", ["J2"], "M, L and XL"),
        ("Is the red jacket available in XL?", ["J1"], "No."),
        ("do you have the boots in a 40?", ["S1"], "Yes."),
        ("How much is the coat?", ["C1"], "$149.00"),
        ("Is the scarf in stock?", ["K1"], "out of stock"),
        ("How much would it cost to buy the hat?", ["H1"], "$24.00"),
        ("how much for three hats", ["H1"], "$72.00"),
        ("I like the green dress. How much is it?", ["D1"], "$64.00"),
        ("Which jacket is cheaper?", ["J1", "J2"], "jacket is cheaper by $39.01"),
        ("What's the difference between the dresses?", ["D1", "D2"], "dress is better rated"),
        ("show me jackets under $100", ["J1"], "$79.99"),
        ("I need a dress, and my budget is 70", ["D1"], "$64.00"),
        ("Which jackets come in XL?", ["J2"], "Summit"),
        ("Do you have anything by Northline?", ["J1", "T1", "K1"], "There are 3"),
        ("Tell me about the hat | what's the most expensive item?", ["C1"], "$149.00"),
        ("what is on the shelf?", ["H1", "B1", "S1"], "There are 3"),
        ("How many dresses are there?", ["D1", "D2"], "2 dresses"),
        ("Can you recommend a jacket?", ["J2"], "best rated"),
        ("How much is the grey jacket? | anything cheaper?", ["J1"], "$79.99"),
        ("How much is the red jacket? | do you have it in grey?", ["J2"], "Summit"),
        ("what shoes go with the green dress?", ["S1"], "boots"),
        ("Is there an umbrella?", [], "I don't see an umbrella"),
        ("How much is the green jacket?", ["J1", "J2"], "I don't see a green jacket"),
        ("How much is the leather jacket?", ["J1", "J2"], "I don't see a leather jacket"),
        ("Is the red jacket waterproof?", ["J1"], "doesn't say"),
        ("Do you ship to France?", [], "ask the shop"),
        ("asdf qwer", [], "I can't help with that"),
    ],
)
def test_facts_come_from_the_catalogue(shop, script, meant, said):
    chat = shop()
    reply = after(chat, script)
    assert (reply.asks, sorted(ids(reply))) == (False, sorted(meant))
    assert said in reply.reply
    assert (chat.agent.model.prompts, cart(chat)) == ([], {})


@pytest.mark.parametrize(
    ("script", "held"),
    [
        ("Add the jacket in M to my cart | the grey one", {"J2": 1}),
        ("Add the hat and the jacket in M | both", {"H1": 1, "J1": 1, "J2": 1}),
        ("Add the jacket in L | red | no, the other one", {"J2": 1}),
        ("Add the red jacket in L | sorry, I meant the grey one", {"J2": 1}),
        ("add two hats and a t-shirt | S", {"H1": 2, "T1": 1}),
        ("How much is the hat? | I'll take it | one more", {"H1": 2}),
        ("add 3 hats | remove one hat", {"H1": 2}),
        ("add the hat | make it four | undo", {"H1": 1}),
        ("add the red jacket in S | and the hat | take the jacket out", {"H1": 1}),
        ("add the hat | swap the hat for the bag", {"B1": 1}),
        ("add the hat | what about the boots?", {"H1": 1}),
        ("add the hat | how much are the jeans? | remove it", {"H1": 1}),
        ("add the hat | don't remove the hat | should I empty my cart?", {"H1": 1}),
        ("add the hat | empty my basket", {}),
        ("don't add the hat | should I buy the hat? | I might buy the hat", {}),
        ("buy the scarf | add 16 hats | add 0 hats | add -2 hats | add 1.5 hats", {}),
        ("add the red jacket in size XL", {}),
    ],
)
def test_the_cart_holds_just_what_was_asked_for(shop, script, held):
    chat = shop()
    after(chat, script)
    assert cart(chat) == held


@pytest.mark.parametrize(
    ("correction", "held"),
    [
        ("actually no, the other one", {"J1": 1}),
        ("the other one", {"J1": 1}),
        ("oops, wrong one", {"J1": 1}),
        ("not that one", {"J1": 1}),
        ("not that one, the red one", {"J1": 1}),
        ("actually, the red one", {"J1": 1}),
        ("Wait. The red one.", {"J1": 1}),
        ("oh sorry, the red jacket", {"J1": 1}),
        ("I meant the red one", {"J1": 1}),
        ("make it the red one instead", {"J1": 1}),
        ("can you change it to the red one?", {"J1": 1}),
        ("I'd rather have the red one", {"J1": 1}),
        ("no, add the other one", {"J1": 1}),
        ("I'll take the red one instead", {"J1": 1}),
        ("and the other one", {"J1": 1, "J2": 1}),
        ("actually, the red one too", {"J1": 1, "J2": 1}),
        ("sorry, can you add the hat?", {"H1": 1, "J2": 1}),
        ("wait, how much is the red one?", {"J2": 1}),
        ("actually, what about the red one?", {"J2": 1}),
    ],
)
def test_a_correction_replaces_the_item_and_an_addition_keeps_it(shop, correction, held):
    chat = shop()
    chat.send("I'd like to buy the grey jacket in M please")
    if chat.send(correction).choices == ["S", "M", "L"]:
        chat.send("M")
    assert cart(chat) == held


def test_the_total_is_exact_and_sizes_are_kept(shop):
    reply = after(shop(), "add 3 red jackets in medium | add the jeans in 30 | what's in my cart?")
    assert "$289.47 in total" in reply.reply
    assert "3 x red Harbour jacket, size M" in reply.reply


def test_a_visual_question_shows_the_model_only_the_item(shop):
    chat = shop()
    reply = chat.send("Does the jacket on the left have pockets?")
    assert reply.reply == "Looking at the red Harbour jacket: It has two pockets."
    (prompt,) = chat.agent.model.prompts
    red, green, _ = prompt.pictures[0].image.getpixel((60, 140))
    assert prompt.pictures[0].size[0] < 250 and red > 3 * green
    assert "left" not in prompt.messages[0].text


def test_a_refusal_by_the_model_is_said_and_the_conversation_goes_on(shop):
    chat = shop(model=deixis.ScriptedModel(fails="refused", replies=["It declined."]))
    assert "I couldn't look at that" in chat.send("Does the hat have a ribbon?").reply
    assert "$24.00" in chat.send("How much is it?").reply


def test_a_catalogue_with_no_picture_can_be_talked_about(shop, tmp_path):
    (tmp_path / "items.csv").write_text(
        "SKU;Product name;Price (EUR);Weight\n"
        "101;Salt and Pepper Mill;19,90;300 g\n"
        "102;Oslo 3-seat sofa;1.299,00;55 kg\n"
        "103;Oslo 2-seat sofa;899,00;40 kg\n"
        "104;Top Hat Lamp;45,00;1 kg\n"
    )
    chat = shop(catalogue=tmp_path / "items.csv")
    assert "€19.90" in chat.send("how much is the salt and pepper mill?").reply
    assert (
        chat.send("How heavy is the couch?").reply
        == "The Oslo 3-seat sofa or the Oslo 2-seat sofa?"
    )
    assert "40 kg" in chat.send("the 2 seater").reply
    assert ids(chat.send("price of the top hat lamp")) == ["104"]
    assert "€1299.00" in chat.send("add item 102").reply


def test_the_cart_outlasts_a_picture_and_what_was_only_seen_in_it_does_not(shop):
    def scene(kind):
        things = enumerate((kind, "table"))
        return Scene(
            objects=[
                SceneObject(id=at, description=e, kind=e, box=(0, 0, 9, 9)) for at, e in things
            ]
        )

    chat = shop(scene=scene("lamp"), image=Image.new("RGB", (20, 20), "red"))
    chat.send("add the lamp")
    chat.open(scene=scene("vase"), image=Image.new("RGB", (20, 20), "blue"))
    chat.send("add the vase")
    assert [line.description for line in chat.context.cart.lines] == ["lamp", "vase"]
    assert "don't see a lamp" in chat.send("where is the lamp?").reply
    chat.send("remove the lamp")
    assert [line.description for line in chat.context.cart.lines] == ["vase"]


def test_a_simmc_scene_is_a_shop(shop, data):
    (path,) = (data / "simmc2/scenes").glob("cloth_store_1416238_woman_4_11_scene.json")
    chat = shop(scene=path)
    assert chat.context.picture is not None
    reply = chat.send("How much is the jacket?")
    assert reply.asks and {each.attributes["kind"] for each in reply.candidates} == {"jacket"}
    chosen = reply.candidates[2]
    reply = chat.send("3")
    assert ids(reply) == [chosen.id] and f"${chosen.attributes['price']:.2f}" in reply.reply


def test_the_trained_scorer_helps_in_simmc_scenes_but_finds_nothing_absent(shop, data):
    scene = shop(
        scene=data / "simmc2/scenes/cloth_store_1416238_woman_4_11_scene.json"
    ).context.scene
    graph = deixis.load("resolve", coreference={"embedder": None})

    rules = deixis.load("resolve", coreference={"use": "words", "embedder": None})

    def decide(utterance, by=graph):
        return by.invoke({"scene": scene, "utterance": utterance})["decision"]

    placed = decide("the jacket on the back wall")
    assert placed != decide("the jacket on the back wall", rules)
    assert placed.selected[0].text.endswith("jacket")
    assert decide("the leftmost jacket") == decide("the leftmost jacket", rules)
    assert decide("the sofa on the back wall").status == "none"


WORDS = """the a red jacket dress it one ones both other not no add remove how much is which cheaper
than like with in size M 2 0 $50 under left of next to between and or , ? 's compare cart that all
second top something make more what have you swap for x"""


def test_any_message_gets_a_reply(shop):
    chat = shop()

    @given(
        st.lists(st.sampled_from(WORDS.split()), min_size=1, max_size=9).map(" ".join) | st.text()
    )
    def check(message):
        if message.strip():
            reply = chat.send(message)
            assert reply.reply and reply.asks == bool(reply.candidates or reply.choices)

    check()
