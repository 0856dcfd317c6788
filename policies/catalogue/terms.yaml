version: 1
extends: []
description: Pieces of pattern that the rules share, and the grammar of labels that the scanner reads.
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
  code: '(?:[a-z_]{3}|[A-Z][a-z]{2})\w*[(\[]|[A-Za-z_]\w*(?:\.|->|::)[A-Za-z_]+\b(?![!@#$%^&*])|(?:[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+|[$%&*][A-Za-z_]+)\b(?![!@#$^&*+])|[$%][{(]|[{<\[/\\.~]|https?:'
  card-digits: '(?:[2-689]\d{3}(?:[ -]\d{4}){3}(?:[ -]\d{3}(?!\d))?|3\d{3}[ -]\d{6}[ -]\d{4,5}|[1-689]\d{12,18})'
  iban: '[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?:[ -][A-Z0-9]{4}){2,7}(?:[ -][A-Z0-9]{1,3})?)'

  # After a label comes a separator (`DOB: …`), a short link (`DOB is …`) or a long one (`DOB on file is …`).
  # Only a separator admits a rule's loose `entry` shape; links need its strict `value` shape.
  # The `reach` terms are quick tests, for Python's `re`, that pass wherever a value or a table could follow.
  hint-reach: >-
    (?x)[*_`"'\]\ .\#\\]{0,44}+(?:
    [:=|>\t][*_]*+\s*+(?![{\[]|[($](?![\d+]|\S*\d)|[a-z_]\w*+(?:\.\w++)*+[(\[]|(?:str|string|None|null)\b)
    |\r?\n(?:[^\n\d,;\t]{0,200}+[,;\t]|\s*+[*`]*+[^\s\d]*+\d)
    |[,;][\w\ ,;"'’/\#().*`-]*+\r?\n[^\n,;]{0,200}+[,;]
    |\([^()\n]{1,30}+\)[*\ ]*+(?:[:=|,]|is\b)
    |\w{1,10}+(?:[*\ ]*+\||="[^"<>\n]*+"[ >])
    |[,(“‘„«<\ –—-]*+(?:(?:No|Nr|Number|ID|card|Code|which|is|was|are|were|reads|being|as|of|to|at|on|es|era|son|ist|lautet|war|est|était|é|è|jest|o|de|el|le|am|il|em|op|w|dni[au]|now|still|currently|listed|set|recorded|n[uú]m\w*|n[orº°]|id|code)[*,.:\ ]++\s*+){0,4}+
    [*`"'“‘„«(<\#]*+(?:[+\d]|[^\s\d@!$%^&*\#\[]*+(?:[\d@]|[!$%^&*\#]\S)|[A-ZÀ-Þ](?:[^\n\d]{0,48}+\d|[A-Z-]{7})))
  label-reach: >-
    (?x){{hint-reach}}
    |[*_]*+[:=]\ *+\[[-\d]
    |[*_,]*+\ (?:\w++\ )?(?:is|was|with|for|of|es|ist|lautet|est|é|è|jest)\ (?:[*"'“]*+[A-ZÀ-Þ]|\w++[._]\w|(?:fe)?male)
    |[*_,]*+\ (?:for|of|on|in|to|that|which|you|we|ha[svd]e?|is|was|will|must|should|[a-z]+ed|given|d[eoaiu][lsr]?|v[oa]n|für|para|pour|per|voor)
    (?:\ [^\s\d:]{1,20}+){0,8}?(?:\ (?:is|was|are|as|to|be|es|ist|lautet|est|é|è|jest)[:,]?|:)\ (?:[^a-z\ \[]|[a-z]++[^a-z\ ,]\S)
  fact-reach: '[*_`"''\]\\ ]{0,44}+(?:[:=|>\t\r\n;(]|,\S|[A-ZÀ-Þ\d$€£]|(?:is|was|of)\b|(?:fe)?male)|(?<=with| for) [a-z]'
  label-aside: '(?:[ ]?\([^()\n]{1,30}\))?'
  label-separator: >-
    {{label-aside}}(?:\\?["']\]?|\](?=[ ]?=)|[ ]?[.#])?[*_`]{0,3}[
    ]{0,40}(?:(?::=|=>|:(?![:/])|=(?![=>~])|\|(?!\|)|\t)(?:[*_]{1,3}(?=\s))?[ \t]{0,40}|(?:[ ]?\w{1,20}="[^"<>\n]{0,40}"){0,3}(?=>[^<>\n]{1,200}</)>)
  number-word: '(?i:number|num|no\.?|nr\.?|n[º°]\.?|#|id|code|n[uú]mero|num[eé]ro?|nummer|numer(?:ze|em|u)?|numarası)'
  link-word: >-
    (?i:is|was|are|were|reads|being|as|of|to|at|on|es|era|son|ist|lautet|war|est|était|é|è|jest|to|o|de|el|le|am|il|em|op|dnia|w dniu)
  label-short-link: >-
    (?x)(?:(?<=\b\w{1,4})\.)?{{label-aside}}[*_`"']{0,3}(?:[ ]{{number-word}}[*_]{0,3})?
    (?:,?[ ](?:which[ ])?{{link-word}}(?:[ ](?i:now|still|currently|listed[ ]as|set[ ]to|recorded[ ]as|o|el|le))?)?
    (?:[ ]?[:,][*_]{0,3}[ \t]*(?:\r?\n[ \t]*){0,2}(?:[-*][ ])?|[ ][-–—][ ]|[ ]\(|[ ]{1,3}|(?<=[*_])(?:[ ]*\r?\n){1,2}|(?=\#))
  label-long-link: >-
    (?x)[*_]{0,3},?[ ](?i:for|of|on|in|to|that|which|you|we|has|have|had|is|was|will|must|should|associated|linked|registered|used
    |provided|assigned|listed|tied|issued|given|de|del|do|da|di|du|des|der|von|van|für|para|pour|per|voor)
    (?:[ ](?!and[ ]|or[ ]|but[ ]|if[ ])(?:[\p{L}'’-]{1,20}|\p{Lu}\p{Ll}?\.)){0,8}?
    (?:[ ](?i:is|was|are|as|to|be|es|ist|lautet|est|é|è|jest)[:,]?|:)[ ]
  value-opener: '[*_]{0,3}[`"''“‘„«(<]?#?'
  quoted-value: '[bruf]?(?:"(?P<value>[^"\\\n]{1,200})"|''(?P<value>[^''"\\\n]{1,200})''|`(?P<value>[^`"\n]{1,200})`)'
  element-value: '(?<=>)[ ]*(?P<value>[^<>\n]{1,200}?)[ ]*(?=</)'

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
    (?x)[\s*_.…•,;:/|\#?"'`-]*(?:
    |n/?a|none|null|nil|undefined|unknown|empty|true|false|tbd|todo|not[ ](?:set|provided|available|applicable|specified)
    |string|str|text|required|optional|hidden|masked|removed|redacted|\[(?:redacted|hidden|removed|masked)\]
    |(?:[a-z]{2,5}[-_])?x{3,}(?:[-_ .]?x+)*
    |<[a-z][a-z _.-]*>|\$\{[\w.:-]*\}|\$\(?[a-z_]+\)?|\{\{[^{}]*\}\}|\{[a-z_.]*\}|%\(?[a-z_]*\)?s|%[a-z_]+%|\#\{[\w.]*\}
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
