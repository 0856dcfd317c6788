version: 1
name: strict
description: >-
  Redacts secrets and indirect identifiers, drops model scores, and gives one reply for "found" and "not found".
  Does not cover names in free prose or suspects. A stream is held until it ends.
extends: [default]
filter:
  indirect: redact
  membership: uniform
  confidence: remove
