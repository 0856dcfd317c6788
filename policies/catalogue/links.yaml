version: 1
extends: []
description: The words that lead from a name to its value in prose. Each term is a plain list, in any case.
terms:
  # A short link: "passport  no.,  which  is  now  X4410927". Each of its words may be left out.
  number-words: number|num|no|no.|nr|nr.|nº|nº.|n°|n°.|#|id|code|numero|número|numéro|numer|numér|nummer|numerze|numerem|numeru|numarası
  relative-words: which
  stating-words: is|was|of|es|ist|lautet|est|é|è|jest
  # After these, as after no word at all, a built-in secret has to be more than plain words.
  weaker-words: are|were|reads|being|as|to|at|on|era|son|war|était|o|de|el|le|am|il|em|op|dnia|w dniu
  filler-words: now|still|currently|listed as|set to|recorded as|o|el|le

  # A long link: "password  for  her old account  is  hunter2". A conjunction breaks it off.
  clause-starts: >-
    for|of|on|in|to|that|which|you|we|has|have|had|is|was|will|must|should|associated|linked|registered|used
    |provided|assigned|listed|tied|issued|given|de|del|do|da|di|du|des|der|von|van|für|para|pour|per|voor
  clause-ends: is|was|are|as|to|be|es|ist|lautet|est|é|è|jest
  conjunctions: and|or|but|if

  # Too common to be worth a closer look, though they end names such as "lives in". At most four letters each.
  small-words: in|at|of|to|by|for|with|you|me|us|her|him
