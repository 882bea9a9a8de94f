"""Names for kinds of thing: which mean the same, which are close, and which cover others."""

import re
from functools import lru_cache

from deixis.tools.words import singular, word_set


def _stem(name: str) -> str:
    return " ".join(map(singular, re.split("[-_ ]", name)))


def _groups(text: str) -> list[list[str]]:
    return [[_stem(name) for name in group.split()] for group in text.split(",")]


# The first name in each group stands for the rest.
_SAME = _groups("""
    jacket, coat overcoat, hoodie hoody hooded_sweatshirt, sweater jumper pullover, shirt, blouse,
    t_shirt tshirt tee tee_shirt, tank_top tanktop tank camisole singlet, vest waistcoat gilet,
    suit, dress frock, skirt, jeans denims, trousers pants slacks, shorts, joggers sweatpants, hat,
    scarf, shoes, boots, sneakers trainers, gloves mittens, socks, belt, tie necktie, glasses
    spectacles eyeglasses, watch wristwatch, handbag purse, backpack rucksack knapsack, suitcase
    luggage, wallet, necklace, bracelet, ring, earrings, swimsuit swimming_costume, pyjamas pajamas,
    helmet, apron, person human somebody someone, bicycle bike, car automobile, motorcycle
    motorbike, airplane aeroplane plane jet aircraft, bus, train locomotive, truck lorry, boat ship,
    traffic_light stoplight, fire_hydrant hydrant, stop_sign, parking_meter, bench, bird, cat kitty,
    dog doggy, horse, sheep, cow cattle, elephant, bear, zebra, giraffe, umbrella parasol, frisbee,
    skis, snowboard, sports_ball ball, kite, baseball_bat bat, baseball_glove mitt, skateboard,
    surfboard, tennis_racket racket racquet, bottle, wine_glass wineglass glass, cup, fork, knife,
    spoon, bowl, banana, apple, sandwich, orange, broccoli, carrot, hot_dog hotdog, pizza, donut
    doughnut, cake, chair, couch sofa settee loveseat, potted_plant plant houseplant, bed, table,
    toilet, tv television telly, laptop, mouse, remote remote_control, keyboard, cell_phone phone
    cellphone smartphone mobile_phone, microwave, oven stove cooker, toaster, sink basin,
    refrigerator fridge, book, clock, vase, scissors, teddy_bear teddy, hair_drier hair_dryer
    hairdryer, toothbrush, lamp, rug carpet area_rug, shelves bookcase bookshelf shelving, cabinet
    cupboard, basket, bin trash_can dustbin, box, camera, candle, curtain drapes, door, fan,
    fireplace, flower, guitar, headphones headset, ladder, mirror, pan skillet, painting artwork,
    pillow cushion, plate, printer, radiator, sign, towel, toy, tree, window, kettle, teapot,
    blanket, case, cover, charger, cable, holder, strap, rack rail, hanger, collar, lid, lock, pump,
    bulb, opener, hook, brush, mat, cleaner, polish, liner, frame, refill, kit, adapter
""")
# Each of the later names is a sort of the first.
_SORTS = _groups("""
    person man woman boy girl child kid baby toddler guy lady gentleman dude player skier surfer
    rider batter catcher umpire pitcher adult teenager female male, dog puppy, cat kitten, cow calf
    bull, sheep lamb ram, horse pony foal, bird duck goose pigeon gull seagull parrot swan, bear
    cub, car taxi suv sedan, truck van pickup, motorcycle scooter moped, cup mug teacup, sandwich
    burger, cake cupcake, sports_ball football basketball baseball, chair armchair stool
    couch_chair, table dining_table desk coffee_table end_table side_table nightstand, tv monitor
    screen, cabinet wardrobe dresser, jacket blazer bomber windbreaker anorak, coat parka raincoat
    trench, sweater cardigan sweatshirt turtleneck, shirt polo, dress gown sundress, hat cap beanie
    fedora, trousers jeans chinos joggers leggings, shoes boots sneakers sandals heels loafers
    slippers, glasses sunglasses, handbag tote clutch satchel, laptop notebook
""")
# The first name covers the rest, but nobody would call one of the rest by another's name.
_FAMILIES = _groups("""
    top shirt t_shirt blouse tank_top sweater hoodie vest, bottoms trousers shorts skirt, outerwear
    jacket coat, knitwear sweater, footwear shoes, headwear hat, clothes top bottoms outerwear dress
    suit swimsuit pyjamas socks hat scarf shoes gloves, clothing clothes, garment clothes, apparel
    clothes, outfit clothes, bag handbag backpack suitcase, jewellery necklace bracelet ring
    earrings, jewelry jewellery, accessory bag hat scarf belt tie gloves glasses watch wallet
    jewellery umbrella, seat chair couch bench, furniture seat table bed shelves cabinet lamp rug,
    pet cat dog bird, animal pet horse sheep cow elephant bear zebra giraffe, vehicle bicycle car
    motorcycle airplane bus train truck boat, fruit banana apple orange, vegetable broccoli carrot,
    dessert cake donut, food fruit vegetable dessert sandwich hot_dog pizza, drink cup bottle
    wine_glass, cutlery fork knife spoon, utensil cutlery, dish plate bowl, appliance microwave oven
    toaster refrigerator kettle, computer laptop, light lamp traffic_light, electronics tv laptop
    mouse remote keyboard cell_phone camera headphones printer, device electronics, board skateboard
    surfboard snowboard, stuffed_animal teddy_bear, slice pizza cake
""")
_CLOSE = _groups("""
    jacket coat, jacket suit, jacket hoodie, hoodie sweater, shirt t_shirt, shirt blouse, blouse
    t_shirt, tank_top vest, handbag backpack, cup wine_glass, bicycle motorcycle, car truck,
    potted_plant flower, tv computer, oven microwave, sign stop_sign, toy teddy_bear, bear
    teddy_bear, painting picture, gloves baseball_glove
""")

_CANONICAL = {name: group[0] for group in _SAME for name in group}
_PARENT = {name: group[0] for group in _SORTS for name in group[1:]}
_MEMBERS = {group[0]: group[1:] for group in _FAMILIES}
NOUNS = frozenset({*_CANONICAL, *_PARENT, *_MEMBERS})
"""Every name, in the singular."""
MASS_NOUNS = word_set("""
    clothing apparel outerwear knitwear footwear headwear jewellery jewelry furniture food cutlery
""")

EASILY_MISSED = word_set("""
    lamp rug shelf cabinet basket bin box camera candle curtain door fan fireplace flower guitar
    headphone ladder mirror pan painting pillow plate printer radiator sign towel toy tree window
    kettle teapot blanket case cover charger cable holder strap rack hanger collar lid glasses watch
    wallet necklace bracelet ring earring belt light food
""")
"""Kinds that a COCO detector has no class for, so that finding none proves little."""

SAME, CLOSE = 1.0, 0.6
"""How well a word fits a kind."""
VAGUER = 0.7
"""The fit of "woman" to what is known only as a person."""


def canonical(name: str) -> str:
    return _CANONICAL.get(name, name)


@lru_cache(maxsize=1 << 16)
def fit(said: str, kind: str) -> float:
    """How well a noun names a thing of some kind, from 0 to 1."""
    said, kind = canonical(_stem(said)), canonical(_stem(kind))
    parent = _PARENT.get(kind, kind)
    if said in (kind, parent):
        return SAME
    if any(fit(member, kind) == SAME for member in _MEMBERS.get(said, ())):
        return SAME
    if _PARENT.get(said) == kind:
        return VAGUER
    return CLOSE if any({said, parent} == set(pair) for pair in _CLOSE) else 0.0


def is_particular(noun: str) -> bool:
    """Whether a noun is a known kind, and not a whole family of them."""
    return noun in NOUNS and noun not in _MEMBERS


def is_clothing(noun: str) -> bool:
    return fit("clothes", noun) == SAME or noun in ("helmet", "apron", "top", "uniform", "jersey")
