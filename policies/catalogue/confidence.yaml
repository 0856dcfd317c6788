version: 1
extends: []
description: Model scores that are fine enough to climb.
terms:
  score: '-?\d+\.\d+(?:[eE][-+]?\d+)?|-?\d[eE]-\d+'
rules:
  probabilities:
    kind: confidence
    class: scores
    placeholder: SCORES
    description: A vector or map of class probabilities.
    labels: [probs, probabilities, probas, predict proba, softmax, class scores, label scores, confidences, confidence scores]
    value: '(?<=[:=][ *]*)\[[-\d.eE, ]{5,}\]'
    examples:
      match: [{probs: [0.91, 0.09]}, {class_probabilities: {cat: 0.91, dog: 0.09}}]
      no_match: ['probs = model(x)']
  logits:
    kind: confidence
    class: raw-scores
    placeholder: SCORES
    description: Logits or log-probabilities.
    labels: [logits, logit, logprobs, logprob, log probs, log probabilities, log probability, logprobs result, decision function]
    value: '(?<=[:=][ *]*)\[[-\d.eE, ]{5,}\]'
    examples:
      match: [{logits: [2.31, -0.4]}]
      no_match: [{logprobs: null}, 'logits = head(x)']
  confidence:
    kind: confidence
    class: scores
    placeholder: SCORE
    description: One precise confidence or probability.
    declared: [confidence, confidence score, probability, prob, proba]
    hints: [confidence, confidence score, probability, prob, proba]
    value: '(?<![a-z] )(?:{{score}})'
    examples:
      match: [{confidence: 0.9731}, 'Confidence: 0.9731']
      no_match: [{confidence: high}, 'a probability of 0.5']
  label-score:
    kind: confidence
    class: scores
    placeholder: SCORE
    description: A score beside a predicted label.
    fields: [score, scores]
    parents: [prediction]
    beside: [label, labels, class, classes, prediction, predicted, category, intent]
    value: '{{score}}'
    examples:
      match: [[{label: cat, score: 0.9731}]]
      no_match: [{team: Kiel, score: 3}]
