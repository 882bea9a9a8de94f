# Closed classes of words in Spanish, French, German and Portuguese, under their English, in lower
# case and without accents. Nouns are not here: a model matches those. An underscore is a space.
numbers:
  0: zero cero null
  1: uno une un um uma una ein eins eine einen einmal single once pair par paire paar
  2: dos deux zwei zwo dois duas zweimal couple twice double un_par
  3: tres trois drei dreimal
  4: cuatro quatre vier quatro viermal
  5: cinco cinq funf fuenf funfmal
  6: seis sechs half_a_dozen half_dozen media_docena demi_douzaine meia_duzia halbes_dutzend
  7: siete sept sieben sete
  8: ocho huit acht oito
  9: nueve neuf neun nove
  10: diez dix zehn dez
  11: onze elf
  12: doce douze zwolf doze dozen docena douzaine dutzend duzia
  13: thirteen
  14: fourteen
  15: fifteen quince quinze funfzehn
  16: sixteen
  17: seventeen
  18: eighteen
  19: nineteen
  20: twenty veinte vingt zwanzig vinte
  30: thirty treinta trente dreissig trinta
  40: forty cuarenta quarante vierzig quarenta
  50: fifty cincuenta cinquante funfzig cinquenta
  60: sixty sesenta soixante sechzig sessenta
  70: seventy setenta siebzig
  80: eighty ochenta achtzig oitenta
  90: ninety noventa neunzig
  100: hundred cien cent hundert cem
  1000: thousand mil mille tausend

sizes:
  xs: extra_small x_small xsmall pp
  s: small smalls sm sml pequena pequeno chica chico petit petite klein kleine kleinen p
  m: medium mediums med mid mediana mediano moyen moyenne mittel mittlere mittleren medio media
  l: large larges lg lrg big grande grand gross grosse grossen g
  xl: extra_large x_large xlarge extra_grande tres_grand gg
  xxl: 2xl xx_large
  first: smallest
  last: biggest largest

units:
  l: litre litres liter liters litro litros ltr
  kg: kilo kilos kgs
  g: gram grams gramos grammes gramm gramas
  cm: centimetre centimetres centimeters
  m: metre metres meter meters metro metros
  in: inch inches
  p: person persons man people

phrases:
  the: el la los las le les l der die das den dem o os as du des del al au aux do da dos
  a: un una uno une ein eine einen einem einer um uma
  some: unos unas uns umas
  that: ese esa este esta eso esto aquel aquella ce cet cette ca cela dieser diese dieses diesen
    esse essa isso isto aquele aquela
  those: esos esas estos estas ces ceux celles esses essas estes
  the_one: celui celle celui_la celle_la celui_ci celle_ci
  it: lo er ihn es sie ele ela elle il ella en
  them: ellos ellas eux eles elas davon
  both: ambos ambas los_dos las_dos les_deux beide beiden os_dois as_duas
  all: todos todas tous toutes alle
  anything: algo quelque_chose etwas alguma_coisa
  other: otro otra otros otras autre autres andere anderen outro outra
  and: y et und e
  "": de d para pra pour fur a_la zum von aus em mi mis mon ma mes mein meine meinen meu minha mas plus mais color couleur
    farbe cor que qui esta_a
  with: con avec mit com
  next_to: al_lado junto_a junto_al a_cote neben ao_lado pres perto cerca
  left: izquierda gauche links linke linken esquerda
  right: derecha droite rechts rechte rechten direita
  middle: centro milieu mitte meio
  top: arriba haut oben cima
  bottom: abajo bas unten baixo
  first: former primero primera primer premier premiere erste ersten erstes primeiro primeira
  second: segundo segunda deuxieme seconde zweite zweiten zweites
  third: tercero tercera tercer troisieme dritte dritten terceiro terceira
  fourth: cuarto cuarta quatrieme vierte vierten quarto quarta
  fifth: quinto quinta cinquieme funfte funften
  last: latter ultimo ultima dernier derniere letzte letzten
  cheapest: barato barata baratos baratas economico economica moins_cher moins_chere billige
    billigere billigeren billigste billigsten gunstige gunstigere gunstigeren gunstigste gunstigsten
  most_expensive: caro cara plus_cher plus_chere teure teurere teureren teuerste teuersten
  best_rated: mejor mejor_valorado mejor_valorada meilleur meilleure mieux_note mieux_notee beste
    besten melhor
  big: grande grandes grand gros grosse grossen grossere maior
  small: pequeno pequena petit petite kleine kleinen kleinere menor
  black: negro negra negros negras noir noire noirs noires schwarz schwarze schwarzen schwarzes
    schwarzer preto preta pretos pretas
  white: blanco blanca blancos blancas blanc blanche blancs blanches weiss weisse weissen weisses
    weisser branco branca brancos brancas
  grey: gris grise grises grau graue grauen graues grauer cinza cinzento cinzenta
  silver: plateado plateada argente argentee silber silberne silbernen prateado prateada
  brown: marron marrones brun brune braun braune braunen braunes brauner marrom castanho castanha
  red: rojo roja rojos rojas rouge rouges rot rote roten rotes roter vermelho vermelha vermelhos
    vermelhas
  orange: naranja laranja
  yellow: amarillo amarilla amarillos amarillas jaune jaunes gelb gelbe gelben gelbes gelber amarelo
    amarela amarelos amarelas
  green: verde verdes vert verte verts vertes grun grune grunen grunes gruner gruene gruenen
  blue: azul azules azuis bleu bleue bleus bleues blau blaue blauen blaues blauer
  navy: azul_marino bleu_marine marineblau marineblaue marineblauen dunkelblaue dunkelblauen
    azul_marinho
  purple: morado morada violette lila roxo roxa
  pink: rosa rosado rosada
  post: mensaje publicacion publication beitrag nachricht meldung mensagem publicacao
  number: numero nummer

times:
  minute: min mins minute minutes minuto minutos minuten
  hour: hr hrs hour hours hora horas heure heures stunde stunden 6_h 12_h 24_h 48_h 72_h
  day: day days dias jour jours tag tage tagen
  week: week weeks semana semanas semaine semaines woche wochen
  month: month months mes meses mois monat monate monaten
  today: today tonight this_morning this_afternoon this_evening hoy aujourd_hui ce_matin heute hoje
  yesterday: yesterday last_night overnight ayer anoche hier gestern ontem

hazards:
  earthquake: earthquake quake terremoto sismo seisme tremblement erdbeben beben
  wildfire: wildfire fire bushfire incendio incendie feu waldbrand brand
  flood: flood flooding uberschwemmung uberflutung alagamento crue riada inundacion inundaciones inondation hochwasser flut enchente inundacao cheia
  hurricane: hurricane huracan ouragan hurrikan furacao
  storm: storm snowstorm blizzard tormenta tempete sturm tempestade
  cyclone: cyclone ciclon zyklon ciclone
  typhoon: typhoon tifon typhon taifun tufao
  tornado: tornado
  tsunami: tsunami
  landslide: landslide mudslide deslizamiento erdrutsch deslizamento
  drought: drought sequia secheresse durre seca
  eruption: eruption volcano volcan vulkan vulcao erupcion
