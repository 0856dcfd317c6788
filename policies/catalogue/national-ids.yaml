version: 1
extends: []
description: >-
  National, social security and tax numbers. A label is enough for any of them. Without one, a number needs its check
  digits and either a form of its own or a context word.
rules:
  national-id:
    kind: secret
    class: identity
    description: A national identity or social insurance number of any country, by its label.
    labels: [national id, national identity number, national identification number, national id number, identity number,
      identity card, identity card number, id card number, government id, personal identity number, citizen id, resident id,
      national insurance number, social insurance number, nino, aadhaar, aadhar, nric, mykad, hkid, emirates id,
      dni, curp, cédula, documento de identidad, número de la seguridad social, número de seguro social,
      personalausweis, personalausweisnummer, ausweisnummer, sozialversicherungsnummer, ahv nummer,
      numéro de sécurité sociale, carte d'identité, numéro insee, cpf, cartão de cidadão, carta d'identità,
      bsn, burgerservicenummer, rijksregisternummer, pesel, dowód osobisty, dowodu osobistego, dowodem osobistym,
      numer dowodu, nr dowodu, tc kimlik, tc kimlik no, kimlik numarası, tckn, personnummer, fødselsnummer, henkilötunnus]
    hints: [id card, sin, nie, rut, rg, nir, cnp, oib, egn, cpr, dowód]
    value: '(?=[\w ./-]{6}){{id}}'
    examples:
      match: ['National ID: 8841-220719', 'dowodem osobistym nr CDM891043', {pesel: '79030812345'}]
      no_match: ['Show your identity card at the desk', 'to nie 2024']
  tax-id:
    kind: secret
    class: identity
    description: A tax number of any country, by its label.
    labels: [tax id, tax number, tax identification number, taxpayer id, taxpayer identification number, tax file number,
      tax identifier, itin, employer identification number, pan number, pan card, nif, número de identificación fiscal, cuit, cuil,
      steuernummer, steuer id, steueridentifikationsnummer, numéro fiscal, número de contribuinte, cnpj, codice fiscale,
      partita iva, sofinummer, numer nip, regon, vergi numarası, vergi no, vergi kimlik numarası]
    hints: [tin, ein, tfn, utr, nip, rfc, vat number, vat id]
    value: '(?=(?:[A-Za-z ./-]{0,6}\d){6}){{id}}'
    examples:
      match: ['Tax ID: 12-3456789', 'NIP 526-025-02-74']
      no_match: ['see RFC 9110', 'ein 2024er Modell']
  us-ssn:
    kind: secret
    class: identity
    placeholder: SSN
    description: United States social security or taxpayer number.
    labels: [ssn, social security number, social security no, social security]
    value: '\d{3}[ .-]?\d\d[ .-]?\d{4}(?!\d)|(?=[\w -]{7}){{id}}'
    patterns: ['{{number-start}}\d{3}-\d\d-\d{4}{{number-end}}']
    examples:
      match: ['078-05-1120', 'The SSN on file for Ines is 078051120']
      no_match: ['part 078-05-11201', 'SSN format: XXX-XX-XXXX']
  ar-cuit:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Argentina: CUIT or CUIL.'
    patterns: ['{{number-start}}2[0347]-\d{8}-\d{{number-end}}']
    validator: stdnum.ar.cuit
    examples: {match: ['20-08301661-3'], no_match: ['20-18609139-0']}
  at-vnr:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Austria: social insurance number.'
    patterns: ['{{number-start}}\d{4} ?\d{6}{{number-end}}']
    context: [svnr, versicherungsnummer, sv-nummer]
    validator: stdnum.at.vnr
    examples: {match: ['1797 070384 (svnr)'], no_match: ['order 1797 070384']}
  au-tfn:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Australia: tax file number.'
    patterns: ['{{number-start}}\d{3} ?\d{3} ?\d{3}{{number-end}}']
    context: [tfn, tax file]
    validator: stdnum.au.tfn
    examples: {match: ['651 676 122 (tfn)'], no_match: ['order 651 676 122']}
  be-nn:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Belgium: national register number.'
    patterns: ['{{number-start}}\d\d\.\d\d\.\d\d-\d{3}\.\d\d{{number-end}}']
    validator: stdnum.be.nn
    examples: {match: ['84.03.07-636.66'], no_match: ['84.03.07-937.40']}
  bg-egn:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Bulgaria: EGN.'
    patterns: ['{{number-start}}\d{10}{{number-end}}']
    context: [egn, ЕГН]
    validator: stdnum.bg.egn
    examples: {match: ['8403078758 (egn)'], no_match: ['order 8403078758']}
  br-cpf:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Brazil: CPF.'
    patterns: ['{{number-start}}\d{3}\.\d{3}\.\d{3}-\d\d{{number-end}}']
    validator: stdnum.br.cpf
    examples: {match: ['808.820.313-92'], no_match: ['214.480.013-40']}
  ca-sin:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Canada: social insurance number.'
    patterns: ['{{number-start}}\d{3}[ -]\d{3}[ -]\d{3}{{number-end}}']
    context: [sin no, social insurance]
    validator: stdnum.ca.sin
    examples: {match: ['160 523 585 (social insurance)'], no_match: ['order 160 523 585']}
  ch-ahv:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Switzerland: AHV number.'
    patterns: ['{{number-start}}756\.?\d{4}\.?\d{4}\.?\d\d{{number-end}}']
    validator: stdnum.ch.ssn
    examples: {match: ['756.6891.7692.64'], no_match: ['756.9916.7745.45']}
  cl-rut:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Chile: RUT.'
    patterns: ['{{number-start}}\d\d?\.\d{3}\.\d{3}-[\dkK]{{number-end}}']
    validator: stdnum.cl.rut
    examples: {match: ['19.748.489-6'], no_match: ['18.866.750-9']}
  cn-ric:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'China: resident identity card.'
    patterns: ['{{number-start}}[1-8]\d{5}(?:19|20)\d\d[01]\d[0-3]\d{4}[\dXx]{{number-end}}']
    validator: stdnum.cn.ric
    examples: {match: ['110105198403075701'], no_match: ['110105198403078316']}
  cz-rc:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Czechia and Slovakia: birth number.'
    patterns: ['{{number-start}}\d\d[0156]\d[0-3]\d/\d{4}{{number-end}}']
    validator: stdnum.cz.rc
    examples: {match: ['840307/5868'], no_match: ['840307/9236']}
  de-idnr:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Germany: tax identification number.'
    patterns: ['{{number-start}}\d\d ?\d{3} ?\d{3} ?\d{3}{{number-end}}']
    context: [idnr, steuer, finanzamt, identifikationsnummer]
    validator: stdnum.de.idnr
    examples: {match: ['37 923 465 014 (idnr)'], no_match: ['order 37 923 465 014']}
  dk-cpr:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Denmark: CPR number.'
    patterns: ['{{number-start}}[0-3]\d[01]\d{3}-\d{4}{{number-end}}']
    context: [cpr, personnummer]
    validator: stdnum.dk.cpr
    examples: {match: ['070384-1214 (cpr)'], no_match: ['order 070384-1214']}
  ee-ik:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Estonia and Lithuania: personal code.'
    patterns: ['{{number-start}}[3-6]\d{10}{{number-end}}']
    context: [isikukood, asmens kodas, personal code]
    validator: stdnum.ee.ik
    examples: {match: ['38403071603 (isikukood)'], no_match: ['order 38403071603']}
  es-dni:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Spain: DNI.'
    patterns: ['{{number-start}}\d{8}-?[A-Z]{{number-end}}']
    validator: stdnum.es.dni
    examples: {match: ['49982539C'], no_match: ['81869496J']}
  es-nie:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Spain: NIE.'
    patterns: ['{{number-start}}[XYZ]-?\d{7}-?[A-Z]{{number-end}}']
    validator: stdnum.es.nie
    examples: {match: ['X7122080S'], no_match: ['X6170285U']}
  fi-hetu:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Finland: personal identity code.'
    patterns: ['{{number-start}}[0-3]\d[01]\d{3}[-+A]\d{3}[0-9A-Y]{{number-end}}']
    validator: stdnum.fi.hetu
    examples: {match: ['070384-247K'], no_match: ['070384-234B']}
  fr-nir:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'France: social security number.'
    patterns: ['{{number-start}}[12] \d\d [01]\d \d[\dAB] \d{3} \d{3} \d\d{{number-end}}', '{{number-start}}[12]\d\d[01]\d{11}{{number-end}}']
    validator: stdnum.fr.nir
    examples: {match: ['1 84 03 75 531 804 15'], no_match: ['1 84 03 75 824 767 09']}
  gr-amka:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Greece: AMKA.'
    patterns: ['{{number-start}}\d{11}{{number-end}}']
    context: [amka, ΑΜΚΑ]
    validator: stdnum.gr.amka
    examples: {match: ['07038425588 (amka)'], no_match: ['order 07038425588']}
  hr-oib:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Croatia: OIB.'
    patterns: ['{{number-start}}\d{11}{{number-end}}']
    context: [oib]
    validator: stdnum.hr.oib
    examples: {match: ['35259508448 (oib)'], no_match: ['order 35259508448']}
  ie-pps:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Ireland: PPS number.'
    patterns: ['{{number-start}}\d{7}[A-W][ABHW]?{{number-end}}']
    context: [pps, ppsn]
    validator: stdnum.ie.pps
    examples: {match: ['8447326T (pps)'], no_match: ['order 8447326T']}
  il-idnr:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Israel: identity number.'
    patterns: ['{{number-start}}\d{9}{{number-end}}']
    context: [teudat zehut, תעודת זהות]
    validator: stdnum.il.idnr
    examples: {match: ['446798001 (teudat zehut)'], no_match: ['order 446798001']}
  in-aadhaar:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'India: Aadhaar.'
    patterns: ['{{number-start}}[2-9]\d{3} ?\d{4} ?\d{4}{{number-end}}']
    context: [aadhaar, aadhar, uidai]
    validator: stdnum.in_.aadhaar
    examples: {match: ['4220 0229 1494 (aadhaar)'], no_match: ['order 4220 0229 1494']}
  in-pan:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'India: permanent account number.'
    patterns: ['{{number-start}}[A-Z]{3}P[A-Z]\d{4}[A-Z]{{number-end}}']
    validator: stdnum.in_.pan
    examples: {match: ['SIXPH2916A'], no_match: ['SIXPH2916A7']}
  it-codice-fiscale:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Italy: codice fiscale.'
    patterns: ['{{number-start}}[A-Z]{6}\d\d[A-EHLMPR-T]\d\d[A-Z]\d{3}[A-Z]{{number-end}}']
    validator: stdnum.it.codicefiscale
    examples: {match: ['VRGNSI84C47H501O'], no_match: ['VRGNSI84C47H501Y']}
  jp-my-number:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Japan: individual number.'
    patterns: ['{{number-start}}\d{4} ?\d{4} ?\d{4}{{number-end}}']
    context: [my number, マイナンバー, 個人番号]
    validator: stdnum.jp.in_
    examples: {match: ['7347 1763 5446 (my number)'], no_match: ['order 7347 1763 5446']}
  kr-rrn:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'South Korea: resident registration number.'
    patterns: ['{{number-start}}\d\d[01]\d[0-3]\d-[1-8]\d{6}{{number-end}}']
    validator: stdnum.kr.rrn
    examples: {match: ['840307-1441598'], no_match: ['840307-1585183']}
  mx-curp:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Mexico: CURP.'
    patterns: ['{{number-start}}[A-Z]{4}\d{6}[HM][A-Z]{5}[A-Z\d]\d{{number-end}}']
    validator: stdnum.mx.curp
    examples: {match: ['VAGI840307MDFRRN00'], no_match: ['VAGI840307MDFRRN07']}
  nl-bsn:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Netherlands: BSN.'
    patterns: ['{{number-start}}\d{9}{{number-end}}']
    context: [bsn, burgerservicenummer, digid]
    validator: stdnum.nl.bsn
    examples: {match: ['469881860 (bsn)'], no_match: ['order 469881860']}
  no-fnr:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Norway: birth number.'
    patterns: ['{{number-start}}\d{6} ?\d{5}{{number-end}}']
    context: [fødselsnummer, fnr, personnummer]
    validator: stdnum.no.fodselsnummer
    examples: {match: ['070384 16442 (fødselsnummer)'], no_match: ['order 070384 16442']}
  pl-pesel:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Poland: PESEL.'
    patterns: ['{{number-start}}\d\d[0-3]\d[0-3]\d{6}{{number-end}}']
    context: [pesel, urodzony, urodzona, zamieszkały, zamieszkała, pacjent, pacjentka]
    validator: stdnum.pl.pesel
    examples: {match: ['84030768053 (pesel)'], no_match: ['order 84030768053']}
  pt-nif:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Portugal: NIF.'
    patterns: ['{{number-start}}[1-3]\d\d ?\d{3} ?\d{3}{{number-end}}']
    context: [nif, contribuinte, finanças]
    validator: stdnum.pt.nif
    examples: {match: ['200 568 132 (nif)'], no_match: ['order 200 568 132']}
  ro-cnp:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Romania: CNP.'
    patterns: ['{{number-start}}[1256]\d{12}{{number-end}}']
    context: [cnp, cod numeric]
    validator: stdnum.ro.cnp
    examples: {match: ['1840307409713 (cnp)'], no_match: ['order 1840307409713']}
  se-personnummer:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Sweden: personal identity number.'
    patterns: ['{{number-start}}(?:19|20)?\d\d[01]\d[0-3]\d[-+]\d{4}{{number-end}}']
    validator: stdnum.se.personnummer
    examples: {match: ['840307-4357'], no_match: ['840307-1644']}
  th-pin:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Thailand: personal identification number.'
    patterns: ['{{number-start}}\d-\d{4}-\d{5}-\d\d-\d{{number-end}}']
    validator: stdnum.th.pin
    examples: {match: ['1-3670-03951-79-2'], no_match: ['1-9809-74400-98-3']}
  tr-kimlik:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'Türkiye: identity number.'
    patterns: ['{{number-start}}[1-9]\d{10}{{number-end}}']
    context: [kimlik, tckn, t.c]
    validator: stdnum.tr.tckimlik
    examples: {match: ['14451685778 (kimlik)'], no_match: ['order 14451685778']}
  za-idnr:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'South Africa: identity number.'
    patterns: ['{{number-start}}\d\d[01]\d[0-3]\d{8}{{number-end}}']
    context: [id number, id no, identity number]
    validator: stdnum.za.idnr
    examples: {match: ['8403075525087 (id number)'], no_match: ['order 8403075525087']}
  gb-nino:
    kind: secret
    class: identity
    placeholder: NATIONAL_ID
    description: 'United Kingdom: national insurance number.'
    patterns: ['{{start}}[A-CEGHJ-PR-TW-Z][A-CEGHJ-NPR-TW-Z] ?\d\d ?\d\d ?\d\d ?[A-D]{{end}}']
    examples: {match: ['JK 44 10 92 C'], no_match: ['JK 44 10 92 F']}
