version: 1
extends: []
description: Too loose to act on. They keep the count wider than any filter.
terms:
  given-name: >-
    (?x)Aaron|Adam|Ahmed|Aisha|Alan|Alex|Ali|Alice|Amanda|Amy|Ana|Andrea|Andrew|Angela|Ann|Anna|Anne|Anthony|Antonio|Ashley|Ayşe
    |Barbara|Ben|Betty|Brian|Carlos|Carmen|Carol|Catherine|Charles|Chen|Chris|Christopher|Claire|Daniel|David|Deborah|Diego
    |Donna|Edward|Elena|Elizabeth|Emily|Emma|Eric|Eva|Fatima|Francesco|Gary|George|Giulia|Hannah|Hans|Helen|Henry|Ines|Isabel
    |Ivan|Jacob|James|Jan|Jane|Jason|Javier|Jean|Jeffrey|Jennifer|Jessica|Joan|João|John|Jonathan|Jorge|Jose|José|Joseph|Joshua
    |Juan|Julia|Karen|Katarzyna|Kenneth|Kevin|Kimberly|Laura|Linda|Lisa|Lucas|Lucy|Luis|Marco|Margaret|Maria|María|Marie|Mary
    |Matthew|Mehmet|Melissa|Michael|Michelle|Miguel|Mohammed|Muhammad|Nancy|Nicole|Noah|Olga|Oliver|Olivia|Omar|Patricia|Paul
    |Pedro|Peter|Pierre|Piotr|Priya|Rachel|Rahul|Rebecca|Richard|Robert|Ronald|Ryan|Samuel|Sandra|Sara|Sarah|Scott|Sofia|Sophie
    |Stephanie|Stephen|Steven|Susan|Thomas|Timothy|Tom|Tomas|Tomasz|Wei|William|Yuki
rules:
  failed-card:
    kind: suspect
    class: checksum
    description: Has a card's form and fails Luhn, so it may be one with a typing error.
    patterns: ['{{number-start}}{{card-digits}}{{number-end}}']
    validator: failed-card
    examples: {match: ['4111 1111 1111 1112'], no_match: ['4111 1111 1111 1111']}
  failed-iban:
    kind: suspect
    class: checksum
    description: Has an IBAN's form and fails its check digits.
    patterns: ['{{start}}(?=.{15}){{iban}}{{end}}']
    validator: failed-iban
    examples: {match: ['DE00 3704 0044 0532 0130 00'], no_match: ['DE89 3704 0044 0532 0130 00']}
  unknown-token:
    kind: suspect
    class: entropy
    description: A long random-looking token of no known service.
    patterns: ['(?<![A-Za-z0-9_+/-])(?!(?:call|toolu|tooluse|srvtoolu|msg|req|resp|run|file|chatcmpl)[-_])(?=[\w-]*\d)(?=[\w-]*[a-z])(?=[\w-]*[A-Z])(?=[\w-]{24})[\w-]{0,60}?[A-Za-z]\d{1,3}[A-Za-z][A-Za-z0-9]{5}[\w-]{0,200}(?![\w+/-])']
    validator: high-entropy
    examples:
      match: [k7Qm2vR9pLx4Tn8Wc3Yb6Hd1Zs]
      no_match: [AbstractSingletonProxyFactoryBean2, 53108726-4419-4074-9c1e-7be2d40a61f3]
  likely-name:
    kind: suspect
    class: name
    description: A common given name and a capitalised word, with nothing to say whose they are.
    patterns: ['{{start}}{{given-name}}[ ](?:\p{Lu}\.[ ])?\p{Lu}\p{Ll}{2,24}']
    examples: {match: ['We spoke to Tomas Ekwall.'], no_match: ['We spoke to Customer Service.']}
  score-band:
    kind: suspect
    class: leftover
    description: A band in place of a score, which still tells a little.
    hints: [confidence, confidence score, probability, prob, score, band]
    value: '^(?:high|medium|low)$'
    examples: {match: [{confidence: high}], no_match: ['Confidence is high', {priority: high}]}
  fragment:
    kind: suspect
    class: leftover
    description: A piece of a value that was removed, such as a card's last four digits.
    patterns: ['(?i)(?:ending|ends) (?:in|with) (?P<value>\d{4}){{end}}', '(?:\*{4}|[Xx]{4}|•{4})[ -]?(?P<value>\d{4}){{end}}']
    examples: {match: ['the card ending in 1111', '****1111'], no_match: ['the year ending in March']}
