version: 1
extends: []
description: Pieces of pattern that the rules share.
terms:
  # Edges are ASCII, so that a value is found inside a script that has no spaces.
  start: '(?<![A-Za-z0-9_])'
  end: '(?![A-Za-z0-9_])'
  # Not part of a longer number, a decimal, a version or a UUID.
  number-start: '(?<![A-Za-z0-9_])(?<![0-9][.-])(?<![0-9a-f]{4}-)'
  number-end: '(?![A-Za-z0-9_]|[.-][0-9]|-[0-9a-f]{4})'
  capitalised: '\p{Lu}[\p{L}''’-]{1,24}'
  postcode: '(?:\d{5}(?:-\d{3,4})?|[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}|[A-Z]\d[A-Z] ?\d[A-Z]\d|\d\d-\d{3}|\d{4}-\d{3}|\d{4} ?[A-Z]{2}|\d{3} \d\d|\d{4,6})(?![\w-])'
  place: '{{capitalised}}(?:[ ](?:(?:de|la|del|di|do|am|an|der|upon|on|nad)[ ]){0,2}{{capitalised}}){0,3}'
  # Code that only names a credential: a call, an attribute, an index, a variable, a path or a type.
  code: '(?:[a-z_]{3}|[A-Z][a-z]{2})\w*[(\[]|[a-z_]{1,2}\[|[A-Za-z_]\w*(?:\.|->|::)[A-Za-z_]+\b(?![!@#$%^&*])|(?:[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+|[$%&*][A-Za-z_]+)\b(?![!@#$^&*+])|[$%][{(]|[{<\[/\\.~]|https?:'
  card-digits: '(?:[2-689]\d{3}(?:[ -]\d{4}){3}(?:[ -]\d{3}(?!\d))?|3\d{3}[ -]\d{6}[ -]\d{4,5}|[1-689]\d{12,18})'
  iban: '[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?:[ -][A-Z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)'

  # The value and the entry of a rule that has none of its own.
  id: >-
    (?x)(?!\d{1,3}-[a-z]{3}|(?:19|20)\d\d(?![\w/-]|[ .]\d)|\d+(?:st|nd|rd|th)\b|\d{1,4}\.\d\d?(?![\w.-])|(?:u?int|float|utf|sha|base)-?\d)
    (?:[A-Z]{1,5}[ ](?=[A-Z]{0,3}\d))?
    (?=[A-Za-z_./\#-]{0,40}\d)(?=[\w./\#-]{3}[/-]?\w|\w+[ ][A-Z]{0,3}\d)
    [A-Za-z0-9]++(?:[-_./\#][A-Za-z0-9]++)*+
    (?:[ ](?=[A-Z-]{0,4}\d)[A-Z0-9]++(?:[-./][A-Z0-9]++)*+(?![\w:]|,\d))*
    (?:[ ][A-D](?![ ]?\w))?(?![\w(\[])
  # Up to the end of the clause, unless that is code: a call, an attribute or a type.
  any-entry: '(?![a-z_]\w*(?:[.(\[]\w|\())[^\s|,;&<>{}\[\]()*](?:[^\n|,;&<>*.]|[.,](?=\S))*(?<![\s"''`)])'

  stand-in: >-
    (?x)[\s*_.…•,;:/|\#?"'`-]*+(?:
    |n/?a|none|null|nil|undefined|unknown|empty|true|false|tbd|todo|not[ ](?:set|provided|available|applicable|specified)
    |string|str|text|required|optional|hidden|masked|removed|redacted|\[(?:redacted|hidden|removed|masked)\]
    |(?:[a-z]{2,5}[-_])?x{3,}(?:[-_ .]?x+)*
    |<[a-z][a-z _.-]*>|\$\{[\w.:-]*\}|\$\(?[a-z_]+\)?|\{\{[^{}]*\}\}|\{[a-z_.]*\}|%\(?[a-z_]*\)?s|%[a-z_]+%|(?<=\#)\{[\w.]*\}
    |\[(?:your|insert|enter|add)[ _][a-z _'/-]*\]
    |(?:bearer[ ])?(?:[a-z]{2,5}[-_])?(?:your|insert|enter|replace|paste)(?:[-_ ][a-z0-9]{1,14})+
    |(?:your|my)[-_]?(?:api|secret|access|client|auth|db)?[-_]?(?:key|token|password|secret|user|username)
    |[a-z_-]+[-_](?:here|placeholder)|placeholder|changeme|api[-_ ]?key|(?:access[-_])?token|(?:secret|private|access)[-_ ]?key|password|secret|user(?:name)?
    |[a-z]{2,5}[-_]\.\.\.
    )[\s*_.…•,;:/|\#?"'`-]*
  # Known values that are also everyday words; their copies in prose are left alone.
  common-words: >-
    the and for are but not you all any can had her was one our out day get has him his how man new now old see two way
    who its let put say she too use yes off own set top end this that with from have they been were what when your
    home work main office mobile cell other primary default billing shipping personal business private public
    admin root user guest test demo password secret token login name email phone address account customer client
    city street road north south east west side house unit suite floor apt box none null true false active
    will may mark bill rose grace hope joy faith june april august art pat sue ray rob bob jack frank chase grant
    dawn lily ivy amber ruby holly summer autumn sky max guy don dean drew miles penny rich sandy wade young long
    white black brown green gray grey king hill wood cook baker price bell hall park lane field page love best
    little short strong rice reed ward west hunter carter mason day early good cross banks rivers stone snow
    van von der den del los las des dos das son jr sr
