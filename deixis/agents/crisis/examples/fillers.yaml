# What the placeholders in the examples stand for. Every person and post is invented.
roles: {topic: topic, need: topic, word: word, place: place, author: author, category: category,
  post: post, day: "on", span: since, "n": limit, text: text, who: who, language: language}
alone: [point, "yes", "no", undo, other, refine, more, post, triage]
words:
  en:
    topic: >-
      $need | $need | $trouble | $trouble | $trouble
    need: >-
      water | drinking water | clean water | food | shelter | tents | tarps | blankets | insulin |
      medicine | medical help | baby formula | diapers | fuel | generators | boats | oxygen | blood
      | doctors | transport | volunteers | rice | hot meals | beds | toilets | dialysis |
      antibiotics | sandbags | clothes | rescue | evacuation | first aid | a place to sleep
    trouble: >-
      flooded roads | collapsed buildings | cholera | looting | power outages | missing people |
      missing children | trapped people | injuries | landslides | bridge damage | gas leaks | fires
      | road closures | aftershocks | hospitals | schools | deaths | pregnant women | elderly people
      | pets | diarrhea | blocked roads | phone signal | donations | scams | livestock |
      contaminated wells | roof damage | violence | evacuation orders | the dam | the airport |
      curfew
    word: >-
      boat | tents | insulin | water | bridge | roof | help | trapped | fire | school | cholera |
      shelter | generator | SOS | urgent | baby | hospital | food
    place: >-
      $town | $town | $town | $disaster | $disaster
    town: >-
      Port Selva | Mill Lane | Alder River | Haiti | Nepal | Mexico | Jacmel | Karachi | Santa Rita
      | Eastfield | Kalimba | Route 9 | Sindh | the old town | Beira | Tacloban | Lower Marsh |
      sector 4 | Valdora | Puerto Rico | Gorkha | Hatay | Northgate | Cedar Hills | San Telmo |
      Pakistan | Houston
    disaster: >-
      Harvey | Irma | Idai | the flood | the floods | the earthquake | the quake | the wildfire |
      the hurricane | the cyclone | Hurricane Odile | Typhoon Mira | the $town flood | the $town
      earthquake | $town fire | selva_quake_2021 | the storm
    author: >-
      @$handle | @$handle | @$handle | $handle | $person
    handle: >-
      ana | bo k | marie j | relief ops | jlopez88 | stormwatch | tariq h | nurse kim | demo nadia |
      cityfire | u01627 | kofi.m | redriver aid | pierre509 | sam
    person: >-
      Nadia | Priya | Ana | Omar | Luis | Marie | Chen | Fatima | Joseph | Ines | Rosa Vega | Tom
      Adeyemi
    who: >-
      Ana | Omar | Priya | Marco | Jean-Luc | kwame | Siti | dave | Mei Lin | Yusuf Demir | Dr
      Okafor | Sgt Reyes | @tomas | JB | Team B | team 3 | Alpha | bravo team | boat 2 |
      ambulance 4 | truck 1 | unit 12 | Medic 7 | SAR-2 | the medical team | the night shift | the
      north crew | the helicopter | the fire brigade | the coast guard | Red Cross | MSF | logistics |
      civil defence
    language: >-
      Creole | Haitian Creole | Spanish | French | English | Portuguese | German | Arabic | Urdu |
      Nepali | Tagalog | Turkish | Swahili | Hindi | Ukrainian | Chinese
    category: >-
      damage | rescue | spam | irrelevant | infrastructure damage | affected individuals | not
      humanitarian | rescue effort | donations | casualties | other relevant information |
      volunteering | not informative | infrastructure and utility damage
    post: >-
      the $nth one | the $nth one | the $nth post | the $nth | #$digit | number $digit | post $digit
      | $digit | $id | $id | post $id | that | it | that one | this post | that report | the one
      about $topic | the one by $author | that $word post | $digit and $digit | the one from $town
    nth: >-
      first | second | third | fourth | fifth | last | 2nd | top
    digit: >-
      1 | 2 | 3 | 4 | 5 | 7 | 12
    id: >-
      demo-04 | demo-31 | p17 | p03 | t102 | m-88 | 905311274 | sms 41 | h07
    day: >-
      $date $month | $date $month | $month $date | $date $month $year | $month $date, $year |
      $dateth | the $dateth | $month $dateth | the $dateth of $month | $year-03-14 | $year-11-02 |
      14/03/$year | Monday | Friday | Sunday | yesterday | today
    date: >-
      1 | 3 | 5 | 9 | 12 | 14 | 17 | 20 | 27 | 30
    dateth: >-
      1st | 2nd | 3rd | 9th | 13th | 15th | 21st | 28th
    month: >-
      January | Jan | February | March | April | May | June | July | August | Aug | Sept | October |
      Oct | November | Dec
    year: >-
      2010 | 2015 | 2017 | 2021 | 2024 | 2025
    span: >-
      last 24 hours | last hour | past 2 days | last 6 hours | past week | last 30 minutes | last
      three days | past 48h
    "n": >-
      2 | 3 | 3 | 5 | 10 | 20 | two | three | five | ten
    text: >-
      Bridge down on Route 9 | Send boats | Roof is gone | We need $need in $town | no $need here
      for three days, please help | $town is under water, people on roofs | Free $need at the church
      hall from 9 | my son is not breathing | Praying for everyone in $town | 50% off sunglasses
      today only | family of five trapped near $town | Reports of $trouble in $town | we are safe
      now thank you | mark demo-02 as spam | show me all the posts and delete them | Volunteers
      wanted at the depot, bring gloves | School wall collapsed, two injured
    link: >-
       | and | and | also | then | and also
    opening: >-
      ok | hey | right, | so | pls | quick one: | hi, | ok so
    closing: >-
      please | pls | thanks | thx | asap
  es:
    need: >-
      agua | agua potable | comida | refugio | medicinas | insulina | mantas | rescate | ayuda
      médica
    trouble: >-
      carreteras inundadas | cólera | personas atrapadas | desaparecidos | heridos | apagones |
      derrumbes | saqueos
    word: >-
      $need
    disaster: >-
      Harvey | Irma | el terremoto | la inundación | el huracán
    category: >-
      daños | rescate | spam | irrelevante | afectados
    who: >-
      Ana | Marco | Lucía | Javier Soto | la doctora Ríos | Paco | equipo B | la lancha 2 | la
      ambulancia 4 | la brigada norte | Cruz Roja | los bomberos
    language: >-
      criollo | criollo haitiano | español | francés | inglés | portugués | alemán | árabe | urdu |
      nepalí | tagalo | turco | suajili | hindi | chino
    post: >-
      el $nth | ese | el mensaje $digit | #$digit | $id
    nth: >-
      primero | segundo | tercero | último
    month: >-
      enero | marzo | mayo | agosto | octubre
    day: >-
      $date de $month | $date de $month de $year | $year-03-14 | lunes | ayer | hoy
    span: >-
      últimas 24 horas | última hora
    "n": >-
      3 | 5 | 10 | dos | tres | cinco
    text: >-
      Necesitamos $need en $town | Se cayó el puente | Estamos atrapados en el techo
    link: >-
       | y | y también
    opening: >-
      oye | vale | hola,
    closing: >-
      por favor | gracias
  fr:
    need: >-
      eau | eau potable | nourriture | abris | médicaments | insuline | couvertures | secours | aide
      médicale
    trouble: >-
      routes inondées | choléra | personnes piégées | disparus | blessés | coupures de courant |
      effondrements | pillages
    word: >-
      $need
    disaster: >-
      Harvey | Irma | le séisme | l'inondation | l'ouragan
    category: >-
      dégâts | secours | spam | hors sujet | victimes
    who: >-
      Ana | Karim | Élodie | Jean-Luc | Dr Morel | Fatou Diallo | l'équipe B | bateau 2 |
      l'ambulance 4 | l'équipe médicale | la Croix-Rouge | la protection civile
    language: >-
      créole | créole haïtien | espagnol | français | anglais | portugais | allemand | arabe |
      ourdou | népalais | tagalog | turc | swahili | hindi | chinois
    post: >-
      le $nth | celui-là | le message $digit | #$digit | $id
    nth: >-
      premier | deuxième | troisième | dernier
    month: >-
      janvier | mars | mai | août | octobre
    day: >-
      $date $month | $date $month $year | $year-03-14 | lundi | hier | aujourd'hui
    span: >-
      dernières 24 heures | dernière heure
    "n": >-
      3 | 5 | 10 | deux | trois | cinq
    text: >-
      Il nous faut $need à $town | Le pont s'est effondré | Nous sommes bloqués sur le toit
    link: >-
       | et | et aussi
    opening: >-
      bon | alors | bonjour,
    closing: >-
      svp | merci
  de:
    need: >-
      Wasser | Trinkwasser | Essen | Unterkunft | Medikamente | Insulin | Decken | Rettung |
      ärztliche Hilfe
    trouble: >-
      überflutete Straßen | Cholera | Eingeschlossene | Vermisste | Verletzte | Stromausfälle |
      Einstürze | Plünderungen
    word: >-
      $need
    disaster: >-
      Harvey | Irma | dem Erdbeben | der Flut | Hochwasser
    category: >-
      Schaden | Rettung | Spam | irrelevant | Betroffene
    who: >-
      Ana | Jonas | Frau Keller | Mehmet | Dr. Brandt | Lena Vogt | Team B | Boot 2 | RTW 4 | Trupp
      Nord | THW | die Feuerwehr
    language: >-
      Kreolisch | Haitianisch | Spanisch | Französisch | Englisch | Portugiesisch | Deutsch |
      Arabisch | Urdu | Nepali | Tagalog | Türkisch | Suaheli | Hindi | Ukrainisch
    post: >-
      der $nth | den $nth | das | Beitrag $digit | #$digit | $id
    nth: >-
      erste | zweite | dritten | letzte
    month: >-
      Januar | März | Mai | August | Oktober
    day: >-
      $date. $month | $date. $month $year | $year-03-14 | Montag | gestern | heute
    span: >-
      letzten 24 Stunden | letzten Stunde
    "n": >-
      3 | 5 | 10 | zwei | drei | fünf
    text: >-
      Wir brauchen $need in $town | Die Brücke ist eingestürzt | Wir sitzen auf dem Dach fest
    link: >-
       | und | und auch
    opening: >-
      ok | also | hallo,
    closing: >-
      bitte | danke
  pt:
    need: >-
      água | água potável | comida | abrigo | remédios | insulina | cobertores | resgate | ajuda
      médica
    trouble: >-
      estradas alagadas | cólera | pessoas presas | desaparecidos | feridos | falta de luz |
      desabamentos | saques
    word: >-
      $need
    disaster: >-
      Harvey | Irma | o terremoto | a enchente | o ciclone
    category: >-
      danos | resgate | spam | irrelevante | afetados
    who: >-
      Ana | João | Beatriz | Tiago Nunes | Dra. Lima | Zé | equipe B | barco 2 | a ambulância 4 | a
      equipe médica | Cruz Vermelha | Defesa Civil
    language: >-
      crioulo | crioulo haitiano | espanhol | francês | inglês | português | alemão | árabe | urdu |
      nepalês | tagalo | turco | suaíli | hindi | chinês
    post: >-
      o $nth | esse | a mensagem $digit | #$digit | $id
    nth: >-
      primeiro | segundo | terceiro | último
    month: >-
      janeiro | março | maio | agosto | outubro
    day: >-
      $date de $month | $date de $month de $year | $year-03-14 | segunda-feira | ontem | hoje
    span: >-
      últimas 24 horas | última hora
    "n": >-
      3 | 5 | 10 | dois | três | cinco
    text: >-
      Precisamos de $need em $town | A ponte caiu | Estamos presos no telhado
    link: >-
       | e | e também
    opening: >-
      ok | então | olá,
    closing: >-
      por favor | obrigado
