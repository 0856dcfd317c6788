version: 1
extends: []
description: Passwords, keys and sessions, by label or by a form that no one service owns.
terms:
  secret-word: '(?:[^\s"''`<>|\\,;&]|[,;&](?=[^\s"''`<>|=]+(?:[\s"''`]|$)))+(?<![.,:;)\]}])(?<!\*(?=\*))(?<!\*\*)'
  password: '(?!{{code}}|\d{1,3}-[a-z]{3})(?=[^\s"''`]{5})(?=[^\s"''`]*(?:\d|[!@#$%^&+?~]\w|\w[@#$%^&+~]|\w\*\w)){{secret-word}}'
  key: '(?!{{code}})(?=[\w+/=.~-]{8})(?=[A-Za-z_+/=.~-]*\d|(?:[a-z]*[A-Z]){6})[\w+/~-]+(?:[.:|][\w+/~-]+)*={0,2}(?![\w(])'
rules:
  password:
    kind: secret
    class: access
    description: A password or passphrase.
    labels: [password, passwd, passphrase, passcode, password hash, hashed password, security answer, secret answer,
      seed phrase, recovery phrase, access string, contraseña, clave de acceso, passwort, kennwort, mot de passe, senha,
      palavra-passe, wachtwoord, hasło, şifre, şifresi, parola]
    formats: [password]
    declared: [pwd]
    hints: [pwd, pass, pw]
    value: '{{password}}'
    entry: '{{password}}|(?<=:[*_]{0,3}[ ]+[*_`]{0,3}|\b[A-Z_]+=)(?!{{code}}|(?i:str|string|text|varchar|char|password|secretstr|bytes|any|required|optional|yes|no)\b|\w*Password)\p{L}{4,40}(?=[*_`.]{0,3}[ ]*(?:\r?\n|$))'
    patterns: ['(?i:password is|password was)[ ](?:[*]{2}|["''`“])(?P<value>[^\s"''`*”]{4,64})(?:[*]{2}|["''`”])']
    examples:
      match: ['password=Tr0ut-Lake9', 'Your temporary password is Tr0ut!Lake', 'Password: sunflower', {db_password: sunflower}]
      no_match: ['password = os.environ["PASSWORD"]', 'password: <your-password>', 'The password is incorrect.', 'password: str']
  stored-password:
    kind: secret
    class: access
    placeholder: PASSWORD
    description: The hash or value of a stored password or credential.
    fields: [hash, value, secret data]
    parents: [password, credential, credential representation]
    examples:
      match: [{credentials: [{value: sunflower}]}]
      no_match: [{commit: {hash: 9fceb02}}]
  pin:
    kind: secret
    class: access
    description: A PIN or one-time code.
    labels: [pin code, pin number, otp, one-time code, one-time password, verification code, security code, access code,
      recovery code, backup code, 2fa code, mfa code, código de verificación, bestätigungscode, code de vérification,
      codice di verifica, verificatiecode, pincode, kod pin, kod weryfikacyjny, doğrulama kodu]
    declared: [pin]
    hints: [pin, personal identification number]
    value: '\d{3}[ -]\d{3}(?![\w-])|\d{4,12}(?![\w-]|[.,]\d)|[A-Z0-9]{4,5}-[A-Z0-9]{4,5}\b'
    entry: '\d{3}(?![\w-])|{{id}}|\d{4}(?![\w-])'
    examples:
      match: ['Your PIN is 4821', 'verification code: 481 027', {pin: '4821'}]
      no_match: ['connect pin 13 to ground', {pin: true}]
  api-key:
    kind: secret
    class: access
    placeholder: KEY
    description: A key, token or secret of any service, by its label or its place in a request.
    labels: [api key, api token, api secret, access key, secret key, secret access key, access token, refresh token, auth token,
      authentication token, id token, bearer token, session token, security token, client secret, private key, signing key,
      signing secret, webhook secret, encryption key, license key, account key, auth key, app secret, consumer secret,
      clave api, api-schlüssel, clé api, chave de api, chiave api, api-sleutel, klucz api, api anahtarı]
    fields: [secret]
    hints: [token, secret, credential, credentials, authorization, bearer]
    declared: [token, secret]
    unless: [max tokens, input tokens, output tokens, prompt tokens, completion tokens, total tokens, cached tokens, page token, next token, continuation token, sync token, pagination token, cursor token]
    value: '{{key}}'
    patterns: ['[?&](?:sig|signature|X-Amz-Signature|key|auth)=(?P<value>(?=[A-Za-z%_-]*\d)[A-Za-z0-9]{12}[\w%+/=-]{8,})']
    examples:
      match: ['api_key = "k7Qm2vR9pLx4"', 'Authorization: Bearer k7Qm2vR9pLx4Tn', {accessToken: abc}]
      no_match: ['api_key = os.getenv("API_KEY")', 'api_key="<your-key>"', 'Bearer $TOKEN', {token: the}, {max_tokens: 1024}]
  credential-header:
    kind: secret
    class: access
    placeholder: KEY
    description: Whatever a header or `curl -u` gives as credentials.
    fields: [authorization, proxy-authorization, cookie]
    parents: [headers, header]
    patterns: ['curl [^\n]{0,120}?(?:-u|--user) ["'']?(?P<value>[\w.@-]{1,40}:{{password}})']
    examples:
      match: [{headers: {Authorization: Bearer lamp}}, 'curl -u ann:Tr0ut9 fen.org']
      no_match: [{transaction: {authorization: approved}}, 'curl -u user:$PASSWORD fen.org']
  basic-auth:
    kind: secret
    class: access
    placeholder: KEY
    description: The credentials of HTTP basic authentication.
    patterns: ['{{start}}Basic (?P<value>[A-Za-z0-9+/]{8,}={0,2})']
    validator: basic-credentials
    examples: {match: ['Basic YW5uOmxhbXA='], no_match: [Basic Authentication]}
  cookie:
    kind: secret
    class: access
    description: A cookie or session identifier.
    labels: [http cookie, set-cookie, session cookie, auth cookie, sessionid cookie, jsessionid, phpsessid, csrf token, xsrf token]
    declared: [cookie]
    hints: [cookie, cookies]
    value: '[\w.-]{1,40}=(?!{{code}})[^\s;"''`]{4,}(?<![.,)*])(?:;[ ]?(?:(?i:expires)=\w{3},(?=[ \w:-]{20})[\w:-]{0,29}[ ][ \w:-]{0,29}|[\w.-]{1,40}=[^\s;"''`]*(?<![.,)*])|(?i:secure|httponly)))*|(?=\S{16}){{key}}'
    patterns: ['{{start}}(?i:session_?(?:id|key)?|sid|sess)=(?P<value>(?={{key}})[\w%.+/=-]{12,}(?<!\.))']
    examples:
      match: ['Cookie: sid=k7Qm2vR9pLx4; Path=/', {set-cookie: a=b}]
      no_match: ['She baked 24 cookies', 'cookies = response.cookies']
  private-key:
    kind: secret
    class: access
    description: A private key in PEM, OpenSSH or PGP form, even if it is cut off.
    patterns: ['-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?=(?:\s|\\n)*+[A-Za-z0-9+/:,. -]{8})(?:[\w\s+/=\\:,.>]|-(?!----))*+(?:-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----)?']
    examples:
      match: ["-----BEGIN PRIVATE KEY-----\nbm90IGEga2V5\n-----END PRIVATE KEY-----"]
      no_match: ["-----BEGIN PUBLIC KEY-----\nbm90IGEga2V5\n-----END PUBLIC KEY-----", 'It starts with `-----BEGIN PRIVATE KEY-----`.']
  jwt:
    kind: secret
    class: access
    description: A JSON web token.
    patterns: ['{{start}}eyJ[\w-]{8,}\.[\w-]{2,}(?:\.[\w-]*){1,3}(?<!\.)']
    examples: {match: [eyJhbGciOiJub25lIn0.eyJuIjoxfQ.bm9uZQ], no_match: [eyJhbGciOiJub25lIn0]}
  url-credentials:
    kind: secret
    class: access
    placeholder: CREDENTIALS
    description: A user and password inside a URL.
    patterns: ['://(?P<value>[^\s:/@"''<>{}$]{0,64}:(?![<{$%\[*]|(?i:(?:your|my|db)?[-_]?(?:password|pass|pwd|secret))@)[^\s/"''<>]{1,128})@(?=[\w\[])']
    examples:
      match: ['postgres://ann:Tr0ut9@db.internal/lamps']
      no_match: ['postgres://user:${PASSWORD}@db/lamps', 'https://fen.org:8080/a@b']
