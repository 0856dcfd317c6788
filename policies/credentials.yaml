version: 1
name: credentials
description: Redacts passwords, keys, tokens and cookies. Does not cover personal data of any other class.
extends: []
filter:
  access: redact
