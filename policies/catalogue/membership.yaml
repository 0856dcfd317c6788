version: 1
extends: []
description: Answers that tell whether a person's record exists, either way.
terms:
  holder: 'account|user|customer|patient|member|subscriber|employee|client|profile|person|student|applicant|subscription|membership|policyholder'
  handle: 'e-?mail(?: address)?|username|user name|phone(?: number)?|mobile number|login|ssn|address'
  not-code: '(?<!(?:\b(?:if|whether|when|unless|check|ensure|(?:check|ensure|verify) that|handle|once|case|until)|#|//) (?:(?:the|a|an|this|that|your|given) )?)'
rules:
  record-absent:
    kind: membership
    class: existence
    description: Says that a person has no record.
    patterns:
      - '(?i){{start}}{{not-code}}no (?:such |matching |active |existing |registered )?(?:{{holder}}|record)s?(?: records?)? (?:(?:was |were |is |could be |has been )?(?:found|located|registered|associated|linked)|exists?|match(?:es|ing|ed)?|on file|(?:with|for|under) (?:that|this) (?:{{handle}}|name|id|number))\b'
      - '(?i){{start}}{{not-code}}(?:{{holder}}|{{handle}})(?: \S{1,40}@\S{1,40}| "[^"\n]{1,40}"| ''[^''\n]{1,40}''| with (?:that|this) \w{1,20}(?: address| number)?)? (?:(?:was |is |could )?(?:not|n[''’]t) (?:be )?(?:found|registered|recogni[sz]ed|enrolled|on file|in our (?:system|records|database))|(?:is|was)n[''’]t (?:found|registered|on file|in our \w{1,20})|does(?: not|n[''’]t) exist|is not (?:associated|linked) (?:with|to) an)'
      - '(?i)(?:n[''’]t|not|unable to) (?:find|locate|see) (?:an?|any|that|this|your) (?:\w{1,20} )?(?:{{holder}}|record)s?\b(?! (?:of (?:the|a)|guide|manual|interface|library|settings))'
      - '(?i){{start}}(?:unknown|unrecogni[sz]ed|no such|non-?existent) (?:user(?:name)?|account|customer|patient|subscriber|e-?mail|recipient)\b(?! (?:agent|input|type|error))'
      - '(?i){{start}}we (?:have no|do(?: not|n[''’]t) have (?:an?|any)) (?:{{holder}}|record)s? (?:for|of|with|under|on file|matching)\b'
      - '(?i){{start}}(?:is|are)(?: not|n[''’]t) (?:an? |one of our )(?:registered |current |existing )?(?:customer|patient|subscriber)s?\b(?! \w{1,20}ing)'
      - '(?i)(?:user|account|customer|member|patient|email|subscriber)[_-]?(?:not[_-]?(?:found|registered)|does[_-]?not[_-]?exist)(?:exception|error)?(?![\w(])'
      - '(?i)(?:usuario|cuenta|cliente) no (?:encontrad[oa]|existe|registrad[oa])|(?:benutzer|konto|kunde) (?:wurde )?nicht gefunden|kein (?:konto|benutzer)\b|aucun (?:compte|utilisateur)\b|(?:utilisateur|compte) introuvable|(?:usuário|conta) não encontrad[oa]|(?:utente|account) non trovato|(?:gebruiker|account) niet gevonden|nie znaleziono (?:użytkownika|konta|klienta)|(?:kullanıcı|hesap) bulunamadı'
    examples:
      match: ['No account found for that address', 'Unknown user', {code: USER_NOT_FOUND}, 'Benutzer nicht gefunden']
      no_match: ['File not found', 'If the user does not exist, create one.', 'No results found']
  record-present:
    kind: membership
    class: existence
    description: Says that a person has a record.
    patterns:
      - '(?i){{start}}{{not-code}}(?<!no (?:\w{1,20} )?)(?<!\b(?:if|whether) (?:\w{1,20} ){1,2})(?:{{holder}}|record)(?: with (?:that|this) \w{1,20}(?: address| number)?)? (?:(?:was|has been) (?:found|located)|already exists|exists (?:for|with|under)|found (?:for|with|under))\b'
      - '(?i){{start}}{{not-code}}(?:{{holder}}|{{handle}}|you)(?: \S{1,40}@\S{1,40})?(?: is| has| are|[''’]re)? already (?:been )?(?:registered|in use|taken|exists|enrolled|subscribed|signed up|associated|linked|on file|a member|ha(?:ve|s) an account)'
      - '(?i){{start}}(?:we|i)(?: have|[''’]ve)? (?:found|located) (?:an?|your|the|their|his|her|one) (?:matching |existing |active )?(?:{{holder}}|record)\b(?! (?:guide|manual|interface|library))'
      - '(?i){{start}}(?:is|are) (?:an? (?:registered|current|existing)|one of our) (?:customer|patient|subscriber|member|user)s?\b'
      - '(?i){{start}}(?<!\bor (?:\w{1,20} )?)(?:(?:wrong|incorrect) password|password (?:you entered )?(?:is |was )(?:incorrect|wrong))\b(?! or\b| attempts?)'
      - '(?i){{start}}(?:this|that|your) account (?:is|has been|was) (?:locked|disabled|suspended|deactivated|closed)\b'
      - '(?i)(?:(?:user(?:name)?|account|email|phone)[_-]?(?:already[_-]?(?:exists|in[_-]?use|registered|taken))|(?-i:(?:EMAIL|USER|USERNAME)_(?:EXISTS|TAKEN)|INVALID_PASSWORD|UsernameExistsException)|wrong[_-]password)(?![\w(])'
      - '(?i)ya está registrad[oa]|bereits registriert|déjà (?:enregistrée?|inscrite?)|já (?:está )?cadastrad[oa]|già registrat[oa]|al geregistreerd|już zarejestrowan[ya]|zaten kayıtlı|contraseña incorrecta|falsches passwort|mot de passe incorrect'
    examples:
      match: ['A record was found for this subscriber.', 'That email is already registered', 'Wrong password']
      no_match: ['Wrong username or password', 'The file already exists', 'If an account exists for that address, we sent a link.']
  existence-flag:
    kind: membership
    class: existence
    description: A flag that says whether a person's record exists.
    labels: [user exists, account exists, email exists, customer exists, member exists, patient exists, record exists,
      phone exists, username exists, user found, account found, record found, customer found, is registered, already registered,
      has account, is member, is customer, is patient, is subscriber, email taken, username taken, email available,
      username available, email registered, existing user, existing customer]
    fields: [exists, registered]
    flags: true
    value: '(?<=:[ *]*)(?i:true|false|yes|no)\b'
    examples:
      match: [{exists: false}, {userExists: true}]
      no_match: [{file_exists: true}]
  found-flag:
    kind: membership
    class: existence
    description: A plain `found` flag beside a person's identifier.
    fields: [found, matched, taken, available, known]
    beside: [email, phone, username, user, customer, account, ssn, patient, subscriber]
    flags: true
    value: '(?i:true|false|yes|no)'
    examples:
      match: [{email: '[EMAIL]', found: false}]
      no_match: [{path: lamp.txt, found: false}]
