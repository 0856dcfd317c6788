version: 1
name: default
description: >-
  Redacts every secret. Does not cover names in free prose, indirect identifiers, membership signals or model scores:
  those are only counted.
extends: []
filter:
  secret: redact
