version: 1
name: classifier
description: >-
  The default policy, and in place of a model's scores only the top label and a band; logits are dropped. Does not cover
  attacks that need only labels: `leakguard model audit` measures those.
extends: [default]
filter:
  confidence: {action: top1, band: true}
  raw-scores: remove
