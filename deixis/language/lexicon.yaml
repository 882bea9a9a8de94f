# The English words that deixis knows without a model. In a mapping, each listed word means its key.

# The basic colours, each with other words that are nearly always meant as a colour. Trained
# describer heads depend on this order.
colours:
  black: []
  white: []
  grey: [gray, silver]
  brown: []
  beige: [tan]
  red: [maroon]
  orange: []
  yellow: [golden]
  green: []
  blue: [teal, turquoise]
  purple: [violet]
  pink: []

# Further words for each colour. Many also name a thing, as "sand" does.
shade_names:
  black: [blackish, ebony]
  white: [cream, ivory, off white, whitish]
  grey: [charcoal, greyish, slate]
  brown: [bronze, brownish, chestnut, chocolate, mocha]
  beige: [camel, khaki, oatmeal, sand, taupe]
  red: [burgundy, crimson, reddish, scarlet]
  orange: [amber, coral, peach, rust, terracotta]
  yellow: [gold, mustard, yellowish]
  green: [emerald, greenish, lime, mint, olive, sage]
  blue: [aqua, bluish, cobalt, cyan, indigo, navy]
  purple: [lavender, lilac, mauve, plum]
  pink: [blush, fuchsia, magenta, pinkish]

# Colours that people mistake for each other.
close_colours: [[beige, brown], [beige, white], [beige, yellow], [black, grey], [blue, purple],
  [brown, orange], [brown, red], [grey, white], [orange, red], [orange, yellow], [pink, purple],
  [pink, red]]

shades:
  dark: [darker, darkest]
  light: [lighter, lightest, pale, paler]

materials:
  leather: []
  suede: []
  denim: []
  wool: [merino, woolen, woollen]
  cotton: []
  linen: []
  silk: []
  cashmere: []
  polyester: []
  nylon: []
  velvet: []
  fleece: []
  wood: [wooden]
  oak: []
  walnut: []
  pine: []
  metal: [metallic]
  steel: []
  plastic: []
  ceramic: []
  marble: []

patterns:
  plain: [solid]
  striped: [stripe, stripey, stripy]
  checked: [check, checkered, chequered, plaid, tartan]
  spotted: [dot, dotted, polka, spot, spotty]
  floral: [flowered, flowery]
  camouflage: [camo]

# Where in a picture something is.
places:
  left: [left most, lefthand, leftmost]
  right: [right most, righthand, rightmost]
  middle: [center, central, centre]
  top: [higher, highest, top most, topmost, upper, uppermost]
  bottom: [bottom most, lower, lowest]
  front: [closer, closest, closest to camera, closest to me, closest to the camera, closest to us,
    foreground, nearer, nearest, nearest the camera, nearest to the camera, nearest to us,
    nearest us]
  back: [background, far, farther, farthest, farthest away, farthest from the camera,
    farthest from us, further, furthest, furthest away, furthest from the camera, furthest from us,
    rear]
  end: [edge]

# Where something is, relative to another thing.
relations:
  near: [adjacent to, against, alongside, beside, by, close to, closer to, closest to, nearest to,
    next to, right next to]
  far from: [away from, farthest from, furthest from]
  above: [over]
  below: [beneath, under, underneath]
  behind: []
  in front of: []
  between: [in between]
  "on": [at, atop, in, inside, on top of]
  with: [carrying, holding, wearing]

rankings:
  cheap: [affordable, budget, cheaper, cheapest, inexpensive, least expensive, less expensive,
    lower priced, lowest price, lowest priced, more affordable, most affordable]
  expensive: [costliest, dearer, dearest, highest price, highest priced, more expensive,
    most expensive, pricey, pricier, priciest]
  best: [best rated, best rating, best reviewed, best reviews, better, better rated, better rating,
    better reviews, good rating, good ratings, good reviews, great reviews, high rating,
    high ratings, higher rated, higher rating, highest rated, highest rating, highly rated,
    most popular, top rated, well rated]
  worst: [lower rated, lowest rated, lowest rating, worse, worst rated, worst rating]
  big: [bigger, biggest, huge, large, larger, largest]
  small: [little, smaller, smallest, tiny]
  tall: [longer, longest, taller, tallest]
  shorter: [shortest]

# What can be looked up, by attribute.
facets:
  price: [cost, costs, priced, prices, pricing]
  sizes: [size, sizing]
  brand: [brands, designer, label, maker, makes, manufacturer]
  rating: [rated, ratings, review, reviewed, reviews, score, star, stars]
  colour: [color, colors, colours, shade]
  material: [fabric, made, materials]
  pattern: [patterns]
  stock: [availability, available, inventory]

# Other words for the columns that some catalogues have.
measures:
  weight: [heavy, weigh, weighs]
  height: [high, tall]
  width: [wide]
  length: [long]
  depth: [deep]
  dimensions: [measurements]
  author: [written, wrote]
  origin: [country]
  care: [washing]

cardinals: [one, two, three, four, five, six, seven, eight, nine, ten, eleven, twelve]

ordinals: [first, second, third, fourth, fifth, sixth, seventh, eighth, ninth, tenth]

# Plurals that name one thing.
pairs: [binoculars, boots, chinos, curtains, drawers, dungarees, earbuds, earphones, earrings,
  glasses, gloves, goggles, headphones, heels, jeans, joggers, leggings, loafers, mittens, overalls,
  pajamas, pants, pliers, pyjamas, sandals, scissors, shelves, shoes, shorts, skis, slacks, slippers,
  sneakers, socks, sunglasses, sweatpants, tights, trainers, trousers]

# Nouns whose singular or plural the inflect library gets wrong.
plurals:
  hoodie: [hoodies]
  beanie: [beanies]
  onesie: [onesies]
  taxi: [taxis]
  ski: [skis]
  trouser: [trousers]
  chino: [chinos]
  pyjama: [pyjamas]
  pajama: [pajamas]
  scissor: [scissors]
  shorts: [shorts]
  glasses: [glasses]
  lens: [lenses]
  canvas: [canvases]
  christmas: [christmases]
  person: [people]

# Words that only pad a place: "the left-hand side".
around_places: [area, corner, half, hand, most, part, row, side, very]

definite: [both, her, his, my, our, that, the, their, these, this, those]

indefinite: [a, all, an, another, any, each, every, many, some, what, which]

pronouns: [he, him, it, its, she, them, they]

# Words that make a phrase plural.
plural: [all, category, department, every, gifts, items, objects, ones, options, presents, products,
  section, stuff, their, them, these, they, things, those]

# Nouns that stand in for any other.
ones: [category, department, gift, gifts, item, items, object, objects, one, ones, option, options,
  pair, pairs, piece, pieces, present, presents, product, products, section, stuff, thing, things]

# What "of" can follow in a quantity: "two pairs of socks".
units: [bottle, bottles, box, boxes, can, cans, kind, kinds, pack, packs, pair, pairs, set, sets,
  sort, type]

portions: [bunch, chunk, half, heap, piece, pile, portion, slice, stack]

body_parts: [arm, beard, elbow, face, feet, foot, hair, hand, head, knee, leg, shoulder, torso]

something: [anybody, anyone, anything, everything, something]

other: [another, different, else, other, others, remaining]

# Adjectives that tell no object from another.
empty_adjectives: [awesome, beautiful, bright, colored, coloured, cool, cute, entire, exact, fancy,
  full, good, gorgeous, great, kind, kinds, looking, lovely, main, new, nice, particular, pretty,
  quite, really, same, sort, sorts, stylish, type, types, very, visible, whole]

# Nouns that name the conversation's own setting, and never an object in it.
setting: [amount, cart, catalog, catalogue, checkout, detail, details, difference, differences,
  display, frame, help, image, info, information, moment, name, order, photo, photograph, pic,
  picture, quantity, question, room, sale, scene, shop, store, total, view, way]

# Words that are never part of a referring phrase.
function_words: ["'d", "'ll", "'m", "'re", "'s", "'ve", about, actually, add, added, again, ago,
  also, alternative, alternatives, altogether, am, and, anymore, are, aren't, as, asked, away, be,
  been, before, browse, but, buy, buying, bye, called, can, can't, cancel, carry, change, changed,
  choose, clear, come, comes, compare, compared, comparing, could, count, delete, describe, did,
  didn't, do, does, doesn't, don't, dont, down, drop, earlier, empty, except, find, fit, fits, for,
  from, get, give, go, goes, goodbye, got, had, has, have, haven't, hello, here, hey, hi, hmm, how,
  i, if, instead, interested, into, is, isn't, just, keep, know, least, less, let, like, list,
  located, look, looks, love, make, match, matches, matching, may, maybe, me, mean, meant,
  mentioned, might, mine, more, most, much, must, myself, need, needed, "no", nope, nor, not, now,
  of, "off", offer, oh, ok, okay, only, onto, or, out, pay, per, perhaps, pick, please, plus,
  prefer, previously, purchase, put, recommend, recommendation, recommendations, recommended,
  remove, replace, rid, said, say, search, searching, see, seem, seems, sell, sells, set, shall,
  should, show, showed, shown, similar, so, sorry, sorted, still, suggest, suggestion, suggestions,
  sure, swap, switch, take, talked, tell, than, thank, thanks, then, there, think, to, today,
  together, too, try, uh, um, up, update, us, versus, vs, want, wanted, was, we, wear, well, were,
  what, whats, when, where, whether, who, whose, why, will, without, won't, wonder, wondering,
  worth, would, yeah, yep, "yes", you, your, yours]

# Kinds of thing that have one name.
kinds: [jacket, shirt, blouse, suit, skirt, shorts, hat, scarf, shoes, boots, socks, belt, wallet,
  necklace, bracelet, ring, earrings, helmet, apron, bus, stop sign, parking meter, bench, bird,
  horse, sheep, elephant, bear, zebra, giraffe, frisbee, skis, snowboard, kite, skateboard,
  surfboard, bottle, cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange, broccoli,
  carrot, pizza, cake, chair, bed, table, toilet, laptop, mouse, keyboard, microwave, toaster, book,
  clock, vase, scissors, toothbrush, lamp, basket, box, camera, candle, door, fan, fireplace,
  flower, guitar, ladder, mirror, plate, printer, radiator, sign, towel, toy, tree, window, kettle,
  teapot, blanket, case, cover, charger, cable, holder, strap, hanger, collar, lid, lock, pump,
  bulb, opener, hook, brush, mat, cleaner, polish, liner, frame, refill, kit, adapter]

# Kinds of thing that have several names.
synonyms:
  coat: [overcoat]
  hoodie: [hoody, hooded sweatshirt]
  sweater: [jumper, pullover]
  t shirt: [tshirt, tee, tee shirt]
  tank top: [tanktop, tank, camisole, singlet]
  vest: [waistcoat, gilet]
  dress: [frock]
  jeans: [denims]
  trousers: [pants, slacks]
  joggers: [sweatpants]
  sneakers: [trainers]
  gloves: [mittens]
  tie: [necktie]
  glasses: [spectacles, eyeglasses]
  watch: [wristwatch]
  handbag: [purse]
  backpack: [rucksack, knapsack]
  suitcase: [luggage]
  swimsuit: [swimming costume]
  pyjamas: [pajamas]
  person: [human, somebody, someone]
  bicycle: [bike]
  car: [automobile]
  motorcycle: [motorbike]
  airplane: [aeroplane, plane, jet, aircraft]
  train: [locomotive]
  truck: [lorry]
  boat: [ship]
  traffic light: [stoplight]
  fire hydrant: [hydrant]
  cat: [kitty]
  dog: [doggy]
  cow: [cattle]
  umbrella: [parasol]
  sports ball: [ball]
  baseball bat: [bat]
  baseball glove: [mitt]
  tennis racket: [racket, racquet]
  wine glass: [wineglass, glass]
  hot dog: [hotdog]
  donut: [doughnut]
  couch: [sofa, settee, loveseat]
  potted plant: [plant, houseplant]
  tv: [television, telly]
  remote: [remote control]
  cell phone: [phone, cellphone, smartphone, mobile phone]
  oven: [stove, cooker]
  sink: [basin]
  refrigerator: [fridge]
  teddy bear: [teddy]
  hair drier: [hair dryer, hairdryer]
  rug: [carpet, area rug]
  shelves: [bookcase, bookshelf, shelving]
  cabinet: [cupboard]
  bin: [trash can, dustbin]
  curtain: [drapes]
  headphones: [headset]
  pan: [skillet]
  painting: [artwork]
  pillow: [cushion]
  rack: [rail]

# Each listed kind is a sort of its key, and may be called by that name.
sorts:
  person: [man, woman, boy, girl, child, kid, baby, toddler, guy, lady, gentleman, dude, player,
    skier, surfer, rider, batter, catcher, umpire, pitcher, adult, teenager, female, male]
  dog: [puppy]
  cat: [kitten]
  cow: [calf, bull]
  sheep: [lamb, ram]
  horse: [pony, foal]
  bird: [duck, goose, pigeon, gull, seagull, parrot, swan]
  bear: [cub]
  car: [taxi, suv, sedan]
  truck: [van, pickup]
  motorcycle: [scooter, moped]
  cup: [mug, teacup]
  sandwich: [burger]
  cake: [cupcake]
  sports ball: [football, basketball, baseball]
  chair: [armchair, stool, couch chair]
  table: [dining table, desk, coffee table, end table, side table, nightstand]
  tv: [monitor, screen]
  cabinet: [wardrobe, dresser]
  jacket: [blazer, bomber, windbreaker, anorak]
  coat: [parka, raincoat, trench]
  sweater: [cardigan, sweatshirt, turtleneck]
  shirt: [polo]
  dress: [gown, sundress]
  hat: [cap, beanie, fedora]
  trousers: [jeans, chinos, joggers, leggings]
  shoes: [boots, sneakers, sandals, heels, loafers, slippers]
  glasses: [sunglasses]
  handbag: [tote, clutch, satchel]
  laptop: [notebook]

# The key covers its members, but nobody would call one member by another's name.
families:
  top: [shirt, t shirt, blouse, tank top, sweater, hoodie, vest]
  bottoms: [trousers, shorts, skirt]
  outerwear: [jacket, coat]
  knitwear: [sweater]
  footwear: [shoes]
  headwear: [hat]
  clothes: [top, bottoms, outerwear, dress, suit, swimsuit, pyjamas, socks, hat, scarf, shoes,
    gloves]
  clothing: [clothes]
  garment: [clothes]
  apparel: [clothes]
  outfit: [clothes]
  bag: [handbag, backpack, suitcase]
  jewellery: [necklace, bracelet, ring, earrings]
  jewelry: [jewellery]
  accessory: [bag, hat, scarf, belt, tie, gloves, glasses, watch, wallet, jewellery, umbrella]
  seat: [chair, couch, bench]
  furniture: [seat, table, bed, shelves, cabinet, lamp, rug]
  pet: [cat, dog, bird]
  animal: [pet, horse, sheep, cow, elephant, bear, zebra, giraffe]
  vehicle: [bicycle, car, motorcycle, airplane, bus, train, truck, boat]
  fruit: [banana, apple, orange]
  vegetable: [broccoli, carrot]
  dessert: [cake, donut]
  food: [fruit, vegetable, dessert, sandwich, hot dog, pizza]
  drink: [cup, bottle, wine glass]
  cutlery: [fork, knife, spoon]
  utensil: [cutlery]
  dish: [plate, bowl]
  appliance: [microwave, oven, toaster, refrigerator, kettle]
  computer: [laptop]
  light: [lamp, traffic light]
  electronics: [tv, laptop, mouse, remote, keyboard, cell phone, camera, headphones, printer]
  device: [electronics]
  board: [skateboard, surfboard, snowboard]
  stuffed animal: [teddy bear]
  slice: [pizza, cake]

# Kinds that people mistake for each other.
close_kinds: [[jacket, coat], [jacket, suit], [jacket, hoodie], [hoodie, sweater], [shirt, t shirt],
  [shirt, blouse], [blouse, t shirt], [tank top, vest], [handbag, backpack], [cup, wine glass],
  [bicycle, motorcycle], [car, truck], [potted plant, flower], [tv, computer], [oven, microwave],
  [sign, stop sign], [toy, teddy bear], [bear, teddy bear], [painting, picture],
  [gloves, baseball glove]]

mass_nouns: [apparel, clothing, cutlery, food, footwear, furniture, headwear, jewellery, jewelry,
  knitwear, outerwear]

# Kinds that a COCO detector has no class for, so that finding none proves little.
easily_missed: [basket, belt, bin, blanket, box, bracelet, cabinet, cable, camera, candle, case,
  charger, collar, cover, curtain, door, earring, fan, fireplace, flower, food, glasses, guitar,
  hanger, headphone, holder, kettle, ladder, lamp, lid, light, mirror, necklace, painting, pan,
  pillow, plate, printer, rack, radiator, ring, rug, shelf, sign, strap, teapot, towel, toy, tree,
  wallet, watch, window]

# The terms that a coreference head has weights for, in the order of those weights. A colour or a
# direction also takes the words that it has above.
simmc:
  colours:
    black: []
    white: []
    grey: []
    blue: [denim]
    brown: []
    beige: []
    red: []
    maroon: [burgundy]
    pink: []
    purple: []
    violet: [lavender]
    green: []
    olive: []
    yellow: []
    orange: []
    wooden: [wood]
  patterns:
    light: [lighter, pale, bright]
    dark: [darker]
    dirty: []
    plain: [solid]
    striped: [stripe, stripes, striples, streaks]
    checkered: [plaid, checked]
    spotted: [spots, dotted, dots, polka]
    camouflage: [camo, army]
    floral: [leafy, flowery]
    holiday: [christmas, festive]
    diamond: [diamonds, argyle]
    patterned: [design, print, printed, star, graphic]
    multicolored: [colorful, tricolor]
    leather: []
    velvet: []
    knit: []
    sleeveless: []
    long: []
    short: []
    tall: []
    small: [little]
    round: [circular]
    metal: []
  kinds:
    jacket: []
    coat: [overcoat]
    hoodie: [hoody, hooded, sweatshirt]
    suit: [blazer]
    vest: []
    sweater: [jumper, cardigan]
    shirt: [polo]
    tshirt: [tee]
    blouse: []
    tanktop: [tank]
    garmenttop: []
    dress: [dresses, gown]
    skirt: []
    jeans: []
    trousers: [slacks]
    pants: []
    joggers: [sweatpants]
    hat: [cap, beanie]
    shoe: [sneaker, boot]
    rug: [arearug, carpet]
    bed: []
    chair: [seat]
    couchchair: [armchair, ottoman]
    sofa: [couch, couches, loveseat]
    table: [desk]
    coffeetable: []
    endtable: [nightstand]
    lamp: []
    shelves: [shelf, shelving, bookcase, bookshelf]
  places:
    left: []
    right: []
    middle: []
    top: [up, high, above]
    bottom: [low, down, below]
    front: [near, forefront, close]
    back: []
    wall: []
    rack: [carousel]
    table: [tables]
    shelf: [shelves, shelving]
    cubby: [cubbies, cubicle, compartment, cubbyhole, cube]
    cabinet: [closet, cupboard, wardrobe, dresser]
    display: [stand]
    floor: []
    row: [tier]
    hanging: [hang, hangs, hung]
    folded: []
    corner: []
    end: []
    mirror: []
    door: [window, entrance]
    counter: []
    partition: [divider]
  # How readily one term is said for another.
  nearness:
    0.8: [purple violet, jeans pants, trousers pants, joggers pants, chair couchchair,
      table coffeetable, table endtable, shirt tshirt, garmenttop blouse, garmenttop tanktop,
      garmenttop shirt, garmenttop tshirt]
    0.6: [red maroon, green olive, brown wooden, brown beige, jacket coat, shirt blouse,
      sofa couchchair, jacket suit, trousers joggers, garmenttop sweater, shirt tanktop]
    0.3: [black grey, white grey, red pink, purple pink, violet pink, maroon purple, maroon brown,
      orange brown, yellow beige, yellow orange, yellow brown, olive brown, white beige, red orange,
      jacket hoodie, coat hoodie, hoodie sweater, shirt sweater, jeans trousers, jeans joggers,
      blouse tshirt, blouse tanktop, vest shirt, vest jacket, coffeetable endtable, coat suit]

# Patterns for the set phrases by which an exam's option points at its place in the list.
list_pointers:
  - '\b(?:above|below|foregoing|preceding|previous)(?: (?:options?|answers?|choices?|statements?))?(?: (?:is|are) \w+)?\W*$'
  - '\bthe (?:former|latter|(?:first|last) (?:two|three))\W*$'
  - '\b(?:anteriores|précédent|ci-dessus|oben|obigen|acima|precedenti)'
  - 以上|上述|上記|выше
