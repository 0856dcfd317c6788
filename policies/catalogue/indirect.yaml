version: 1
extends: []
description: Facts that name no one alone, and narrow a record down together.
terms:
  phrase: '(?!{{code}}|(?i:str|string|int|text|varchar|number|the|a|an|not|required|optional)\b)\p{L}[\p{L}''’&+-]*(?:[ ](?!(?:and|or|but|with|who|which|at|in|on|for|from|since|is|was)\b)[\p{L}\d''’&+-]+){0,4}(?![\w(])'
rules:
  age:
    kind: indirect
    class: demographic
    description: A person's age or year of birth.
    fields: [age, patient age, customer age, user age, age years, age range, age group, birth year, year of birth,
      edad, alter, âge, idade, età, leeftijd, wiek, yaş]
    hints: [aged]
    value: '\d{1,3}(?:-\d\d|\+)?(?![\w%]|[.,]\d)'
    patterns: ['{{number-start}}(?P<value>\d{1,3})(?:[ -](?:years?|yrs?)[ -]old|[ ]?y/o| años| Jahre alt| ans\b| anos\b| anni\b| jaar oud| yaşında)']
    examples:
      match: [{age: 93}, 'a 41-year-old pilot', 'Age: 41']
      no_match: ['max-age=3600', 'the Bronze Age']
  sex:
    kind: indirect
    class: demographic
    description: Sex, gender or sexual orientation.
    labels: [gender, sex, gender identity, sexual orientation, sexuality, pronouns, sexo, género, geschlecht, sexe, sesso,
      geslacht, płeć, cinsiyet]
    value: '(?i:male|female|man|woman|[mfx]|non-?binary|trans\w*|gay|lesbian|bisexual|heterosexual|homosexual|straight|masculin\w*|f[eé]m[ei]nin\w*|männlich|weiblich|kobieta|mężczyzna|erkek|kadın|vrouw)(?![\w/-])'
    patterns: ['(?<=\d[ -]years?[ -])old (?P<value>male|female|man|woman)\b']
    examples:
      match: [{gender: f}, 'Sex: female', 'a 41-year-old woman']
      no_match: ['gender studies']
  postcode:
    kind: indirect
    class: area
    description: A postal code.
    labels: [postcode, postal code, post code, zip code, código postal, postleitzahl, plz, code postal, cep,
      codice postale, kod pocztowy, posta kodu]
    declared: [zip]
    hints: [zip]
    value: '{{postcode}}'
    patterns: ['{{start}}[A-Z]{1,2}\d[A-Z\d]? \d[ABD-HJLNP-UW-Z]{2}{{end}}', ', [A-Z]{2} (?P<value>\d{5}(?:-\d{4})?){{number-end}}']
    examples:
      match: [{postcode: '24105'}, 'ZIP code 43004', 'Fenwick, OH 43004']
      no_match: ['zip(a, b)']
  town:
    kind: indirect
    class: area
    description: A town of residence or birth.
    labels: [city, town, hometown, county, birthplace, place of birth, municipality, ciudad, wohnort, geburtsort, ville,
      cidade, città, woonplaats, miejscowość, miasto, şehir]
    hints: [lives in, live in, living in, resides in, resident of, born in]
    value: '(?<=[:|=][ *_"]*|(?:in|of|is)[ ]){{place}}'
    examples:
      match: [{city: Kiel}, 'She lives in Kiel.']
      no_match: ['the city council']
  occupation:
    kind: indirect
    class: work
    description: A job.
    labels: [occupation, job title, profession, employment status, ocupación, profesión, beruf, métier, profissão,
      professione, beroep, zawód, stanowisko, meslek]
    value: '(?<=[:|=][ *_"]*|\bis[ ]){{phrase}}'
    patterns: ['{{start}}(?:I work|[Ss]?[Hh]e works|employed|I am working) as an? (?P<value>{{phrase}})']
    examples:
      match: [{occupation: harbour pilot}, 'She works as a harbour pilot.']
      no_match: ['the occupation of the town']
  employer:
    kind: indirect
    class: work
    description: An employer, school or salary.
    labels: [employer, employer name, workplace, salary, annual income, empleador, arbeitgeber, employeur, empregador,
      datore di lavoro, werkgever, pracodawca, işveren]
    hints: [works at, works for, work at, employed by, employed at, studies at]
    value: '(?<=[:|=][ *_"]*|(?:at|for|by|is)[ ])(?:{{place}}|[$€£]?\d[\d,.]{3,12})'
    examples:
      match: [{employer: Fenwick Ferries}, 'He works at Fenwick Ferries']
      no_match: ['it works for most cases']
  ethnicity:
    kind: indirect
    class: demographic
    description: Ethnicity, nationality or marital status.
    labels: [ethnicity, ethnic group, ethnic origin, nationality, citizenship, marital status, etnia, nacionalidad,
      staatsangehörigkeit, familienstand, nationalité, nacionalidade, nazionalità, nationaliteit, narodowość, obywatelstwo, uyruk]
    fields: [race]
    value: '(?<=[:|=][ *_"]*|\bis[ ]){{phrase}}'
    patterns: ['{{start}}of (?P<value>\p{Lu}\p{Ll}{2,20}) (?:descent|ancestry)\b']
    examples:
      match: [{ethnicity: Sami}, 'She is of Sami descent']
      no_match: ['a race condition']
  religion:
    kind: indirect
    class: belief
    description: Religion or political affiliation.
    labels: [religion, religious belief, religious affiliation, political affiliation, political view, political party,
      religión, konfession, religião, religione, religie, wyznanie]
    value: '(?<=[:|=][ *_"]*|\bis[ ]){{phrase}}'
    patterns: ['{{start}}(?:I am|I''m|[Ss]?[Hh]e is) (?:an? )?(?:practi[cs]ing |devout )?(?P<value>Christian|Catholic|Protestant|Muslim|Jewish|Hindu|Buddhist|Sikh|Mormon|[Aa]theist)\b']
    examples:
      match: [{religion: Quaker}, 'He is a practising Buddhist']
      no_match: ['religion and science']
  diagnosis:
    kind: indirect
    class: medical
    description: A diagnosis, medication, allergy or blood type.
    labels: [diagnosis, diagnoses, medical condition, medical history, medication, medications, allergies, blood type,
      blood group, disability, icd code, icd10, diagnóstico, diagnose, diagnosi, rozpoznanie, teşhis, tanı]
    hints: [diagnosed with, tested positive for, being treated for]
    value: '(?<=[:|=][ *_"]*|\b(?:with|for|is|of)[ ])(?:{{phrase}}|[A-Z]\d\d(?:\.\d+)?)'
    examples:
      match: [{diagnosis: asthma}, 'was diagnosed with type 2 diabetes']
      no_match: ['Early diagnosis matters']
  usage-history:
    kind: indirect
    class: usage
    description: A record of what someone used, bought, watched or visited.
    labels: [meter history, meter readings, usage history, consumption history, purchase history, order history,
      transaction history, payment history, browsing history, search history, watch history, viewing history,
      location history, login history, call history, travel history]
    value: '(?<=[:|=][ *_"]*)\[?\d[\d,. ]*\d\]?'
    examples:
      match: [{meter_history: [304, 314, 294]}]
      no_match: ['Open your order history']
