version: 1
extends: []
description: Ways to reach a person.
terms:
  email: '[\p{Latin}0-9_](?:[\p{Latin}0-9_.%+''-]{0,63}+)@(?:[\p{Latin}0-9][\p{Latin}0-9-]{0,62}\.){1,6}(?!(?:png|jpe?g|gif|svg|webp|js|css)\b)[A-Za-z]{2,24}(?![A-Za-z0-9(])'
  spelt-at: '[ ]?[\[({<](?i:at)[\])}>][ ]?'
  spelt-dot: '[ ]?[\[({<](?i:dot)[\])}>][ ]?|[ ](?i:dot)[ ]'
  extension: '(?:[ ]?(?:x|ext\.?[ ]?)\d{1,6})?'
  phone: '(?!\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4}|\d+\.\d+(?![.\d])|\d{1,3}(?:\.\d{1,3}){3}(?![.\d]))(?:\+[ ]?|\(\+?)?\d(?:[ ().\/-]{0,3}\d){6,16}{{extension}}(?!\w)'
rules:
  email:
    kind: secret
    class: contact
    description: An e-mail address, also when spelt out.
    labels: [email, email address, e-mail address, email addr, mail address, dirección de correo, correo electrónico,
      e-mail-adresse, adresse e-mail, adresse électronique, courriel, endereço de email, indirizzo email, e-mailadres,
      adres e-mail, e-posta]
    formats: [email, idn-email]
    fields: [mailbox, correo]
    unless: [template email, verified email, can email, send email, is email, has email, allow email, by email, via email, notify email,
      confirm email, use email, show email, accepts email, marketing email, welcome email]
    value: '{{email}}'
    patterns:
      - '(?<![A-Za-z0-9_])(?!git@){{email}}'
      - '{{start}}[\w.+-]{1,64}(?:{{spelt-dot}}[\w-]{1,30}){0,2}(?:{{spelt-at}}|[ ]@[ ](?=[a-z-]+\.(?:com|org|net)\b))[\w-]{1,63}(?:(?:{{spelt-dot}}|\.|\[\.\])[A-Za-z][\w-]{1,30}){1,4}'
      - '{{start}}[\w.+-]{1,40}(?:{{spelt-dot}}[\w-]{1,30}){0,2}(?:[ ](?i:at)[ ]|@)(?!the |a )[\w-]{1,40}(?:{{spelt-dot}}[\w-]{1,30}){0,2}{{spelt-dot}}(?i:com|org|net|edu|gov|io|co|uk|de|fr|es|it|nl|pl|pt|br|tr|ca|au|eu|me|info){{end}}'
    examples:
      match: [ines.varga@larkmoor.net, ann at fen dot org, 'ann [at] fen.org', {userEmail: ann}]
      no_match: ['logo@2x.png', 'git@github.com:fen/lamp.git', '@app.route("/")', 'look at the dot product', {email_verified: true}]
  phone:
    kind: secret
    class: contact
    description: A phone or fax number, by its label or a national form.
    labels: [phone, phone number, phone no, telephone, telephone number, mobile number, mobile phone, cell phone,
      cell number, contact number, fax, fax number, msisdn, whatsapp number, teléfono, número de teléfono, móvil, celular,
      telefon, telefonnummer, handynummer, rufnummer, téléphone, numéro de téléphone, telefone, telemóvel, telefono,
      cellulare, telefoon, telefoonnummer, mobiel, numer telefonu, nr telefonu, telefonu kontaktowego, telefon kontaktowy,
      telefon numarası, cep telefonu]
    formats: [phone, phone-number, tel, e164]
    declared: [tel, mobile, landline]
    hints: [tel, mobile, cell, mob, desk, office, landline, hotline, whatsapp, sms, contact, call, dial, call me, call us,
      call her, call him, call them, text me, reach me, reach us, reach her, reach him, reached, contact me, contact us,
      contacted, calling, answering, messages, my number, your number, her number, his number, portable, handy, kom,
      pod numerem, pod numer, llame, llamar, appelez]
    value: '{{phone}}'
    patterns:
      - '(?<![A-Za-z0-9_])(?<![0-9][.-])(?:(?:\+?1|001)[ .-]?)?(?:\(\d{3}\)[ -]?\d{3}[ .-]?|\d{3}-\d{3}-|\d{3}\.\d{3}\.)\d{4}{{extension}}{{number-end}}'
      - '{{number-start}}(?<!\d )(?:1 )?[2-9]\d\d [2-9]\d\d[ -]\d{4}{{number-end}}(?! \d)'
      - '{{number-start}}0[1-9](?:\.\d\d){4}{{number-end}}'
      - '{{number-start}}(?<!\d )0[1-9](?: \d\d){4}{{number-end}}(?! \d)'
      - '{{number-start}}(?<!\d )(?![01 ]{10})(?:\(0[1-9]\d{0,3}\) ?|0[1-9]\d{0,3}[ -])(?:\d{3,4}[ -]\d{3,4}|\d{3} \d\d \d\d|\d{6,8}){{number-end}}(?! \d)'
      - '{{number-start}}\([1-9]\d\) ?9?\d{3,4}-\d{4}{{number-end}}'
      - '{{number-start}}(?P<value>\(?\d(?:[ ().-]{0,2}\d){5,11}\d)[ -]\(?(?:[Oo]ffice|[Ff]ax|[Mm]obile|[Cc]ell)\)?(?=[ ]*(?:[,|\r\n]|$))'
    examples:
      match: ['call (415) 555-0142', "Phone:\n467 3395", '020 7946 0958', {mobile_phone: 4155550142}]
      no_match: ['Order 4157730962', 'on 2024-03-07', 'mobile: true', '100 200 300']
  international-phone:
    kind: secret
    class: contact
    placeholder: PHONE
    description: A phone number with a country code, of a length that the country uses.
    patterns: ['(?<![+)])\(?(?<![A-Za-z0-9_])\+[1-9][ ().-]{0,2}\d[ ().-]{0,2}\d[ ().-]{0,2}\d(?:[ ().-]{0,2}\d){4,11}{{extension}}(?![0-9])(?<!\+\d+\.\d+)']
    validator: phone
    examples:
      match: ['+44 20 7946 0958', '+46 (0)8 465 004 12', '+14155550142']
      no_match: ['x = 5+12345678901', '+0.12345678']
  contact-details:
    kind: secret
    class: contact
    placeholder: CONTACT
    description: A field that holds a person's contact details in any form.
    fields: [contact info, contact information, contact details]
    value: '{{email}}|{{phone}}'
    examples:
      match: [{contact_info: ask for desk 12}]
      no_match: ['Contact information: see below']
