version: 1
name: pci
description: >-
  Masks card numbers to their last four digits, and redacts security codes, PINs, accounts, credentials and labelled names.
  Does not cover track data, names in free prose or other personal data. It does not make a system PCI DSS compliant.
extends: [credentials]
filter:
  financial: redact
  payment-card: {action: mask, keep_last: 4}
  person-name: redact
  name-of-person: redact
