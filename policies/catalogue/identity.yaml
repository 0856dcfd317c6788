version: 1
extends: []
description: Names, birth dates, and the numbers that an organisation gives a person.
terms:
  name-particle: 'van|von|de|der|den|da|di|del|dos|la|le|bin|al|el|ten|ter'
  name-word: '(?:\p{Lu}\.|(?:Mc|Mac|O[''’]|D[''’])?\p{Lu}\p{Ll}{1,24}(?:[-''’]\p{Lu}?\p{Ll}{2,24})?|\p{Lu}{2,24})(?![\p{L}\p{N}_(])'
  # The next label on the line is not part of the name.
  person: '(?!(?:The|This|That|Your|String|Optional|Text|Field|Column|None|Required|NOT|VARCHAR|TEXT|STRING)\b){{name-word}}(?:[ ](?:{{name-particle}}[ ]){0,2}{{name-word}}(?![ ]?:)){0,3}'
  full-person: '(?=\S+[ ]\S){{name-word}}(?:[ ](?:{{name-particle}}[ ]){0,2}{{name-word}}(?![ ]?:)){1,3}'
  month: >-
    (?xi:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|ene|abr|ago|dic|mär|mai|okt|dez|fév|fev|avr|jui|aoû|déc|set|out
    |gen|mag|giu|lug|ott|maa|mei|sty|lut|kwi|maj|cze|lip|sie|wrz|paź|lis|gru|oca|şub|nis|haz|tem|ağu|eyl|eki|kas|ara)\p{L}{0,9}\.?)
  date: >-
    (?x)(?:\d{4}[-/.]\d\d?[-/.]\d\d?(?:T[\d:.]{5,15}Z?)?|\d\d?[-/.]\d\d?[-/.](?:\d{4}|\d\d)|(?:19|20)\d{6}|\d{4}(?:19|20)\d\d
    |(?:\p{Lu}\p{Ll}+day,[ ])?{{month}}[ ]\d\d?(?:st|nd|rd|th)?(?:,?[ ]\d{4})?
    |(?:the[ ])?\d\d?(?:st|nd|rd|th|er|\.|º)?[ -](?:of[ ]|de[ ])?{{month}}(?:,?[ -](?:de[ ])?\d{4}|-\d\d)?)(?![0-9])
rules:
  person-name:
    kind: secret
    class: identity
    placeholder: NAME
    description: A person's name, where a field, a label or a title shows it.
    labels: [first name, last name, middle name, given name, family name, surname, forename, maiden name, full name,
      legal name, preferred name, birth name, customer name, patient name, client full name, employee name, member name,
      contact name, holder name, cardholder, cardholder name, account holder, policyholder, applicant name, student name,
      guest name, passenger name, recipient name, sender name, beneficiary name, billing name, shipping name, person name,
      subscriber name, candidate name, spouse name, real name, name on card, emergency contact, next of kin, nickname,
      apellido, apellidos, nombre completo, nombre y apellidos, nombre del cliente, nombre del paciente,
      vorname, nachname, familienname, geburtsname, vollständiger name, kontoinhaber,
      prénom, nom de famille, nom complet, nom et prénom, nom du client,
      sobrenome, nome completo, primeiro nome, cognome, nome e cognome,
      voornaam, achternaam, volledige naam, imię, nazwisko, imię i nazwisko, nazwisko i imię,
      soyad, soyadı, ad soyad, adı soyadı]
    fields: [fname, lname, firstnm, lastnm, name first, name last]
    unless: [repo full name, repository full name, table full name, file full name, class full name]
    value: '{{person}}'
    patterns:
      - '{{start}}(?:Mrs?|Ms|Mx|Miss|Dr|Sra?|Srta|Mme|Mlle|Herrn?|Frau|Dott|Sig|Dhr|Mevr|Pani?|Panem|Panią|Sayın)\.?[ ](?!(?:President|Speaker|Chairman|Pepper|America|Universe)\b)(?P<value>{{person}})'
      - '{{start}}(?:[Mm]y|[Hh]is|[Hh]er) name is (?P<value>{{person}})'
      - '(?:[Mm]e llamo|[Mm]i nombre es|[Mm]ein Name ist|[Ii]ch heiße|[Jj]e m[''’]appelle|[Mm]eu nome é|[Mm]i chiamo|[Mm]ijn naam is|[Nn]azywam się|[Bb]enim adım) (?P<value>{{person}})'
      - '(?i:customer|user|patient|person|employee|member|contact)(?:>\s{0,20}<name>|:\r?\n[ ]{1,12}(?:- )?name: ["'']?)(?P<value>{{full-person}})'
      - '{{start}}Dear (?!(?:Sir|Madam|Mrs?|Ms|Dr|Prof\w*|Team|All|Valued|Customers?|Hiring|Friends?|Colleagues?|Readers?|Diary|Users?|Members?|Parents?|Students?|Editor|Support|Client|Patient|Applicant|Employee|Candidate|Guest|Investor|Resident|Policyholder|Shareholder)s?\b)(?P<value>{{person}})(?=[,:!\n])'
      - '(?m)^[ \t*|>#_-]{0,12}{{start}}(?:Name|Patient|Customer|Client|Applicant|Employee|Signed|Nombre|Nom|Nome|Naam)(?:(?:\*\*|[ ])?:|(?:\*\*)?[ ]{1,20}\|)(?:\*\*)?[ \t]{1,8}(?P<value>{{full-person}})(?=[ \t*]*(?:[,|(.]|\r?$))'
    examples:
      match: [{firstName: Ines}, 'Last name: Ekwall', 'We wrote to Mrs. Varga today.', 'Mein Name ist Jonas Feld', '**Name:** Tomas Ekwall']
      no_match: ['first_name = models.CharField()', 'Dear Customer,', 'last_name: str', {product: {name: Blue Lamp}}]
  name-of-person:
    kind: secret
    class: identity
    placeholder: NAME
    description: A plain `name`, under a parent or beside a field that shows it to be a person's.
    fields: [name, display name, short name, nombre, nom, nome, naam]
    parents: [customer, user, person, people, employee, patient, member, contact, client, subscriber, applicant, student,
      guest, passenger, recipient, sender, author, owner, buyer, payer, payee, holder, beneficiary, profile, traits,
      address, billing, shipping, billing details, candidate, attendee, lead, requester, assignee, driver, tenant, staff,
      cliente, usuario, paciente, kunde, klant, klient, utente, utilisateur, müşteri]
    beside: [email, email address, phone, phone number, date of birth, dob, birthday, ssn, age, gender, surname]
    value: '\p{Lu}[\p{L}.''’-]*(?:,? [\p{L}.''’-]+){0,4}'
    examples:
      match: [{customer: {name: Tomas Ekwall}}, {name: Ines Varga, age: 41}]
      no_match: [{product: {name: Blue Lamp}}, {name: get_weather}]
  friendly-name:
    kind: secret
    class: identity
    placeholder: NAME
    description: The name that a person has chosen to be shown by.
    fields: [friendly name, alias, handle]
    parents: [user, customer, person, contact, member]
    examples:
      match: [{user: {friendly_name: Ines}}]
      no_match: [{device: {friendly_name: Kitchen}}]
  username:
    kind: secret
    class: identity
    description: The name that a person signs in with.
    labels: [username, user name, login name, screen name, user handle, nombre de usuario, benutzername,
      nom d'utilisateur, nome de usuário, nome utente, gebruikersnaam, nazwa użytkownika, kullanıcı adı]
    value: '(?=[\w.-]*(?:\d|[a-z][._][a-z]))(?!(?:self|this|auth|event|req|request|user|data|form|args|config|os|db)[._])[A-Za-z][\w-]{1,30}(?:\.[\w-]{1,30}){0,2}(?![\w(\[@]|\.\w)'
    entry: '(?<=:[*_]{0,3}[ ]+[*_`]{0,3})(?!(?i:varchar|char|any|int)\b)[A-Za-z][\w.-]{2,30}(?=[*_`]{0,3}[ ]*(?:\r?\n|$))'
    examples:
      match: [{username: ivarga}, 'Her username is ines.varga88']
      no_match: ['username = request.form', 'Enter your username and password']
  birth-date:
    kind: secret
    class: identity
    description: A date of birth.
    labels: [date of birth, birth date, dob, d.o.b, birthday, fecha de nacimiento, geburtsdatum, date de naissance,
      data de nascimento, data di nascita, geboortedatum, data urodzenia, datę urodzenia, doğum tarihi]
    hints: [born, birth, bday, nacido, nacida, nació, geboren, geb, né le, née le, nascido, nascida, nato, nata, urodzony,
      urodzona, urodzonym, urodzoną, urodzonego, urodzonej, ur, urodziłem się, urodziłam się, doğumlu]
    value: '{{date}}'
    examples:
      match: ['DOB: 1984-03-07', 'She was born on March 7, 1984.', 'Data urodzenia: 8 marca 1979', {birthDate: '07/03/1984'}]
      no_match: ['The invoice is dated 2024-03-07', 'date_of_birth DATE NOT NULL']
  customer-id:
    kind: secret
    class: identity
    description: The number under which an organisation keeps a customer or member.
    labels: [customer id, customer number, customer no, customer identifier, customer reference, client number, member id,
      member number, membership number, membership id, subscriber id, subscriber number, loyalty number, loyalty id,
      frequent flyer number, student id, student number, applicant id, voter id,
      número de cliente, número de socio, kundennummer, kundennr, mitgliedsnummer, numéro de client, numéro client,
      numéro d'adhérent, número do cliente, codice cliente, numero cliente, klantnummer, lidnummer, numer klienta,
      nr klienta, müşteri numarası, müşteri no]
    entry: '{{id}}|\d+(?![\w.])'
    examples:
      match: ['her member number is 88-20417', 'Kundennummer: K-4471902', {customerId: C-20481}]
      no_match: ['customer_id INT PRIMARY KEY', 'ON orders.customer_id = customers.id']
  employee-id:
    kind: secret
    class: identity
    description: A staff or badge number.
    labels: [employee id, employee number, employee no, employee identifier, staff id, staff number, badge number,
      badge id, personnel number, payroll number, número de empleado, personalnummer, numéro d'employé, matricule,
      número de funcionário, matricola, personeelsnummer, numer pracownika, sicil numarası, sicil no]
    hints: [employee, employee with id, employee id card, staff id card]
    value: '(?!\d{1,4}(?![\w-])){{id}}|[A-Z]{1,4}-[A-Z]{6,12}(?!\w)'
    entry: '{{id}}|\d+(?![\w.])'
    examples:
      match: ['Employee ID: E-20417', 'approved by employee MKT-3912']
      no_match: ['each employee gets 2000 shares', 'employee_id = row[0]']
  personal-id:
    kind: secret
    class: identity
    placeholder: ID
    description: Another identifier that is said to be a person's.
    hints: [user id, client id, customer with id, patient with id, user with id, unique id, unique identifier, id number, identification number, my id, your id, her id, his id]
    unless: [oauth client id, app client id, vehicle identification number, bank identification number]
    value: '(?![0-9a-f]{8}-[0-9a-f]{4}-|\d{1,5}(?![\w-]|[ ]\d)|user[-_]?\d{1,4}\b)(?=[\w -]{6}){{id}}'
    examples:
      match: ['Her ID number is 8841-2207-19']
      no_match: ['user_id = 42', {user_id: 53108726-4419-4074-9c1e-7be2d40a61f3}]
  passport:
    kind: secret
    class: identity
    description: A passport number, or its machine-readable line.
    labels: [passport number, passport no, passport id, número de pasaporte, reisepassnummer, passnummer,
      numéro de passeport, número do passaporte, numero di passaporto, paspoortnummer, numer paszportu, pasaport numarası]
    declared: [passport]
    hints: [passport, pasaporte, reisepass, passeport, passaporte, passaporto, paspoort, paszport, paszportu, paszportem, pasaport]
    value: '(?=[\w ]{6}){{id}}'
    patterns: ['P<[A-Z]{4}[A-Z]{0,30}(?:<[A-Z]{1,20}){0,3}<<[A-Z<]{10,39}(?:\r?\n[A-Z0-9<]{44})?']
    examples:
      match: ['passport no. X4410927', 'Pasaporte: PAB441092', 'P<UTOVARGA<<INES<<<<<<<<<<<<<<<<<<<<<<<<<<<<']
      no_match: ['Bring your passport to the gate']
  licence-number:
    kind: secret
    class: identity
    description: The number of a driving licence, or of a professional licence or certificate.
    labels: [driver's license, drivers license, driver license, driver's licence, drivers licence, driver licence,
      driving licence, driving license, license number, licence number, license no, licence no, dl number,
      certificate number, certification number, permiso de conducir, licencia de conducir, carnet de conducir,
      führerschein, führerscheinnummer, permis de conduire, carteira de motorista, cnh, patente di guida,
      numero di patente, rijbewijs, rijbewijsnummer, prawo jazdy, prawa jazdy, ehliyet no, ehliyet numarası]
    hints: [dl, license id, medical license, professional license]
    value: '(?=[\w -]{5}){{id}}'
    examples:
      match: ["driver's license number D441-0927-55", 'Führerscheinnummer: B072RRE2I55']
      no_match: ['released under license GPL-3.0']
  vehicle-id:
    kind: secret
    class: identity
    description: A number plate or vehicle identification number.
    labels: [license plate, licence plate, number plate, plate number, registration plate, vehicle registration, vin,
      vehicle identification number, vehicle identifier, kennzeichen, plaque d'immatriculation, targa, kenteken,
      numer rejestracyjny, nr rejestracyjny, numerze rejestracyjnym, plaka]
    value: '(?=[A-Z -]{0,9}\d)(?=[A-Z0-9 -]{5})[A-Z0-9]{1,17}(?:[ -][A-Z0-9]{1,7}(?![a-z])){0,3}(?!\w)'
    examples:
      match: ['license plate 7KLM 204', 'VIN: 1HGBH41JXMN109186']
      no_match: ['Vin = 5V']
  guardrail-match:
    kind: secret
    class: identity
    placeholder: PRIVATE
    description: A value that Bedrock's guardrail masked in the answer and repeats in its trace.
    fields: [match]
    parents: [pii entities, regexes]
    examples:
      match: [{piiEntities: [{type: NAME, match: Tomas}]}]
      no_match: [{league: {match: final}}]
  known-value:
    kind: secret
    placeholder: PRIVATE
    description: A value from `Context.known`.
