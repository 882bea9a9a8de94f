"""The words of a referring phrase, other than the names of kinds."""

from deixis.tools.words import word_set


def _meanings(text: str) -> dict[str, str]:
    """From "a b c, d e": each word with the first of its group."""
    return {word: group.split()[0] for group in text.split(",") for word in word_set(group)}


COLOURS = _meanings("""
    black ebony blackish, white ivory cream off_white whitish, grey gray silver charcoal slate
    greyish, brown chocolate bronze chestnut mocha brownish, beige tan khaki camel sand taupe
    oatmeal, red maroon burgundy crimson scarlet reddish, orange rust coral peach amber terracotta,
    yellow gold golden mustard yellowish, green olive lime emerald mint sage greenish, blue navy
    teal turquoise cyan indigo cobalt aqua bluish, purple violet lavender lilac plum mauve, pink
    magenta fuchsia blush pinkish
""")
"""Each colour word with its basic colour."""
CLOSE_COLOURS = frozenset(
    word_set(pair)
    for pair in (
        *("black grey", "white grey", "white beige", "brown beige", "brown orange", "brown red"),
        *("red orange", "red pink", "pink purple", "yellow orange", "yellow beige", "blue purple"),
    )
)
SHADES = _meanings("dark darker darkest, light lighter lightest pale paler")
MATERIALS = _meanings("""
    leather, suede, denim, wool woollen woolen merino, cotton, linen, silk, cashmere, polyester,
    nylon, velvet, fleece, wood wooden, oak, walnut, pine, metal metallic, steel, plastic, ceramic,
    marble
""")
PATTERNS = _meanings("""
    plain solid, striped stripe stripy stripey, checked check checkered chequered plaid tartan,
    spotted spot spotty dotted dot polka, floral flowery flowered, camouflage camo
""")

PLACES = _meanings("""
    left leftmost left_most lefthand, right rightmost right_most righthand, middle centre center
    central, top upper topmost top_most highest higher uppermost, bottom bottom_most lower lowest,
    front foreground closest nearest closer nearer closest_to_us closest_to_me nearest_to_us
    nearest_us closest_to_camera closest_to_the_camera nearest_the_camera nearest_to_the_camera,
    back background rear farthest furthest farther further far furthest_away farthest_away
    furthest_from_us farthest_from_us furthest_from_the_camera farthest_from_the_camera, end edge
""")
AROUND_PLACES = word_set("side hand most corner row part half area very")
RANKINGS = _meanings("""
    cheap cheaper cheapest least_expensive less_expensive inexpensive affordable most_affordable
    more_affordable budget lowest_priced lowest_price lower_priced, expensive most_expensive
    more_expensive pricier priciest dearer dearest pricey costliest highest_priced highest_price,
    best better best_rated better_rated top_rated highest_rated higher_rated highly_rated well_rated
    best_reviewed best_rating highest_rating better_rating higher_rating best_reviews better_reviews
    most_popular good_rating good_ratings good_reviews high_rating high_ratings great_reviews, worst
    worse worst_rated lowest_rated lower_rated lowest_rating worst_rating, big bigger biggest large
    larger largest huge, small smaller smallest little tiny, tall taller tallest longer longest,
    shorter shortest
""")
RELATIONS = _meanings("""
    near next_to beside by close_to closest_to nearest_to closer_to alongside adjacent_to against
    right_next_to, far_from furthest_from farthest_from away_from, above over, below under
    underneath beneath, behind, in_front_of, between, in_between, on on_top_of atop in inside at,
    with holding wearing carrying
""") | {"in between": "between"}

DEFINITE = word_set("the this that these those my our both his her their")
INDEFINITE = word_set("a an any some another all every each which what many")
PRONOUNS = word_set("it its them they he she him")
PLURAL = word_set("""
    these those them they their ones things items products objects options stuff gifts presents
    category section department all every
""")
ONES = word_set("""
    one ones thing things item items product products object objects option options piece pieces
    pair pairs stuff gift gifts present presents category section department
""")
UNITS = word_set("""
    pair pairs kind kinds sort type bottle bottles pack packs box boxes set sets can cans
""")
"""What "of" can follow in a quantity: "two pairs of socks"."""
PORTIONS = word_set("piece slice half pile bunch stack heap chunk portion")
BODY_PARTS = word_set("head face hair beard arm hand shoulder elbow leg knee foot feet torso")
SOMETHING = word_set("something anything everything anyone anybody")
OTHER = word_set("other others another different else remaining")
EMPTY_ADJECTIVES = word_set("""
    nice lovely cool cute pretty beautiful great good new same fancy stylish awesome gorgeous
    particular coloured colored looking very really quite bright whole entire main visible kind
    kinds sort sorts type types exact full
""")

FACETS = _meanings("""
    price prices priced cost costs pricing, sizes size sizing, brand brands maker manufacturer makes
    designer label, rating ratings rated review reviews reviewed star stars score, colour colours
    color colors shade, material materials fabric made, pattern patterns, stock inventory
    availability available
""")
"""Words for what can be looked up, each with its attribute."""
MEASURES = _meanings("""
    weight weigh weighs heavy, height tall high, width wide, length long, depth deep, dimensions
    measurements, author wrote written,
    origin country, care washing
""")
"""Other words for the columns that some catalogues have."""
SETTING = word_set("""
    picture photo image scene photograph pic view frame shop store catalogue catalog cart total
    difference differences details detail information info question help name sale display order
    checkout moment way room quantity amount
""")
"""Nouns that name the conversation's own setting, and never an object in it."""
FUNCTION_WORDS = word_set("""
    i me we us you your yours mine myself is are was were be been am 's 'd 'll 're 'm 've do does
    did don't doesn't didn't dont isn't aren't can can't could will won't would should shall may
    might must have has had haven't got what whats who whose where when why how whether if so than
    then as and or but nor not no yes yeah yep nope ok okay oh um uh hmm well please thanks thank
    sorry hi hello hey there here to of for from about into onto out off up down away again also too
    just only still now today maybe perhaps actually instead much more less most least versus vs
    plus per without except like want wanted need needed love prefer think know wonder wondering
    mean meant say said tell show showed shown give get find see look looks seem seems come comes go
    goes buy buying purchase add added put take remove delete drop keep make change compare compared
    comparing recommend recommended recommendation recommendations suggest suggestion suggestions
    describe list sell sells carry offer pay let try pick choose match matches matching similar
    interested browse search searching count mentioned asked talked earlier before previously ago
    together altogether worth rid wear fit fits called located cancel empty clear alternative
    alternatives anymore sure sorted changed set update replace swap switch bye goodbye
""")
