# What a desk calls each topic, between bars. A key of several covers a post with any of them.
asking: >-
  requests | requests for help | asking for help | people who need help | pleas | needs | calls for
  help | appeals | peticiones de ayuda | demandes d'aide | Hilferufe | pedidos de ajuda | asking for
  something | in need | needing help | need assistance | help wanted | begging for help | crying out
  for help | pleading | requesting aid | aid requests | unmet needs | still waiting for help | going
  without | short of something | asks | want help | looking for help | appealing for aid | RFA |
  requests for assistance | piden ayuda | necesitan ayuda | solicitudes | necesidades | appels à
  l'aide | besoin d'aide | bitten um Hilfe | brauchen Hilfe | pedindo ajuda | precisam de ajuda
offering: >-
  offers | offers of help | offering help | aid on offer | aid distribution | who is helping |
  ofertas de ayuda | offres d'aide | Hilfsangebote | ofertas de ajuda | can help | willing to help |
  able to help | giving out | handing out | giving away | something to spare | has something to give
  | providing aid | offered | offers of assistance | help available | available resources |
  distributing | distribution points | where to get help | wants to help | in-kind offers | relief
  being given out | ofrecen ayuda | ofrecimientos | reparto de ayuda | pueden ayudar | proposent de
  l'aide | aide disponible | distribution d'aide | bieten Hilfe an | wer helfen kann | oferecendo
  ajuda | ajuda disponível
urgent: >-
  urgent | lives at risk | life-threatening | emergencies | critical cases | danger to life | SOS |
  urgente | urgences vitales | Lebensgefahr | risco de vida | most urgent | critical | life or death
  | in danger | in immediate danger | about to die | could die | can't wait | needs help right now |
  top priority | high priority | time-critical | mayday | P1 | threat to life | imminent risk of
  death | life-saving | most pressing | emergency cases | urgently | casos urgentes | vida o muerte
  | en peligro | emergencias | en danger de mort | cas critiques | dringend | Notfälle | casos de
  emergência | correndo perigo
water: >-
  water | drinking water | clean water | bottled water | something to drink | thirst | water
  shortage | no water | water supply | agua | agua potable | eau | eau potable | Wasser |
  Trinkwasser | água | água potável | thirsty | to drink | nothing to drink | out of water | running
  out of water | short of water | without water | needing water | potable water | fresh water | safe
  water | lack of water | water needs | water distribution | water points | water deliveries |
  access to water | going thirsty | water to drink | sin agua | agua para beber | falta de agua |
  tienen sed | manque d'eau | de quoi boire | sans eau | kein Wasser | Wasserversorgung | falta de
  água | água para beber
food: >-
  food | hunger | hungry | something to eat | meals | hot meals | food aid | starving | rations |
  food distribution | comida | alimentos | nourriture | vivres | Essen | Lebensmittel | to eat |
  going without food | nothing to eat | haven't eaten | out of food | short of food | running out of
  food | going hungry | no food | feeding people | being fed | food shortage | food security | food
  insecurity | food supplies | food parcels | groceries | provisions | GFD | hambre | víveres | sin
  comida | algo de comer | faim | de quoi manger | aide alimentaire | Nahrung | nichts zu essen |
  fome | mantimentos
baby: >-
  baby supplies | baby formula | nappies | diapers | formula | infant milk | babies | pañales | lait
  pour bébé | Babynahrung | fraldas | infant supplies | baby things | baby items | things for the
  baby | baby care | infant needs | baby essentials | formula and nappies | milk and diapers |
  supplies for newborns | baby kits | IYCF | cosas de bebé | artículos para bebés | leche y pañales
  | produits pour bébé | lait et couches | Babybedarf | Babyartikel | itens de bebê
shelter tents: >-
  shelter | shelters | a place to stay | somewhere to sleep | a place to sleep | housing |
  accommodation | a bed for the night | homeless | displaced people | a roof | refugio | albergue |
  abri | hébergement | Unterkunft | abrigo | to sleep | to stay | nowhere to sleep | nowhere to go |
  nowhere to stay | somewhere to stay | sleeping outside | sleeping rough | without a roof | a roof
  over their heads | sheltering | emergency shelter | temporary housing | lodging | putting people
  up | taking people in | left homeless | rehousing | CCCM | alojamiento | dónde dormir | sin techo
  | albergues | sans-abri | où dormir | relogement | Notunterkunft | Schlafplatz | onde dormir |
  desabrigados
tents: >-
  tents | tarps | tarpaulins | tents and tarps | plastic sheeting | carpas | lonas | tentes | bâches
  | Zelte | barracas | a tent | tarpaulin | tents or sheeting | shelter kits | shelter materials |
  canvas shelters | under canvas | family tents | something to cover them | makeshift cover |
  tiendas de campaña | carpas y lonas | toldos | tentes et bâches | Zelte und Planen | Planen |
  tendas | barracas e lonas
blankets: >-
  blankets | warm clothes | clothing | the cold | clothes | sleeping bags | mantas | ropa |
  couvertures | Decken | cobertores | keeping warm | to keep warm | something warm | freezing | too
  cold | bedding | clothes and bedding | something to wear | dry clothes | winter items |
  winterisation | NFI | non-food items | cobijas | frazadas | ropa de abrigo | vêtements chauds | de
  quoi se couvrir | warme Kleidung | Decken und Kleidung | agasalhos | roupas
hygiene: >-
  hygiene | sanitation | toilets | latrines | sewage | soap | hygiene kits | higiene | latrines et
  hygiène | Toiletten | saneamento | WASH | toiletries | to wash | keeping clean | washing
  facilities | sanitary conditions | unsanitary | hygiene supplies | toilets and washing | personal
  care items | sanitation problems | aseo | saneamiento | artículos de higiene | hygiène |
  assainissement | sanitaires | Hygieneartikel | sanitäre Anlagen | produtos de higiene
fuel: >-
  fuel | diesel | petrol | generators | gasoline | combustible | carburant | Treibstoff | gerador |
  out of fuel | running out of fuel | short of fuel | fuel shortage | refuelling | to fill up | fuel
  supplies | petrol or diesel | fuel and generators | gensets | no fuel | gasolina | sin combustible
  | essence | pénurie de carburant | Kraftstoff | Benzin und Diesel | combustível | falta de
  combustível
transport: >-
  transport | trucks | a lift | vehicles | rides | transporte | camions | Fahrzeuge | a ride | lifts
  | transportation | a way to get there | getting around | needing a ride | someone to drive |
  drivers | to be driven | moving people or goods | logistics | haulage | a vehicle | traslados |
  vehículos | moyen de transport | véhicules | Mitfahrgelegenheit | Transportmittel | carona |
  veículos
boats: >-
  boats | a boat | boat rescue | barcos | lanchas | bateaux | Boote | by boat | boat owners | small
  craft | watercraft | rescue boats | anything that floats | needing a boat | has a boat | boat
  crews | water transport | botes | embarcaciones | una lancha | barques | embarcations | ein Boot |
  Rettungsboote | embarcações
money: >-
  donations | money | fundraising | fundraisers | cash | donate | donaciones | dons | Spenden |
  doações | donating | raising money | giving money | funds | funding | financial help | financial
  aid | relief funds | cash assistance | CVA | where to donate | chipping in | dinero | donativos |
  ayuda económica | collecte de fonds | argent | Geld | finanzielle Hilfe | dinheiro | ajuda
  financeira
volunteers: >-
  volunteers | volunteering | helping hands | voluntarios | bénévoles | Freiwillige | to volunteer |
  extra hands | helpers | lending a hand | pitching in | signing up to help | giving their time |
  manpower | volunteer shifts | volunteer work | spontaneous volunteers | voluntariado | manos para
  ayudar | bénévolat | volontaires | freiwillige Helfer | Ehrenamtliche | voluntários
injured: >-
  injured | injuries | wounded | people hurt | injured people | heridos | blessés | Verletzte |
  feridos | hurt | got hurt | badly hurt | been injured | wounds | the wounded | an injury |
  seriously injured | trauma cases | walking wounded | physically hurt | lesionados | lesiones |
  personas heridas | blessures | personnes blessées | verletzt | Verletzungen | machucados |
  ferimentos
medicine diabetes: >-
  medicine | medication | meds | drugs | medical supplies | prescriptions | medicinas | medicamentos
  | médicaments | Medikamente | remédios | medicines | out of medication | running out of meds |
  short of medicine | their pills | tablets | pharmaceuticals | pharmacy supplies | drug shortages |
  refills | essential medicines | medical stock | fármacos | sin medicinas | insumos médicos |
  manque de médicaments | matériel médical | Arzneimittel | Medizin | falta de remédios
diabetes: >-
  insulin | diabetes | diabetic | insulina | insuline | diabetics | people with diabetes | blood
  sugar | out of insulin | needing insulin | insulin-dependent | diabetic supplies | diabetes care |
  sugar patients | diabéticos | sin insulina | diabète | diabétiques | Diabetiker | zuckerkrank |
  pessoas com diabetes
blood: >-
  blood | blood donors | giving blood | blood donation | sangre | don de sang | Blutspende | short
  of blood | needing blood | donating blood | to give blood | blood banks | blood drives |
  transfusions | blood supplies | blood shortage | units of blood | donantes de sangre | donar
  sangre | sang | donneurs de sang | Blutkonserven | Blutspender | sangue | doação de sangue
pregnant: >-
  pregnant women | pregnancy | labour | childbirth | midwife | maternity | embarazadas | femmes
  enceintes | Schwangere | grávidas | pregnant | expecting | expectant mothers | giving birth |
  about to give birth | having a baby | in labour | mums-to-be | maternal health | obstetric care |
  embarazo | partos | dar a luz | grossesse | accouchement | Schwangerschaft | Geburt | gestantes |
  gravidez
disease: >-
  disease | illness | sick people | outbreak | sickness | infections | fever or diarrhoea |
  enfermedades | maladies | Krankheiten | doenças | sick | ill | getting sick | falling ill | unwell
  | diseases | outbreaks | epidemic | contagious | infectious disease | symptoms | communicable
  diseases | enfermos | brotes | epidemia | malades | épidémie | Kranke | Seuchen | doentes | surto
hospital: >-
  hospitals | clinics | health facilities | medical teams | hospital | hospitales | hôpitaux |
  Krankenhaus | health centres | medical facilities | clinic | field hospitals | where to get
  treated | treatment centres | health posts | hospitals and clinics | hospital capacity | medical
  posts | EMTs | centros de salud | clínicas | centres de santé | équipes médicales | Kliniken |
  Krankenhäuser | hospitais | postos de saúde
distress: >-
  mental health | counselling | trauma | psychological support | salud mental | soutien
  psychologique | traumatised | not coping | struggling to cope | emotional support | someone to
  talk to | psychosocial support | MHPSS | distressed | anxiety and grief | emotional distress |
  psychological first aid | apoyo psicológico | crisis emocional | santé mentale | détresse
  psychologique | psychische Hilfe | seelische Belastung | saúde mental | apoio psicológico
injured medicine diabetes blood pregnant disease hospital: >-
  medical | medical help | medical needs | medical assistance | health | a doctor | medical care |
  doctors | medics | ayuda médica | atención médica | aide médicale | soins | medizinische Hilfe |
  ajuda médica | medevac | medical attention | needing a doctor | to see a doctor | treatment |
  needing treatment | sick or injured | ill or hurt | health problems | health needs | healthcare |
  medical emergencies | medical cases | medical issues | patients | medical aid | health cluster |
  doctors and nurses | health-related | salud | un médico | asistencia sanitaria | santé | un
  médecin | soins médicaux | ärztliche Hilfe | Gesundheit | ein Arzt | saúde | atendimento médico
dead: >-
  deaths | dead | fatalities | death toll | bodies | killed | died | muertos | morts | Tote | mortos
  | people killed | lost their lives | loss of life | deceased | the dead | didn't survive | passed
  away | perished | body count | mortality | human remains | fallecidos | víctimas mortales |
  muertes | décès | tués | Todesopfer | ums Leben gekommen | óbitos | mortes
dead injured: >-
  casualties | dead or injured | victims | víctimas | victimes | killed or hurt | killed or wounded
  | hurt or dead | deaths and injuries | casualty figures | casualty reports | human toll | mass
  casualties | MCI | muertos y heridos | saldo de víctimas | morts et blessés | bilan humain | Opfer
  | Tote und Verletzte | vítimas | mortos e feridos
trapped: >-
  trapped | people trapped | trapped people | stranded | stuck | can't get out | needs rescuing |
  atrapados | personas atrapadas | personnes coincées | piégés | eingeschlossen | verschüttet |
  pessoas presas | stuck inside | unable to leave | can't escape | no way out | marooned | pinned
  down | still inside | waiting for rescue | waiting to be rescued | to be rescued | needing rescue
  | needs getting out | entrapment | trapped survivors | stranded people | shut in | buried or
  stranded | cut off and can't leave | no pueden salir | varados | atrapadas | gente atrapada |
  coincés | personnes bloquées | pris au piège | sitzen fest | Eingeschlossene | kommen nicht raus |
  ilhados | não conseguem sair
trapped rescuing: >-
  rescue | rescues | search and rescue | SAR | rescate | sauvetage | Rettung | resgate | rescuing |
  being rescued | getting people out | pulling people out | saving people | to rescue | rescue needs
  | rescue calls | rescue efforts | rescue work | rescue cases | rescue requests and teams |
  extraction | extrication | USAR | search & rescue | reaching survivors | bringing people to safety
  | rescue-related | rescates | búsqueda y rescate | rescatar | salvamento | secours | sauvetages |
  recherche et sauvetage | retten | Suche und Rettung | resgates | busca e salvamento
rescuing: >-
  rescue teams | rescuers | rescue operations | equipos de rescate | sauveteurs | rescue crews |
  rescue workers | search teams | SAR teams | USAR teams | first responders | rescue units | rescues
  under way | teams on scene | carrying out rescues | searching for survivors | rescatistas |
  brigadas de rescate | secouristes | équipes de secours | Rettungskräfte | Rettungsteams | equipes
  de resgate | socorristas
missing: >-
  missing | missing people | missing persons | looking for relatives | unaccounted for | lost
  contact | desaparecidos | disparus | Vermisste | gone missing | still missing | reported missing |
  disappeared | not heard from | no word from | can't be found | can't find someone | looking for
  someone | searching for family | whereabouts unknown | last seen | lost relatives | missing loved
  ones | family tracing | RFL | mispers | separated from family | personas desaparecidas | buscan a
  familiares | no localizados | sin noticias de | personnes disparues | avis de recherche | sans
  nouvelles | vermisst | Suchmeldungen | suchen Angehörige | pessoas desaparecidas | procurando
  parentes
safe: >-
  safe | safe now | found alive | checked in as safe | rescued | reunited | been found | ok | a
  salvo | sains et saufs | in Sicherheit | checked in | marked safe | safe and well | safe and sound
  | all right | okay | unharmed | accounted for | made it out | got out safely | turned up | found
  safe | located | out of danger | alive and well | no longer missing | reached safety | doing fine
  | están bien | sanos y salvos | localizados | fuera de peligro | retrouvés | en sécurité | hors de
  danger | wohlauf | unversehrt | gerettet | estão bem | em segurança
children baby: >-
  children | kids | child | minors | niños | enfants | Kinder | crianças | little ones | young
  children | youngsters | boys and girls | under-18s | a child | with kids | families with children
  | kids and babies | involving children | child welfare | menores | niñas y niños | infancia |
  mineurs | les petits | Minderjährige | Kinder und Babys | menores de idade
elderly: >-
  elderly | old people | elderly people | seniors | ancianos | personnes âgées | ältere Menschen |
  idosos | older people | older adults | the aged | pensioners | senior citizens | old folks |
  elders | over-65s | an old person | older residents | adultos mayores | personas mayores | tercera
  edad | aînés | les anciens | Senioren | alte Leute | pessoas idosas | terceira idade
disabled: >-
  disabled people | disability | mobility problems | wheelchair users | discapacitados | handicapés
  | disabled | disabilities | people with disabilities | PWD | special needs | access needs |
  accessibility | impairments | access and functional needs | living with a disability | personas
  con discapacidad | discapacidad | personnes handicapées | handicap | Menschen mit Behinderung |
  Behinderte | pessoas com deficiência | deficientes
elderly disabled pregnant children baby: >-
  vulnerable people | the vulnerable | personas vulnerables | vulnerable | vulnerable groups |
  at-risk groups | most vulnerable | high-risk people | people with specific needs | PSN | priority
  groups | need extra care | can't fend for themselves | grupos vulnerables | población vulnerable |
  personnes vulnérables | publics fragiles | Schutzbedürftige | gefährdete Gruppen | pessoas
  vulneráveis | grupos de risco
animals: >-
  animals | pets | livestock | a vet | pets or livestock | animales | animaux | Tiere | animais |
  animal welfare | an animal | pets and farm animals | animal rescue | animal care | animals in need
  | with animals | veterinary | animal owners | creatures | mascotas y ganado | veterinario | bêtes
  | animaux et bétail | Haustiere und Vieh | Tierhilfe | bichos | animais e gado
crime: >-
  looting | crime | security | violence | theft | security incidents | saqueos | pillages |
  Plünderungen | crimes | criminal activity | lawlessness | law and order | insecurity | public
  disorder | looting and violence | being robbed or attacked | security problems | breaking the law
  | police matters | delincuencia | inseguridad | delitos | insécurité | vols et violences |
  Kriminalität | Straftaten | criminalidade | saques e violência
road bridge: >-
  roads | road closures | blocked roads | closed roads | road access | access routes | road
  conditions | impassable | carreteras cortadas | routes bloquées | gesperrte Straßen | estradas
  bloqueadas | cut off | can't get through | blocked | road closed | road damage | routes | which
  roads are open | getting through by road | reachable by road | inaccessible | streets blocked |
  highways | access constraints | passable | detours | roads reopened | roads and bridges | to drive
  through | carreteras | vías bloqueadas | caminos cerrados | estado de las vías | routes coupées |
  état des routes | accès routier | Straßensperrungen | Straßen | unpassierbar | estradas | vias
  interditadas
bridge: >-
  bridges | bridge damage | bridge collapse | puentes | ponts | Brücken | pontes | a bridge | bridge
  down | bridges out | bridge closures | damaged bridges | river crossings | crossings | can't cross
  | state of the bridges | bridges and overpasses | puente caído | puentes dañados | pont effondré |
  ponts coupés | Brückenschäden | Brücke gesperrt | ponte caída | pontes interditadas
building: >-
  building damage | collapsed buildings | destroyed homes | damaged houses | houses destroyed |
  structural damage | edificios derrumbados | maisons détruites | eingestürzte Häuser | casas
  destruídas | buildings | damaged buildings | homes damaged | lost their house | property damage |
  caved in | fallen down | unsafe structures | wrecked homes | in ruins | housing damage |
  structures destroyed | viviendas dañadas | casas destruidas | daños estructurales | bâtiments
  effondrés | immeubles endommagés | Gebäudeschäden | zerstörte Häuser | desabamentos | prédios
  danificados
road bridge building power phone port: >-
  damage | infrastructure | infrastructure damage | daños | dégâts | Schäden | danos | damaged |
  destroyed | destruction | what's broken | wrecked | knocked out | damage reports | damage
  assessment | physical damage | lifelines | critical infrastructure | extent of the damage |
  destrozos | infraestructura | daños materiales | dommages | destructions | Zerstörung |
  Infrastruktur | estragos | infraestrutura
power: >-
  power | power outages | electricity | blackouts | power cuts | no power | outages | apagones | sin
  luz | coupures de courant | électricité | Stromausfall | falta de luz | lost electricity | lost
  power | without power | without electricity | in the dark | lights out | power is out | power down
  | the grid | grid failure | mains | electric | power lines | power supply | power restored |
  getting power back | off supply | electrical outages | electricidad | cortes de luz | se fue la
  luz | energía eléctrica | panne de courant | sans électricité | privés de courant | Strom | kein
  Strom | Stromversorgung | apagão | sem energia
phone: >-
  phone signal | communications | internet | mobile network | cell service | telecoms | señal |
  réseau téléphonique | Mobilfunk | no signal | lost signal | phones down | can't call | network
  down | connectivity | comms | coverage | reception | phone and internet | offline | telecom
  outages | sin señal | cobertura | telecomunicaciones | pas de réseau | télécommunications | kein
  Netz | Handyempfang | sem sinal | telefonia
school: >-
  schools | school closures | classes | escuelas | écoles | Schulen | escolas | education | school
  closed | schools reopening | lessons | classrooms | classes cancelled | out of school | back to
  school | schools and colleges | EiE | clases suspendidas | colegios | educación | établissements
  scolaires | cours annulés | Unterricht | Schulausfall | aulas | educação
port: >-
  airport, port or railway | flights and trains | ferries | the airport | aeropuerto | aéroport |
  airports and harbours | air, sea and rail | transport hubs | terminals | planes, trains and ships
  | flights, ferries or trains | ports and stations | rail and air links | runways, docks and tracks
  | travel by air, sea or rail | puertos y aeropuertos | vuelos y trenes | ports et aéroports |
  gares et aéroports | Flughäfen und Bahnhöfe | Flüge, Züge und Fähren | portos e aeroportos | voos
  e trens
crops: >-
  crops | farms | harvest | agriculture | farmers | cosechas | récoltes | Ernte | farmland | fields
  | farming | crop damage | crop losses | lost their harvest | ruined crops | growers | agricultural
  losses | plantations | cultivos | agricultura | siembras | cultures | agriculteurs |
  Landwirtschaft | Ernteschäden | lavouras | colheitas
flooding: >-
  flooding | floods | rising water | flooded | floodwater | water levels | inundaciones |
  inondations | Hochwasser | enchente | flood | under water | underwater | submerged | inundated |
  swamped | water coming in | water rising | high water | flooded areas | overflowing | inundado |
  crecida | desbordamiento | crue | inondé | montée des eaux | Überschwemmung | überflutet |
  alagamentos | inundação
fire: >-
  fire | fires | flames | fire or smoke | incendio | incendie | Feuer | burning | on fire | blazes |
  ablaze | caught fire | smoke and flames | fire spreading | active fires | going up in flames |
  fire activity | incendios | fuego | en llamas | feux | flammes | Brand | es brennt | incêndios |
  fogo
landslide: >-
  landslides | mudslides | rockfall | deslizamientos | glissement de terrain | Erdrutsch | landslide
  | landslips | slides | slips | slope failure | hillside collapse | ground giving way | debris
  flows | earth movement | mud and rocks coming down | deslaves | derrumbes de tierra | aludes |
  éboulements | coulées de boue | Hangrutsch | Muren | deslizamentos | queda de barreira
aftershock: >-
  aftershocks | tremors | more shaking | réplicas | répliques | Nachbeben | aftershock | shaking
  again | still shaking | another quake | new quakes | further tremors | jolts | seismic activity |
  ground moving again | felt another one | temblores | sigue temblando | nuevo sismo | secousses |
  nouvelle secousse | Erdstöße | weitere Beben | tremores | novos abalos
gas: >-
  gas leaks | chemical spills | hazardous materials | fuga de gas | fuite de gaz | Gasleck | hazmat
  | toxic leaks | fumes | leaking gas | gas or chemicals | toxic release | dangerous substances |
  chemical hazards | leaks and spills | CBRN | sustancias peligrosas | fugas tóxicas | derrame
  químico | produits dangereux | fuite toxique | Gefahrstoffe | Gas oder Chemikalien | vazamento de
  gás | produtos químicos
dam: >-
  the dam | levee breach | embankment | dams and levees | presa | barrage | Deich | dams | levees |
  dykes | flood defences | dam failure | dam about to burst | breaches | overtopping | reservoirs
  and levees | flood barriers | represas | diques | rotura de presa | digues | rupture de digue |
  Dammbruch | Dämme und Deiche | barragens | rompimento de barragem
weather: >-
  weather | forecast | rain and wind | weather updates | el tiempo | météo | Wetter | bad weather |
  forecasts | weather conditions | the outlook | severe weather | what the weather is doing | storms
  coming | met reports | weather reports | meteorology | pronóstico | clima | mal tiempo |
  prévisions | intempéries | Unwetter | Wettervorhersage | previsão do tempo | mau tempo
unsafe_water: >-
  contaminated water | boil water notice | water quality | unsafe water | tap water | agua
  contaminada | eau contaminée | dirty water | bad water | polluted water | not safe to drink |
  undrinkable | unfit to drink | do not drink | having to boil water | water contamination | tainted
  water | water safety | non-potable | agua no potable | agua sucia | hervir el agua | eau non
  potable | eau polluée | verunreinigtes Wasser | Abkochgebot | água contaminada | água imprópria
warning: >-
  warnings | alerts | official warnings | advisories | alertas | alertes | Warnungen | avisos |
  warning | alert | official alerts | being warned | early warning | watches and warnings | public
  notices | emergency alerts | alert level | safety notices | bulletins | advertencias | avisos
  oficiales | alerta temprana | vigilance | mises en garde | alerte officielle | Warnmeldungen |
  amtliche Warnung | alertas oficiais
evacuation: >-
  evacuation | evacuation orders | evacuations | evacuate | evacuación | évacuation | Evakuierung |
  evacuating | evacuated | told to leave | ordered out | having to leave | clearing the area |
  moving people out | evac | evacuation zones | leave now | getting out of the area | evacuados |
  desalojos | orden de evacuar | évacués | ordre d'évacuer | Räumung | evakuiert | evacuação |
  retirada de moradores
curfew: >-
  curfew | curfews | toque de queda | couvre-feu | Ausgangssperre | curfew hours | under curfew |
  not allowed out | ordered to stay indoors | movement restrictions | off the streets | night-time
  ban | lockdown | stay-at-home order | banned from going out | prohibido salir | restricción de
  circulación | interdiction de sortir | confinement | Ausgehverbot | Ausgangsbeschränkung | toque
  de recolher | proibido sair
rumour: >-
  rumours | scams | misinformation | fake news | hoaxes | rumores | rumeurs | rumors | false reports
  | false claims | disinformation | not true | debunked | unverified claims | fakes | rumours and
  scams | made-up stories | bulos | noticias falsas | estafas y rumores | fausses informations |
  intox | Gerüchte | Falschmeldungen | boatos | notícias falsas
spam: >-
  spam | adverts | ads | advertising | junk | publicidad | Werbung | advertisements | promotions |
  promos | marketing | selling things | sales pitches | commercial posts | junk messages | spammers
  | clickbait | anuncios | promociones | publicité | pubs | pourriels | Reklame | propaganda |
  anúncios
chatter: >-
  prayers and thanks | chatter | thoughts and prayers | well-wishers | opinions | just talk | small
  talk | commentary | sympathy and opinions | prayers and jokes | general comments | reactions |
  banter | just chatting | social chat | comentarios | oraciones y opiniones | charla | bavardage |
  prières et remerciements | Geplauder | Kommentare | conversa fiada
spam chatter: >-
  noise | irrelevant | off-topic | spam and chatter | not relevant | unrelated | not useful |
  useless posts | non-actionable | nothing to act on | clutter | not about the response | filler |
  rubbish | ruido | irrelevante | fuera de tema | hors sujet | sans intérêt | unwichtig | belanglos
  | sem relevância
