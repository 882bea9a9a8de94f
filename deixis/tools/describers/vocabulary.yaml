# What SigLIP chooses among, beside the detector's classes. Each phrase follows "a photo of".

# Kinds of object, each with the phrases that stand for it if its name alone won't do.
clothing:
  blouse:
  boots: [boots]
  coat:
  dress:
  hat: [a hat, a cap]
  hoodie:
  jacket:
  jeans: [jeans, a pair of jeans]
  joggers: [joggers]
  scarf:
  shirt: [a shirt, a folded shirt]
  shoes: [shoes, a shoe]
  shorts: [shorts]
  skirt:
  suit:
  sweater: [a sweater, a folded sweater]
  t-shirt:
  tank top:
  trousers: [trousers]
  vest:
furniture:
  bed:
  cabinet: [a cabinet, a wall cupboard]
  chair:
  couch:
  desk:
  dining table:
  lamp:
  rug: [a rug, a carpet]
  shelves: [shelves]
  table:
other:
  basket:
  bin: [a rubbish bin]
  box:
  camera:
  candle:
  curtain:
  door:
  fan: [an electric fan]
  fireplace:
  flower:
  glasses: [glasses]
  guitar:
  handbag:
  headphones: [headphones]
  ladder:
  mirror:
  pan:
  person: [a person, a man, a woman]
  picture: [a framed picture]
  pillow:
  plate:
  printer:
  radiator:
  sign:
  towel:
  toy:
  tree:
  watch:
  window:

# Not objects, but what a garment looks like when others on its rail hide most of it.
hidden_clothing: [a clothes rack, a close-up of fabric, an empty clothes hanger]

background:
  [a wall, a floor, a ceiling, the sky, grass, a road, water, a blurry background, a shadow,
   a wooden panel, an empty shelf, a room, a street, a landscape, a clothes shop, a metal pole,
   a hand, a face, a piece of food, a building, a plain colour]

# Whole pictures.
clothes_on_show:
  [a clothing store, clothes hanging on a rack, clothes on display in a shop,
   a wardrobe full of clothes, an illustration of clothes in a shop,
   a product photo of a piece of clothing, shoes on display in a shop]
everyday:
  [a living room, a kitchen, a bedroom, a bathroom, an office, a street, people, a person,
   an animal, food, a vehicle, a sports game, a landscape, an everyday object, a furniture store]
