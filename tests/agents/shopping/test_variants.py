"""Buying a product's variants, while the catalogue changes."""

import shutil
from datetime import UTC, datetime, timedelta
from time import sleep

import pytest
from hypothesis import given
from hypothesis import strategies as st

import deixis
from deixis.agents.conversation import Conversation
from deixis.agents.shopping.catalogue import keeping
from deixis.graphs.turn import Request
from deixis.language import object_index

TABLE = """sku,variant id,name,colour,size,price,stock
N-S,11,Ridge hoodie,Navy Blue,S,$40,2
N-M,12,Ridge hoodie,Navy Blue,M,$40,0
N-L,13,Ridge hoodie,Navy Blue,L,$44,1
G-S,14,Ridge hoodie,Gray,S,$40,5
G/M,15,Ridge hoodie,Gray,M,$40,5
H,,Straw hat,,,$9,3
"""


def after(chat, script):
    return [chat.send(message) for message in script.split(" | ")][-1]


def cart(chat):
    return " ".join(f"{line.quantity}x{line.sku}" for line in chat.context.cart.lines)


@pytest.mark.parametrize(
    ("script", "held"),
    [
        ("add the hoodie in navy, size small", "1xN-S"),
        ("add the hoodie | S | grey", "1xG-S"),
        ("add the hoodie | navy in a large", "1xN-L"),
        ("add the hoodie in L", "1xN-L"),
        ("add the navy hoodie in M", ""),
        ("add the navy hoodie in L | add another", "1xN-L"),
        ("add the navy hoodie in S | make it grey", "1xG-S"),
        ("add the navy hoodie in S and the grey hoodie in S", "1xN-S 1xG-S"),
        ("add the navy hoodie in S | add the grey hoodie in S | remove the navy one", "1xG-S"),
        ("does the hoodie come in grey? | add it in M", "1xG/M"),
        ("add N-L", "1xN-L"),
    ],
)
def test_the_cart_holds_the_variant_that_was_meant(shop, written, script, held):
    chat = shop(catalogue=written(TABLE))
    assert not after(chat, script).asks
    assert cart(chat) == held


def test_only_open_options_are_asked_for_with_the_values_that_are_left(shop, written):
    question = shop(catalogue=written(TABLE)).send("add the navy hoodie")
    assert question.choices == ["S", "L"] and question.reply.endswith("M is sold out.")


@pytest.mark.parametrize(
    ("file", "script", "said"),
    [
        ("private-columns.csv", "how much are the boots?", "I can't find"),
        ("sale-and-stock.csv", "show me jackets under $60", "Harbour Jacket costs $59.99"),
        ("sale-and-stock.csv", "what's on sale?", "(on sale, was $79.99)"),
        ("sale-and-stock.csv", "add 5 Summit jackets in M", "only 1 of"),
        ("sale-and-stock.csv", "add the Meadow dress in 8", "out of stock"),
        ("sale-and-stock.csv", "add the jeans", "30/32 or 32/34"),
        ("row-per-size.csv", "how much is the jacket?", "S and M €79.99; L €84.99"),
        ("row-per-size.csv", "add the jacket | M", "size M is out of stock"),
        ("google-feed.xml", "add the trousers | yes", "size 10 ($41.00)"),
        ("google-feed.xml", "how much are the gloves?", "cost $18.00."),
        ("half-sizes.csv", "add the boots in size 5", "but not in 5"),
        ("currency-format.xlsx", "how much is item 00042?", "£19.90"),
        ("stock-thousands.csv", "is the hat in stock?", "(1,500 left)"),
        ("stock-thousands.csv", "what is sold out?", "There are 4"),
        ("section.csv", "how much is the jacket?", "79.99"),
        ("units-row.csv", "how much is the hat?", "19.00"),
        ("two-sheets.xlsx", "what do you sell?", "a jacket and a hat"),
        ("cp1252.csv", "how much is the jacket?", "£79.99"),
    ],
)
def test_the_shared_cases(shop, cases, file, script, said):
    assert said in after(shop(catalogue=cases / file), script).reply


def test_the_cart_never_holds_more_than_there_is(shop, written):
    agent, path = shop().agent, written(TABLE)
    stock = {row.split(",")[0]: int(row.split(",")[-1]) for row in TABLE.splitlines()[1:]}
    asked = st.fixed_dictionaries(
        {
            "quantity": st.integers(1, 4),
            "size": st.sampled_from("SML"),
            "options": st.sampled_from([["navy"], ["grey"]]),
        }
    )
    tools = st.sampled_from(["add_to_cart", "change_cart_item", "undo"])

    @given(st.lists(st.tuples(tools, asked), max_size=5))
    def check(steps):
        chat = Conversation(agent, catalogue=path)
        for tool, arguments in steps:
            chat.carry_out(Request(tool=tool, arguments=arguments, referents=["N-S"]))
        lines = chat.context.cart.lines
        assert all(sum(e.quantity for e in lines if e.sku == sku) <= stock[sku] for sku in stock)

    check()


@pytest.mark.parametrize("in_place", [True, False])
def test_the_shopper_hears_of_a_changed_catalogue_before_paying(shop, cases, tmp_path, in_place):
    path = shutil.copyfile(cases / "before-update.csv", tmp_path / "items.csv")
    chat = shop(catalogue=path)
    after(chat, "add the hat | add the handbag | add the boots in 40 | add another")
    if in_place:
        shutil.copyfile(cases / "after-update.csv", path)
    else:
        chat.open(catalogue=cases / "after-update.csv")
    hat, bag, boots, total, *_ = chat.send("checkout").reply.splitlines()
    assert "Hat" in hat and "sold out" in hat and "no longer sells" in bag
    assert "now $100.00, and was $110.00" in boots and "$200.00" in total
    assert "was" not in chat.send("undo").reply
    assert [(line.id, line.quantity, line.price) for line in chat.context.cart.lines] == [
        ("C", 1, 100)
    ]


def test_a_product_is_the_same_one_after_its_row_moves(shop, written):
    chat = shop(catalogue=written("name,price,stock\nHat,5,9\nMug,7,9\n"))
    after(chat, "add 3 hats | how much is the mug?")
    written("name,price,stock\nMug,7,9\nLamp,30,9\nHat,5,2\n")
    assert "now has 2 of the Hat" in chat.send("add it").reply
    assert [str(line) for line in chat.context.cart.lines] == [
        "2 x Hat (5.00 each)",
        "1 x Mug (7.00)",
    ]


def test_a_sale_ends_in_an_open_conversation(shop, written):
    chat = shop()
    chat.send("hello")
    end = datetime.now(UTC) + timedelta(seconds=2)
    chat.open(catalogue=written(f"name,price,sale price,sale ends\nHat,9,5,{end.isoformat()}\n"))
    assert "5.00" in chat.carry_out(Request(tool="add_to_cart", referents=[1])).reply
    sleep(max((end - datetime.now(UTC)).total_seconds(), 0))
    assert "now 9.00, and was 5.00" in chat.send("what's in my cart?").reply


def test_an_index_is_built_once_and_then_only_for_changed_rows(shop, written, monkeypatch):
    shop(catalogue=(path := written(TABLE)))
    keeping._open.clear()  # As in a new process.
    entries_of, indexed = object_index.entries_of, []
    monkeypatch.setattr(object_index, "entries_of", lambda e: indexed.append(e.id) or entries_of(e))
    with monkeypatch.context() as patch:
        patch.delattr(keeping, "read_catalogue")
        chat = shop(catalogue=path)
    written(TABLE.replace("Straw hat", "Felt hat"))
    assert "Felt hat" in chat.greeting + str(chat.context.items()) and indexed == ["H"]


def test_a_conversation_outlives_a_broken_file_and_its_index(shop, written, home, caplog):
    chat = shop(catalogue=(path := written(TABLE)))
    written(TABLE.replace("$9", "$8"))
    chat.send("add the hat")
    written("<html>Gateway timeout")
    assert "$8.00" in chat.send("how much is the hat?").reply and "as it last was" in caplog.text
    path.unlink()
    shutil.rmtree(home / "catalogues")
    keeping._open.clear()
    assert "$8.00" in chat.send("how much is the hat?").reply


@pytest.mark.parametrize(
    ("line", "link"),
    [("{variant_id}:{quantity}", "11:2,15:1"), ("{sku}x{quantity}", "N-Sx2,G%2FMx1")],
)
def test_checkout_hands_over_a_link_and_the_lines(shop, written, line, link):
    settings = {"checkout_link": "https://shop.example/cart/{lines}", "checkout_line": line}
    chat = shop(catalogue=written(TABLE), shopping=settings)
    reply = after(chat, "add two navy hoodies in S | add the grey hoodie in M | I'd like to pay")
    order = reply.data["checkout"]
    assert order["link"] == f"https://shop.example/cart/{link}" and order["link"] in reply.reply
    assert [(e["sku"], e["variant_id"]) for e in order["lines"]] == [("N-S", "11"), ("G/M", "15")]
    # The hat has no variant id, and a link that left it out would buy something else.
    assert bool(after(chat, "add the hat | checkout").data["checkout"]["link"]) == ("sku" in line)


def test_a_wrong_template_is_refused_at_once():
    with pytest.raises(deixis.UserError, match='Did you mean "variant_id"'):
        deixis.chat(shopping={"checkout_line": "{variantid}"})
