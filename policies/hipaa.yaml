version: 1
name: hipaa
description: >-
  Redacts every secret, towns and postcodes, and turns ages into bands. Does not cover names in free prose, dates of care,
  URLs, images or diagnoses, so it is not Safe Harbor de-identification and does not make a system HIPAA compliant.
extends: [default]
filter:
  area: redact
  age: generalize
