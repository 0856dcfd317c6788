version: 1
extends: []
description: Where a person lives or is.
terms:
  house-number: '\d{1,6}[A-Za-z]?(?:[/-]\d{1,4}[A-Za-z]?)?'
  street-word: '(?:\p{Lu}[\p{L}''’-]{0,24}\.?|\d{1,3}(?:st|nd|rd|th))'
  street-name: '(?:(?:d[aeiou]s?|del|della|dei|la|le|las|los|el|e|y|św\.|gen\.|dr)[ ]|[dl][''’]){0,2}{{street-word}}'
  street-type: >-
    Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Drive|Dr|Court|Ct|Place|Pl|Terrace|Way|Parkway|Pkwy|Highway|Hwy|Circle|Cir|Crescent|Close|Square|Trail|Alley|Plaza|Grove|Gardens|Mews|Loop|Pike|Row|Crossing|Ridge|Heights|Turnpike|Expressway|Cove|Walk|Quay|Parade
  unit: '(?:(?i:apt|apartment|suite|ste|unit|flat|floor|fl|room|lok|m|piso|int)\.?[ ]?#?|#)(?:\d{1,5}[A-Za-z]?|[A-Z]\d{0,4})\b'
  address-gap: '(?:,?[ ]{0,2}\r?\n[ ,>?]{0,6}){1,2}|,[ ]?|[ ]'
  locality: '(?:{{place}}|nan|\d\d)'
  # Towns and regions belong to the address as far as a postcode confirms them, or up to the end of a unit's clause.
  after-unit: '(?:(?:{{address-gap}}{{locality}}){1,4}(?:{{address-gap}}{{postcode}}|(?=[.?!,]|[ ]*(?:\r?\n|$)|[ ]\p{Ll})))?'
  address-rest: >-
    (?x)(?:[ ](?:[NS][EW]?|[EW])\b)?
    (?:\.?(?:[ ]{{street-name}}){0,3}(?:{{address-gap}}{{unit}}){1,2}{{after-unit}}
    |\.?(?:{{address-gap}}{{locality}}){1,4}{{address-gap}}{{postcode}}
    |\.?{{address-gap}}{{postcode}}[ ]{{place}})?
  street-first: >-
    (?:Rua|Rue|Via|Viale|Piazza|Corso|Calle|Avenida|Avenue|Paseo|Plaza|Praça|Travessa|Carrer|Boulevard|Chemin|Allée|Impasse|[Uu]lic[ay]|Aleja|Strada|Rúa)[ ]|(?:Avda|Av|[Uu]l|[Aa]l|[Oo]s|[Pp]l)\.[ ]|[Uu]l\.
  street-ending: >-
    straße|strasse|str\.|gasse|platz|allee|weg|straat|laan|plein|gracht|gatan|vägen|gade|vej|veien|vegen|katu|ntie|kuja|stræti|straeti|braut|terrasse|stien|dreef|damm
  # After a cue such as "lives at", any words with a house number before or after them.
  loose-address: >-
    (?x)(?:{{unit}},?[ ])?(?:{{house-number}},?[ ](?:\d{1,5}[ ])?(?:(?i:rue|avenue|chemin|via|calle|ul\.)[ ])?{{street-name}}(?:[ ]{{street-name}}){0,4}(?:[ ](?:u\.|utca|út|tér))?(?:,?[ ]\d{1,5}(?![\w-]))?
    |{{street-name}}(?:[ ]{{street-name}}){0,4}(?:[ ](?:u\.|utca|út|tér))?,?[ ]\d{1,4}[A-Za-z]?(?:/\d{1,4})?(?![\w:-]|[.,]\d)){{address-rest}}
  degrees: '[-+]?\d{1,3}\.\d{3,16}'
rules:
  street-address:
    kind: secret
    class: location
    placeholder: ADDRESS
    description: A postal address, by its label, a cue such as "lives at", or its form.
    labels: [street address, home address, mailing address, postal address, billing address, shipping address,
      delivery address, residential address, physical address, property address, work address, current address,
      permanent address, customer address, address line, street name, postal street, house number,
      domicilio, dirección postal, anschrift, wohnadresse, adresse postale, morada, indirizzo di residenza, woonadres,
      adres zamieszkania, adres zameldowania, adres korespondencyjny, ikametgah, ev adresi]
    fields: [address, addresses, street, address1, address2, address3, addr1, addr2, street1, street2,
      dirección, adresse, straße, endereço, indirizzo, adres, ulica]
    hints: [address, addr, lives, live, living, lived, resides, residing, reside, residence, located, moved, sent, ship,
      shipped, deliver, delivered, meet me, meet us, meet you, wohnt in, habite au, vive en, mora na, woont op, zamieszkały, zamieszkała, zam]
    unless: [ip address, mac address, memory address, wallet address, contract address, server address, base address,
      web address, bind address, remote address, network address]
    value: '{{loose-address}}'
    patterns:
      - '{{number-start}}(?:{{unit}},?[ ])?{{house-number}},?[ ](?:\d{1,5}[ ])?(?:{{street-word}}[ ]){1,4}{{street-type}}(?![\w''’-]){{address-rest}}'
      - '{{start}}(?:\d{1,5},?[ ]){0,2}{{start}}{{street-first}}{{street-name}}(?:[ ]{{street-name}}){0,4},?[ ](?:n[º°.]?[ ]?)?\d{1,4}[A-Za-z]?(?:/\d{1,4})?(?![\w-]){{address-rest}}'
      - '{{number-start}}(?:\d{1,5}[ ])?\d{1,4}(?:[ ]?bis)?,?[ ](?:[Rr]ue|avenue|boulevard|[Cc]hemin|[Ii]mpasse|[Aa]llée|[Qq]uai)[ ]{{street-name}}(?:[ ]{{street-name}}){0,3}{{address-rest}}'
      - '(?<![\p{L}0-9])(?:\d{1,5}[ ])?(?:{{capitalised}}[ ])?\p{Lu}[\p{L}-]{2,30}{{street-ending}}[ ]\d{1,4}[A-Za-z]?(?![\w-]){{address-rest}}'
      - '(?<![\p{L}0-9])(?:\d{1,5}[ ])?(?:{{capitalised}}[ -]){1,3}(?:Straße|Strasse|Str\.|Allee|Platz|utca|u\.|út|Caddesi|Cad\.|Sokak|Sk\.)[ ](?:No[:.][ ]?)?\d{1,4}[A-Za-z]?(?![\w-])\.?{{address-rest}}'
      - '{{number-start}}\d{1,6}(?:,?[ ][\p{L}\d./''’-]{1,24}){1,7}{{address-gap}}(?:Apt\.|Suite)[ ]\d{1,4}{{after-unit}}'
      - '{{number-start}}\d{1,6}[ ](?:{{street-word}}[ ]){1,3}{{street-word}}(?:,[ ]|,?\r?\n){{place}},[ ][A-Z]{2},?[ ]\d{5}(?:-\d{4})?{{end}}'
      - '{{start}}(?:\d{1,5}[ ])?(?:P\.?[ ]?O\.?[ ]Box|Postfach|Postbus|Apartado)[ ]\d{1,6}{{address-rest}}'
      - '[Tt]he corner of (?=[^\n]{0,40}\d)(?:{{loose-address}}\.?|{{place}}) and (?:{{loose-address}}|{{place}})'
      - '{{start}}(?:(?:PSC|Unit)[ ]\d{1,5},?[ ]Box[ ]\d{1,5}|USN?[SV][ ]\w{2,20}|USCGC[ ]\w{2,20})[\s,]{1,4}[ADF]PO[ ]A[AEP][ ]\d{5}'
    examples:
      match: ['12 Larkmoor Road, Fenwick, OH 43004', 'Lindenstraße 14, 24105 Kiel', 'ul. Polna 7/2, 00-625 Warszawa',
        'She lives at 25 Koskikatu', {address: 'plot 1, north side'}]
      no_match: ['We address 3 issues', 'The address is stored in RAX', 'Wall Street fell 2%']
  address-line:
    kind: secret
    class: location
    placeholder: ADDRESS
    description: One line of a structured address.
    fields: [line1, line2, line3, lines, line, house, apartment, building, unit, formatted, value]
    parents: [address, billing, shipping]
    examples:
      match: [{shipping_address: {line1: Old Mill}}]
      no_match: [{poem: {line1: Old Mill}}]
  coordinates:
    kind: secret
    class: location
    description: A position precise enough to find a house.
    declared: [latitude, longitude, lat, lon, lng, geolocation]
    hints: [latitude, longitude, lat, lon, lng, coordinates, coordinate, coords, gps, geolocation, latlng, lat long,
      coordenadas, koordinaten, coordonnées, coordinaten, współrzędne, koordinat]
    value: '(?!-?[01]\.\d+(?!.{0,3}\d\d\.)){{degrees}}(?:°?[ ]?[NS]?[ ]?[,; ][ ]?{{degrees}}(?:°?[ ]?[EW]\b)?)?'
    patterns:
      - '(?<![\w.,\[-])(?<!\d, )-?(?:[1-8]\d|[2-9])\.\d{5,8}, ?-?(?:1[0-7]\d|[1-9]?\d)\.\d{5,8}(?![\w]|, ?-?\d)'
      - '{{number-start}}\d\d?\.\d{2,7}\d°[ ]?[NS][, ]{1,2}\d{1,3}\.\d{3,8}°[ ]?[EW]'
      - '{{number-start}}\d\d?°[ ]?\d\d?[''′][ ]?[\d.]{0,6}\d["″][ ]?[NS][, ]{1,2}\d{1,3}°[ ]?\d\d?[''′][ ]?[\d.]{1,7}["″][ ]?[EW]'
    examples:
      match: ['at 54.32133, 10.13489', {lat: 54.3213}, '54°19''17"N 10°08''06"E']
      no_match: ['[0.51234, 0.48766]', 'coordinates (3, 4)']
