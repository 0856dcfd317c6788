version: 1
extends: []
description: Cards and accounts.
rules:
  payment-card:
    kind: secret
    class: financial
    placeholder: CARD
    description: A card number that passes Luhn, or any that is labelled as one.
    labels: [card number, card no, card num, credit card, debit card, cc number, cc num, payment card,
      número de tarjeta, tarjeta de crédito, kartennummer, kreditkarte, kreditkartennummer, numéro de carte, carte bancaire,
      número do cartão, cartão de crédito, numero di carta, carta di credito, kaartnummer, creditcardnummer,
      numer karty, nr karty, karty płatniczej, karty kredytowej, kart numarası, kredi kartı]
    declared: [pan]
    hints: [card, cc, pan, visa, mastercard, amex, american express, maestro, discover, tarjeta, karte, carte, cartão, carta, karta, kartą]
    value: '\d(?:[ .-]?\d){11,18}(?!\d)'
    entry: '\d(?:[ .-]?\d){7,18}(?!\d)'
    patterns: ['{{number-start}}{{card-digits}}{{number-end}}', '{{number-start}}[2-6]\d{3}(?: \d{4}){3}(?= \d)']
    validator: card
    examples:
      match: ['4111 1111 1111 1111', 'Amex 3765 021988 40317', 'card number 4111 1111 1111 1112', {pan: 4929173600582410}]
      no_match: ['at 1798905600126', '4111 1111 1111 1112', 'pan: left']
  number-of-card:
    kind: secret
    class: financial
    placeholder: CARD
    description: A plain `number` under a card or an account.
    fields: [number, num]
    parents: [card, credit card, account, payment method]
    examples:
      match: [{card: {number: '4111111111111112'}}]
      no_match: [{order: {number: '4157730962'}}]
  card-security:
    kind: secret
    class: financial
    placeholder: CARD_DETAIL
    description: A card's security code or expiry date.
    labels: [cvv, cvc, cvv2, cvc2, card security code, card verification value, card verification code, card expiry,
      card expiration, card expiration date, código de seguridad, kartenprüfnummer, cryptogramme]
    value: '\d\d/\d\d(?:\d\d)?(?![\w/])|\d{3,4}(?![\w-])'
    examples:
      match: ['CVV: 481', {card_cvc: '481'}]
      no_match: ['The CVV is a 3-digit code']
  iban:
    kind: secret
    class: financial
    description: An international bank account number.
    labels: [iban]
    value: '(?i:[a-z]{2})?(?:[ ]?\d{2,4}){3,9}(?!\w)|{{iban}}|{{id}}'
    patterns:
      - '{{start}}{{iban}}{{end}}'
      - '{{start}}[A-Z]{2}\d\d(?: [A-Z0-9]{4}){3,7}(?= [A-Z0-9]{1,4}\b)'
      - '{{start}}[a-z]{2}\d\d[a-z0-9]{4}\d{7}[a-z0-9]{0,19}{{end}}'
    validator: stdnum.iban
    examples:
      match: ['DE89 3704 0044 0532 0130 00', gb82west12345698765432, 'IBAN: DE00 3704 0044 0532 0130 00']
      no_match: ['DE00 3704 0044 0532 0130 00']
  bank-account:
    kind: secret
    class: financial
    placeholder: ACCOUNT
    description: An account, routing or sort code number, or a bank's identifier given with one.
    labels: [account number, account no, account num, acct number, acct no, bank account, routing number, routing no,
      aba number, transit number, sort code, bsb, bban, clabe, ifsc, swift code, bic code, swift bic, loan number,
      número de cuenta, cuenta bancaria, kontonummer, bankleitzahl, numéro de compte, compte bancaire, número da conta,
      conta bancária, numero di conto, conto corrente, rekeningnummer, numer konta, nr konta, numer rachunku, nr rachunku,
      rachunek bankowy, rachunku bankowego, hesap numarası, hesap no]
    hints: [account, acct, routing, aba, checking, savings, swift, bic, konto, rachunek, cuenta, compte]
    value: '(?=(?:[A-Za-z ./-]{0,6}\d){6})(?![0-9a-f]{8}-[0-9a-f]{4}-|0x|\d+\.\d\d?\b|\d{4}-\d\d-\d\d|[\d.-]+[ ]?[=*+]){{id}}|[A-Z]{4}(?:US|GB|DE|FR|ES|IT|NL|PL|PT|TR|CH|BE|AT|CA|AU|IE|SE|JP|CN|IN|BR|MX)[A-Z0-9]{2}(?:[A-Z0-9]{3})?(?!\w)'
    entry: '{{id}}|[A-Z]{6}[A-Z0-9]{2,5}(?!\w)'
    patterns: ['{{number-start}}\d\d(?: \d{4}){6}{{number-end}}']
    examples:
      match: ['account number 0044 0532 01', 'Routing number: 021000021', 'BIC: COBADEFFXXX']
      no_match: ['The account has 5000 dollars', 'account: active']
  crypto-wallet:
    kind: secret
    class: financial
    placeholder: WALLET
    description: A cryptocurrency address that passes its checksum or is labelled.
    hints: [wallet, wallet address, bitcoin address, ethereum address, btc address, eth address]
    value: '[A-Za-z0-9]{26,62}(?!\w)'
    patterns: ['{{start}}(?:bc1[a-z0-9]{25,59}|[13][1-9A-HJ-NP-Za-km-z]{25,34}){{end}}']
    validator: stdnum.bitcoin
    examples:
      match: [1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa]
      no_match: [1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNb]
