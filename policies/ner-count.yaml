version: 1
name: ner-count
description: >-
  The default policy, with a model that only counts people's names in free prose; it needs the `ner` extra.
  Does not cover those names: they stay in the output.
extends: [default]
rules:
  name-in-prose: {kind: suspect, class: name, detector: {name: ner, labels: [PER]}}
