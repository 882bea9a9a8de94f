# What the placeholders in the examples stand for. Every name and brand is invented.
roles: {the: item, a: item, thing: item, things: item, size: size, "n": quantity, need: need}
alone: [point, "yes", "no", undo, other, instead, else, more, if]
words:
  en:
    the: >-
      the $thing | the $thing | the $thing | the $thing | the $noun | the $noun | the $noun | the
      $things | the $nouns | that $thing | this $noun | those $nouns | the $colour one | the
      $quality one | the $noun $where | the $colour one $where | the $rank $noun | the $rank one |
      the $noun in $colour | the $name | $thing | $name $noun | the $noun by $brand
    a: >-
      a $thing | a $noun | a $noun | a $colour $noun | some $nouns | a pair of $pair
    thing: >-
      $noun | $noun | $noun | $colour $noun | $colour $noun | $name $noun | $material $noun |
      $quality $noun | $brand $noun | $colour $name $noun
    things: >-
      $nouns | $nouns | $nouns | $colour $nouns | $material $nouns | $name $nouns | $quality $nouns
    noun: >-
      jacket | coat | dress | shirt | t-shirt | tee | hat | cap | scarf | bag | handbag | purse |
      sweater | hoodie | skirt | belt | blouse | vest | parka | jumper | beanie | watch | necklace |
      wallet | kettle | toaster | blender | mug | frying pan | saucepan | chef's knife | cutting
      board | teapot | whisk | colander | coffee grinder | rice cooker | water bottle | lunch box |
      baking tray | sofa | couch | lamp | desk | chair | rug | bookcase | mirror | cushion | duvet |
      mattress | wardrobe | stool | coffee table | vase | candle | clock | towel | blanket | picture
      frame | drill | hammer | saw | ladder | wrench | tape measure | toolbox | screwdriver set |
      paint brush | spirit level | extension lead | torch | padlock | sander | glue gun | tent |
      backpack | stove | sleeping bag | lantern | compass | hammock | cooler | kayak | helmet | bike
      | pump | yoga mat | racket | football | skateboard | laptop | charger | phone case | speaker |
      keyboard | mouse | monitor | cable | camera | tablet | router | power bank | printer |
      microphone | leash | collar | dog bed | cat tree | fish tank | chew toy | bird feeder | hose |
      spade | rake | planter | watering can | fern | orchid | cactus | lawn mower | compost |
      shampoo | soap | lipstick | perfume | razor | sunscreen | toothbrush | serum | coffee | green
      tea | olive oil | honey | chocolate | cheese | wine | granola | hot sauce | pasta | novel |
      cookbook | notebook | pen | puzzle | board game | guitar | teddy bear | stroller | poster |
      painting | sculpture | umbrella | suitcase | light bulb | set | kit | top | ring
    nouns: >-
      $pair | $pair | jackets | coats | dresses | shirts | t-shirts | tees | hats | scarves | bags |
      caps | mugs | plates | glasses | knives | pans | bowls | towels | candles | chairs | lamps |
      cushions | screws | nails | batteries | hooks | brushes | tents | lanterns | pegs | cables |
      chargers | speakers | collars | treats | toys | pots | seeds | bulbs | plants | books | pens |
      notebooks | apples | eggs | tins | filters | tiles | bottles
    pair: >-
      jeans | boots | shoes | trainers | socks | gloves | shorts | trousers | headphones | sandals |
      sunglasses | scissors | pliers | curtains | earrings | leggings
    colour: >-
      red | blue | green | grey | gray | black | white | yellow | brown | navy | pink | orange |
      purple | beige | cream | silver | dark blue | light green | olive | teal
    material: >-
      wool | cotton | leather | silk | linen | denim | steel | plastic | wood | glass | oak |
      ceramic | bamboo | nylon | cast iron | copper | rubber | straw | aluminium
    quality: >-
      cordless | striped | folding | electric | wireless | waterproof | organic | non-stick | round
      | long | heavy duty | kids' | travel | winter | 2-person | 18V | decaf | big | little
    name: >-
      Harbour | Summit | Oslo | Aria | Nimbus | Classic | Pro | Meadow | Atlas | Everyday | Bolt |
      Juniper | Ridge | Luna | Studio | Trail | Nova | Comet | Willow | Breeze | Titan | Poppy |
      Metro | Duo | Fjord | Ember | Quick Start | X200
    brand: >-
      Northline | Fernway | Voltek | Brightwell | Oakmoor | Kestrel | Haldor | Marlow & Finch |
      Zenko | Tanner Row | Pikewood | Lumira | Ironside | Verdana | Okami | Stonebridge
    rank: >-
      cheaper | cheapest | other | first | second | third | last | bigger | smaller | darker |
      pricier | left | best rated | more expensive
    where: >-
      on the left | on the right | in the middle | at the top | next to the $noun | on the shelf |
      near the $nouns | with the $material handle | you showed me | from before
    size: >-
      S | M | L | XL | XS | s | m | l | xl | XXL | small | medium | large | extra large | medium |
      large | small | med | $figure | $figure | $figure | $figure | $figure | $measure | $measure
    figure: >-
      6 | 8 | 9 | 10 | 12 | 14 | 16 | 28 | 30 | 32 | 34 | 36 | 38 | 39 | 40 | 41 | 42 | 43 | 44 |
      9.5 | 32/34
    measure: >-
      20cm | 28 cm | 500ml | 1L | 2.5L | 5 litre | 2kg | 10 kg | 250g | 10mm | 3m | 12 inch | king |
      double | 64GB
    "n": >-
      2 | 2 | 3 | 3 | 4 | 5 | 6 | 10 | 12 | 20 | 8 | two | two | two | three | three | four | five |
      six | ten | seven
    price: >-
      $$amount | $$amount | $amount | $amount | $amount dollars | $amount bucks | £$amount |
      €$amount | $amount quid | $amount euros
    amount: >-
      10 | 15 | 20 | 25 | 30 | 40 | 50 | 60 | 75 | 80 | 100 | 120 | 150 | 200 | 500 | 19.99 | fifty
      | twenty
    need: >-
      for hiking | for the beach | for a wedding | for winter | for my dog | for camping | to keep
      the rain off | to keep me warm | for making soup | to carry my laptop | for hanging shelves |
      to water the garden | for a toddler | to cut bread | for running | to sit on | for the office
      | to light up the porch | for sore feet | to boil water in
    link: >-
       |  | and | and | also | and also | then | oh and | plus | and then | btw
    opening: >-
      ok | okay so | hey | hi, | um | right, | so | hmm | well | pls | alright | yo | k | cool, |
      great. | sorry,
    closing: >-
      please | pls | thanks | thx | lol | mate | :) | cheers | ty | then | 🙏
  es:
    the: >-
      el $m | la $f | el $m | la $f | el $m $cm | la $f $cf | las $pl | los $pl | el $cm | la $cf |
      ese $m | esta $f | la $f $name | el $m de $material | la $f más barata | el $m de la izquierda
    a: >-
      un $m | una $f | un $m $cm | una $f $cf | unas $pl
    thing: >-
      $m | $f | $m $cm | $f $cf | $m $name | $f $name
    things: >-
      $pl | $pl | $pl | $pl $cp | $pl $name
    m: >-
      sombrero | bolso | abrigo | vestido | gorro | jersey | taladro | martillo | cuchillo | sofá |
      cargador | collar | libro | reloj | paraguas | saco de dormir | hervidor
    f: >-
      chaqueta | camiseta | bufanda | falda | mochila | sartén | taza | lámpara | silla | correa |
      tienda | linterna | maceta | escalera | cafetera
    pl: >-
      botas | vaqueros | camisetas | sombreros | zapatos | tazas | guantes | tornillos | pilas |
      velas | platos | vestidos | bolsos
    cm: >-
      rojo | azul | verde | gris | negro | blanco | amarillo | marrón
    cf: >-
      roja | azul | verde | gris | negra | blanca | amarilla
    cp: >-
      rojas | azules | verdes | grises | negros | blancas
    colour: >-
      $cm
    material: >-
      lana | algodón | cuero | seda | acero | madera | plástico
    size: >-
      S | M | L | XL | m | mediana | grande | pequeña | $figure | $figure | $figure | $measure
    "n": >-
      2 | 3 | 4 | 5 | dos | dos | tres | cuatro | cinco | seis | diez
    price: >-
      $amount euros | $amount | $amount dólares | $$amount | $amount€
    amount: >-
      20 | 30 | 50 | 60 | 100 | 150 | cincuenta
    need: >-
      para la lluvia | para el frío | para la playa | para cocinar | para protegerme del sol | para
      ir de acampada
    link: >-
       | y | y | también | y luego
    opening: >-
      vale | hola, | oye | bueno | pues | ok
    closing: >-
      por favor | porfa | gracias
  fr:
    the: >-
      le $m | la $f | le $m | la $f | le $m $cm | la $f $cf | les $pl | les $pl $cp | le $cm | la
      $cf | ce $m | cette $f | l'écharpe | l'arrosoir | la $f $name | le $m en $material | la $f la
      moins chère | celui de gauche
    a: >-
      un $m | une $f | un $m $cm | une $f $cf | des $pl
    thing: >-
      $m | $f | $m $cm | $f $cf | $m $name | $f $name
    things: >-
      $pl | $pl | $pl | $pl $cp | $pl $name
    m: >-
      chapeau | sac | manteau | pull | jean | t-shirt | marteau | couteau | canapé | chargeur |
      collier | livre | parapluie | sac de couchage | tournevis
    f: >-
      veste | robe | jupe | poêle | tasse | lampe | chaise | laisse | tente | perceuse | bouilloire
      | montre | casserole | chemise
    pl: >-
      bottes | chapeaux | t-shirts | chaussures | tasses | gants | vis | piles | bougies | assiettes
      | robes | vestes | sacs | écharpes
    cm: >-
      rouge | bleu | vert | gris | noir | blanc | jaune | marron
    cf: >-
      rouge | bleue | verte | grise | noire | blanche | jaune
    cp: >-
      rouges | bleus | vertes | gris | noires | blancs
    colour: >-
      $cm
    material: >-
      laine | coton | cuir | soie | acier | bois | plastique
    size: >-
      S | M | L | XL | m | moyenne | grande | $figure | $figure | $figure | $measure
    "n": >-
      2 | 3 | 4 | 5 | deux | deux | trois | quatre | cinq | six | dix
    price: >-
      $amount euros | $amount | $amount dollars | $amount € | $amount balles
    amount: >-
      20 | 30 | 50 | 60 | 100 | 150 | cinquante
    need: >-
      pour la pluie | pour l'hiver | pour la plage | pour cuisiner | pour me protéger du soleil |
      pour camper
    link: >-
       | et | et | aussi | et puis
    opening: >-
      bon | bonjour, | alors | ok | euh | salut
    closing: >-
      svp | s'il vous plaît | merci | stp
  de:
    the: >-
      den $m | der $m | die $f | die $f | das $neuter | den $cm $m | die $cf $f | das $cf $neuter |
      die $pl | die $cm $pl | die $cf | den $cm | diese $f | die $name $f | die $f aus $material |
      die günstigere $f | die $f in $cp | den $m links
    a: >-
      einen $m | eine $f | ein $neuter | einen $cm $m | eine $cf $f
    thing: >-
      $m | $f | $neuter | $cf $f | $name $m
    things: >-
      $pl | $pl | $pl | $cf $pl
    m: >-
      Hut | Mantel | Schal | Pullover | Rucksack | Hammer | Topf | Stuhl | Wasserkocher | Schlafsack
      | Akkuschrauber | Napf
    f: >-
      Jacke | Tasche | Handtasche | Jeans | Hose | Mütze | Pfanne | Tasse | Lampe | Leine |
      Bohrmaschine | Leiter
    pl: >-
      Stiefel | Hüte | T-Shirts | Schuhe | Tassen | Handschuhe | Schrauben | Batterien | Kerzen |
      Teller | Kleider | Jacken | Taschen
    cm: >-
      roten | blauen | grünen | grauen | schwarzen | weißen | gelben | braunen
    cf: >-
      rote | blaue | grüne | graue | schwarze | weiße | gelbe
    cp: >-
      rot | blau | grün | grau | schwarz | weiß
    colour: >-
      $cp
    neuter: >-
      Kleid | T-Shirt | Hemd | Messer | Zelt | Sofa | Buch | Halsband | Ladegerät
    material: >-
      Wolle | Baumwolle | Leder | Seide | Stahl | Holz | Plastik
    size: >-
      S | M | L | XL | m | mittel | groß | $figure | $figure | $figure | $measure
    "n": >-
      2 | 3 | 4 | 5 | zwei | zwei | drei | vier | fünf | sechs | zehn
    price: >-
      $amount Euro | $amount | $amount Dollar | $amount €
    amount: >-
      20 | 30 | 50 | 60 | 100 | 150 | fünfzig
    need: >-
      für den Winter | gegen Regen | für den Strand | zum Kochen | gegen die Sonne | zum Wandern
    link: >-
       | und | und | außerdem | und dann
    opening: >-
      ok | hallo, | also | hm | gut,
    closing: >-
      bitte | danke
  pt:
    the: >-
      o $m | a $f | o $m | a $f | o $m $cm | a $f $cf | as $pl | os $pl | o $cm | a $cf | esse $m |
      esta $f | a $f $name | o $m de $material | a $f mais barata | o $m da esquerda
    a: >-
      um $m | uma $f | um $m $cm | uma $f $cf | umas $pl
    thing: >-
      $m | $f | $m $cm | $f $cf | $m $name | $f $name
    things: >-
      $pl | $pl | $pl | $pl $cp | $pl $name
    m: >-
      chapéu | casaco | vestido | cachecol | boné | martelo | sofá | carregador | livro | relógio |
      guarda-chuva | berbequim | saco de dormir
    f: >-
      jaqueta | camiseta | bolsa | mala | saia | mochila | frigideira | caneca | luminária | cadeira
      | coleira | barraca | furadeira | calça jeans
    pl: >-
      botas | calças | camisetas | chapéus | sapatos | canecas | luvas | parafusos | pilhas | velas
      | pratos | vestidos | bolsas
    cm: >-
      vermelho | azul | verde | cinza | preto | branco | amarelo | castanho
    cf: >-
      vermelha | azul | verde | cinzenta | preta | branca | amarela
    cp: >-
      vermelhas | azuis | verdes | pretos | brancas
    colour: >-
      $cm
    material: >-
      lã | algodão | couro | seda | aço | madeira | plástico
    size: >-
      S | M | L | XL | P | G | médio | grande | $figure | $figure | $figure | $measure
    "n": >-
      2 | 3 | 4 | 5 | dois | duas | três | quatro | cinco | seis | dez
    price: >-
      $amount reais | $amount | $amount euros | R$ $amount | $amount dólares
    amount: >-
      20 | 30 | 50 | 60 | 100 | 150 | cinquenta
    need: >-
      para a chuva | para o frio | pra praia | para cozinhar | para me proteger do sol | para
      acampar
    link: >-
       | e | e | também | e depois
    opening: >-
      ok | olá, | então | oi | bom,
    closing: >-
      por favor | pfv | obrigado | obrigada
