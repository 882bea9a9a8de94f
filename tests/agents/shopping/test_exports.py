"""Each system's export, in the forms that its docs allow and the shared files don't show."""

import json
from datetime import UTC, datetime

import pytest

from deixis import UserError
from deixis.agents.shopping.catalogue.reading import read_catalogue


@pytest.fixture
def offers(written):
    """Each variant as its product's name, its SKU, its options, its price today and its stock."""

    def read(text, name="export.csv"):
        products = read_catalogue(written(text, name)).products
        assert "SECRET" not in "".join(each.model_dump_json() for each in products)
        return [
            (each.attributes["name"], v.sku, v.options, v.price_at(datetime.now(UTC)), v.stock)
            for each in products
            for v in each.variants
        ]

    return read


SHOPIFY = """
tee,Tee,<p>Soft</p>,TRUE,active,Size,S,'001,shopify,1,deny,10.00,12.00,SECRET,
tee,,,,,,M,002,shopify,-1,CONTINUE,10.00,,SECRET,
tee,,,,,,L,003,,0,deny,11.00,,SECRET,
tee,,,,,,,,,,,,,,https://example.com/back.jpg
cap,SECRET cap,,TRUE,draft,Title,Default Title,,,,,5,,,
hat,SECRET hat,,FALSE,active,Title,Default Title,,,,,5,,,
"""
TEES = [
    ("Tee", "001", {"size": ["S"]}, 10, 1),
    ("Tee", "002", {"size": ["M"]}, 10, "backorder"),
    ("Tee", "003", {"size": ["L"]}, 11, "yes"),
]


@pytest.mark.parametrize(
    "header",
    [
        "Handle,Title,Body (HTML),Published,Status,Option1 Name,Option1 Value,Variant SKU,"
        "Variant Inventory Tracker,Variant Inventory Qty,Variant Inventory Policy,Variant Price,"
        "Variant Compare At Price,Cost per item,Image Src",
        "URL handle,Title,Description,Published on online store,Status,Option1 name,Option1 value,"
        "SKU,Inventory tracker,Inventory quantity,Continue selling when out of stock,Price,"
        "Compare-at price,Cost per item,Product image URL",
    ],
)
def test_shopifys_csv(offers, header):
    assert offers(header + SHOPIFY) == TEES


def test_shopifys_json_gives_variant_ids(offers, written):
    def listed(*variants):
        own = [{"id": 40 + at, "price": "10.00", "sku": f"00{at}"} | e for at, e in variants]
        tee = {"title": "Tee", "handle": "tee", "options": [{"name": "Size"}], "variants": own}
        draft = tee | {"title": "SECRET", "handle": "next", "published_at": None}
        return json.dumps({"products": [tee | {"published_at": "2026-01-01"}, draft]})

    storefront = listed(
        (1, {"option1": "S", "available": True}), (2, {"option1": "M", "available": False})
    )
    assert [each[-1] for each in offers(storefront, "products.json")] == ["yes", "no"]
    counted = {"inventory_management": "shopify", "inventory_quantity": 1}
    admin = listed(
        (1, {"option1": "S", "inventory_policy": "deny"} | counted),
        (2, {"option1": "M", "inventory_policy": "continue"} | counted | {"inventory_quantity": 0}),
        (3, {"option1": "L", "inventory_management": None, "price": "11.00"}),
    )
    assert offers(admin, "products.json") == TEES
    [tee] = read_catalogue(written(admin, "products.json")).products
    assert [each.id for each in tee.variants] == ["41", "42", "43"]


WOO = """ID,Type,SKU,Name,Published,In stock?,Stock,Backorders allowed?,Sale price,Regular price,\
Date sale price ends,Parent,Attribute 1 name,Attribute 1 value(s),Attribute 1 visible,Purchase note
8,variation,,Mug - Tall,1,1,,0,,"12,50",,id:7,Shape,"Tall\\, narrow",,
7,variable,,Mug,1,1,3,0,,,,,Shape,"Tall\\, narrow, Low, Wide",1,SECRET
9,variation,low,Mug - Low,1,1,1,0,8,10,2020-01-31 23:59:59,id:7,Shape,Low,,
10,variation,SECRET,Mug - Wide,0,1,,0,,10,,id:7,Shape,Wide,,
11,simple,jug,Jug,1,backorder,0,notify,8,10,2999-01-31 0:00:00,,Mould,SECRET,0,
12,simple,SECRET,Vase,'-1,1,,0,,10,,,,,,
13,variable,SECRET2,Bowl,2,1,,0,,,,,Shape,Low,1,
14,variation,SECRET3,Bowl - Low,1,1,,0,,10,,SECRET2,Shape,Low,,
"""


def test_woocommerce(offers):
    assert offers(WOO) == [
        ("Mug", "", {"shape": ["Tall, narrow"]}, 12.5, 3),
        ("Mug", "low", {"shape": ["Low"]}, 10, 1),
        ("Jug", "jug", {}, 8, "backorder"),
    ]


MAGENTO = """sku,store_view_code,product_type,name,product_online,visibility,price,special_price,\
special_price_to_date,additional_attributes,qty,is_in_stock,manage_stock,use_config_manage_stock,\
configurable_variations
T-S,,simple,Tee-S,1,Not Visible Individually,20,15,1/2/20,"cost=SECRET,size=S",1.0000,1,0,1,
T-M,,simple,Tee-M,1,Not Visible Individually,20,15,12/31/60,cost=SECRET,9,0,1,1,
T-L,,simple,Tee-L,2,Not Visible Individually,20,,,,9,1,1,1,
T,,configurable,Tee,1,"Catalog, Search",,,,"material=Wool, boiled,margin=SECRET",0,1,1,1,\
"sku=T-S,size=S|sku=T-M,size=M|sku=T-L,size=L"
T,fr,configurable,SECRET,,,,,,,,,,,
B,,simple,Belt,1,Catalog,9,12,,"material=""Hide"",cost=""SECRET""\",0,1,0,0,
P,,simple,SECRET,1,Not Visible Individually,9,,,,5,1,1,1,
"""


def test_magento(offers, written):
    assert offers(MAGENTO) == [
        ("Tee", "T-S", {"size": ["S"]}, 20, 1),
        ("Tee", "T-M", {"size": ["M"]}, 15, "no"),
        ("Belt", "B", {}, 9, "yes"),
    ]
    products = read_catalogue(written(MAGENTO)).products
    assert [each.attributes["material"] for each in products] == ["Wool, boiled", "Hide"]


SQUARE = """
Token,Item Name,Variation Name,SKU,Square Online Item Visibility,Price,Online Sale Price,Archived,\
Default Unit Cost,Enabled Pier,Current Quantity Pier,Enabled Mall,Current Quantity Mall
A,Tee,Small,s,visible,10.00,8.00,N,SECRET,Y,1,Y,2
B,Tee,Large,l,visible,12.00,,N,SECRET,Y,0,N,5
C,Repair,Regular,,,variable,,N,,Y,,Y,
D,SECRET,Regular,,hidden,3,,N,,Y,,Y,
E,SECRET 2,Regular,,visible,3,,Y,,Y,,Y,
"""


def test_square(offers):
    assert offers(SQUARE) == [
        ("Tee", "s", {"size": ["Small"]}, 8, 3),
        ("Tee", "l", {"size": ["Large"]}, 12, 0),
        ("Repair", "", {}, None, "yes"),
    ]


def test_a_google_feed_is_the_same_as_text_rss_and_atom(offers):
    names = "id item_group_id title price sale_price sale_price_effective_date availability color"
    names = [*names.split(), "cost_of_goods_sold"]
    over, on = (f"2020-01-01T00:00-0800/{year}-01-31T23:59-0800" for year in (2020, 2999))
    rows = [
        ["a", "G", "Red Ridge cap", "9.00 EUR", "5.00 EUR", over, "in stock", "Red", "SECRET"],
        ["b", "g", "Blue Ridge cap", "9.00 EUR", "5.00 EUR", on, "preorder", "Blue", "SECRET"],
    ]
    right = [
        ("Ridge cap", "a", {"colour": ["Red"]}, 9, "yes"),
        ("Ridge cap", "b", {"colour": ["Blue"]}, 5, "backorder"),
    ]
    header = [name.replace("_", " ") for name in names]
    assert offers("\n".join(map("\t".join, [header, *rows])), "feed.tsv") == right
    cells = ["".join(f"<g:{n}>{v}</g:{n}>" for n, v in zip(names, r, strict=True)) for r in rows]
    for root, item in (("rss", "item"), ("feed", "entry")):
        items = "".join(f"<{item}>{each}</{item}>" for each in cells)
        feed = f'<{root} xmlns:g="http://base.google.com/ns/1.0">{items}</{root}>'
        assert offers(feed, "feed.xml") == right
    with pytest.raises(UserError, match="not valid XML"):
        offers(feed[:-9], "feed.xml")
