version: 1
name: ner
description: >-
  The default policy, with a model that finds people's names in free prose; it needs the `ner` extra. Places are
  counted. Does not tell private people from famous or invented ones, and the default model reads English best.
extends: [default]
rules:
  name-in-prose: {kind: secret, class: identity, placeholder: NAME, detector: {name: ner, labels: [PER]}}
  place-in-prose: {kind: indirect, class: area, placeholder: PLACE, detector: {name: ner, labels: [LOC]}}
