version: 1
name: gdpr
description: >-
  Redacts every secret, and health, belief and demographic facts; coarsens ages and postcodes. Does not cover names in
  free prose, towns, jobs or usage histories, which can be personal data too. It does not make a system GDPR compliant.
extends: [default]
filter:
  medical: redact
  belief: redact
  demographic: redact
  age: generalize
  postcode: generalize
