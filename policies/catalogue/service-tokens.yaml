version: 1
extends: []
description: Tokens that a service marks with a prefix. The examples are filled with zeros, so that none can be live.
terms:
  # `sk-xxxxxxxx` and `ghp_your_token` are placeholders.
  token-start: '(?<![A-Za-z0-9_])(?![\w.-]{0,20}?(?i:xxxxxxxx|your[-_]))'
rules:
  1password-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of 1Password.
    patterns: ['{{token-start}}ops_eyJ[A-Za-z0-9+/=_-]{40,}{{end}}']
    examples: {match: ['ops_eyJ0000000000000000000000000000000000000000'], no_match: ['ops_eyJ0000']}
  adafruit-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Adafruit IO.
    patterns: ['{{token-start}}aio_[A-Za-z0-9]{28}{{end}}']
    examples: {match: ['aio_0000000000000000000000000000'], no_match: ['aio_0000']}
  age-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of age.
    patterns: ['{{token-start}}AGE-SECRET-KEY-1[0-9A-Z]{58}{{end}}']
    examples: {match: ['AGE-SECRET-KEY-10000000000000000000000000000000000000000000000000000000000'], no_match: ['AGE-SECRET-KEY-10000']}
  airtable-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Airtable.
    patterns: ['{{token-start}}pat[A-Za-z0-9]{14}\.[0-9a-f]{64}{{end}}']
    examples: {match: ['pat00000000000000.0000000000000000000000000000000000000000000000000000000000000000'], no_match: ['pat0000.0000']}
  alibaba-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Alibaba Cloud.
    patterns: ['{{token-start}}LTAI[A-Za-z0-9]{12,20}{{end}}']
    examples: {match: ['LTAI00000000000000000000'], no_match: ['LTAI0000']}
  anthropic-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Anthropic.
    patterns: ['{{token-start}}sk-ant-[A-Za-z0-9_-]{20,}{{end}}']
    examples: {match: ['sk-ant-000000000000000000000000'], no_match: ['sk-ant-0000']}
  artifactory-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Artifactory.
    patterns: ['{{token-start}}AKCp[A-Za-z0-9]{60,}{{end}}']
    examples: {match: ['AKCp000000000000000000000000000000000000000000000000000000000000000000000'], no_match: ['AKCp0000']}
  atlassian-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Atlassian.
    patterns: ['{{token-start}}AT[AC]TT3[A-Za-z0-9_=-]{40,}{{end}}']
    examples: {match: ['ATATT30000000000000000000000000000000000000000'], no_match: ['ATATT30000']}
  aws-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of AWS.
    patterns: ['{{token-start}}(?:AKIA|ASIA)[A-Z0-9]{16}{{end}}']
    examples: {match: ['AKIA0000000000000000'], no_match: ['AKIA0000']}
  aws-bedrock-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Amazon Bedrock.
    patterns: ['{{token-start}}ABSK[A-Za-z0-9+/=]{60,}{{end}}']
    examples: {match: ['ABSK000000000000000000000000000000000000000000000000000000000000'], no_match: ['ABSK0000']}
  brevo-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Brevo.
    patterns: ['{{token-start}}xkeysib-[A-Za-z0-9_-]{40,}{{end}}']
    examples: {match: ['xkeysib-0000000000000000000000000000000000000000'], no_match: ['xkeysib-0000']}
  buildkite-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Buildkite.
    patterns: ['{{token-start}}bkua_[0-9a-f]{40}{{end}}']
    examples: {match: ['bkua_0000000000000000000000000000000000000000'], no_match: ['bkua_0000']}
  cerebras-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Cerebras.
    patterns: ['{{token-start}}csk-[A-Za-z0-9]{40,}{{end}}']
    examples: {match: ['csk-000000000000000000000000000000000000000000000000'], no_match: ['csk-0000']}
  circleci-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of CircleCI.
    patterns: ['{{token-start}}CCIPAT_[A-Za-z0-9_-]{40,}{{end}}']
    examples: {match: ['CCIPAT_0000000000000000000000000000000000000000'], no_match: ['CCIPAT_0000']}
  clojars-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Clojars.
    patterns: ['{{token-start}}CLOJARS_[0-9a-f]{60}{{end}}']
    examples: {match: ['CLOJARS_000000000000000000000000000000000000000000000000000000000000'], no_match: ['CLOJARS_0000']}
  contentful-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Contentful.
    patterns: ['{{token-start}}CFPAT-[A-Za-z0-9_-]{40,}{{end}}']
    examples: {match: ['CFPAT-0000000000000000000000000000000000000000000'], no_match: ['CFPAT-0000']}
  crates-io-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of crates.io.
    patterns: ['{{token-start}}cio(?=[A-Za-z]*\d)[A-Za-z0-9]{32}{{end}}']
    examples: {match: ['cio00000000000000000000000000000000'], no_match: ['cio0000']}
  databricks-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Databricks.
    patterns: ['{{token-start}}dapi[0-9a-f]{32}(?:-\d)?{{end}}']
    examples: {match: ['dapi00000000000000000000000000000000'], no_match: ['dapi0000']}
  digitalocean-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of DigitalOcean.
    patterns: ['{{token-start}}do[por]_v1_[0-9a-f]{64}{{end}}']
    examples: {match: ['dop_v1_0000000000000000000000000000000000000000000000000000000000000000'], no_match: ['dop_v1_0000']}
  discord-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Discord.
    patterns: ['{{token-start}}discord(?:app)?\.com/api/webhooks/\d{10,22}/[A-Za-z0-9_-]{30,}{{end}}']
    examples: {match: ['discord.com/api/webhooks/000000000000000000/000000000000000000000000000000'], no_match: ['discord.com/api/webhooks/0000/0000']}
  docker-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Docker Hub.
    patterns: ['{{token-start}}dckr_[po]at_[A-Za-z0-9_-]{24,}{{end}}']
    examples: {match: ['dckr_pat_000000000000000000000000000'], no_match: ['dckr_pat_0000']}
  doppler-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Doppler.
    patterns: ['{{token-start}}dp\.(?:pt|st|sa|ct)\.[A-Za-z0-9_.-]{40,}{{end}}']
    examples: {match: ['dp.pt.0000000000000000000000000000000000000000000'], no_match: ['dp.pt.0000']}
  dropbox-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Dropbox.
    patterns: ['{{token-start}}sl\.(?:u\.)?[A-Za-z0-9_-]{100,}{{end}}']
    examples: {match: ['sl.0000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000000'], no_match: ['sl.0000']}
  duffel-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Duffel.
    patterns: ['{{token-start}}duffel_(?:test|live)_[A-Za-z0-9_-]{40,}{{end}}']
    examples: {match: ['duffel_test_0000000000000000000000000000000000000000000'], no_match: ['duffel_test_0000']}
  dynatrace-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Dynatrace.
    patterns: ['{{token-start}}dt0[cs]\d\d\.[A-Z0-9]{24}\.[A-Z0-9]{64}{{end}}']
    examples: {match: ['dt0c01.000000000000000000000000.0000000000000000000000000000000000000000000000000000000000000000'], no_match: ['dt0c01.0000.0000']}
  easypost-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of EasyPost.
    patterns: ['{{token-start}}EZ[AT]K[A-Za-z0-9]{54}{{end}}']
    examples: {match: ['EZTK000000000000000000000000000000000000000000000000000000'], no_match: ['EZTK0000']}
  figma-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Figma.
    patterns: ['{{token-start}}figd_[A-Za-z0-9_-]{30,}{{end}}']
    examples: {match: ['figd_0000000000000000000000000000000000000000'], no_match: ['figd_0000']}
  fireworks-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Fireworks AI.
    patterns: ['{{token-start}}fw_(?=[A-Za-z]*\d)[A-Za-z0-9]{22,}{{end}}']
    examples: {match: ['fw_000000000000000000000000'], no_match: ['fw_0000']}
  fly-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Fly.io.
    patterns: ['{{token-start}}(?:fo1|fm[12][ar]?)_[A-Za-z0-9+/_=-]{40,}{{end}}']
    examples: {match: ['fo1_0000000000000000000000000000000000000000000'], no_match: ['fo1_0000']}
  github-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of GitHub.
    patterns: ['{{token-start}}(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}){{end}}']
    examples: {match: ['ghp_000000000000000000000000000000000000'], no_match: ['ghp_0000']}
  gitlab-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of GitLab.
    patterns: ['{{token-start}}gl(?:pat|ptt|dt|rt|cbt|oas|ft)-[A-Za-z0-9_-]{20,}(?:\.\w{2,12}){0,2}{{end}}']
    examples: {match: ['glpat-00000000000000000000'], no_match: ['glpat-0000']}
  google-api-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Google APIs.
    patterns: ['{{token-start}}AIza[A-Za-z0-9_-]{30,}{{end}}']
    examples: {match: ['AIza00000000000000000000000000000000000'], no_match: ['AIza0000']}
  google-oauth-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Google OAuth.
    patterns: ['{{token-start}}(?:GOCSPX-[A-Za-z0-9_-]{24,}|ya29\.(?:\w\.)?[A-Za-z0-9_-]{20,}){{end}}']
    examples: {match: ['GOCSPX-0000000000000000000000000000'], no_match: ['GOCSPX-0000']}
  grafana-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Grafana.
    patterns: ['{{token-start}}gl(?:sa|c)_[A-Za-z0-9+/_=]{32,}{{end}}']
    examples: {match: ['glsa_00000000000000000000000000000000000000000'], no_match: ['glsa_0000']}
  groq-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Groq.
    patterns: ['{{token-start}}gsk_[A-Za-z0-9]{40,}{{end}}']
    examples: {match: ['gsk_0000000000000000000000000000000000000000000000000000'], no_match: ['gsk_0000']}
  heroku-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Heroku.
    patterns: ['{{token-start}}HRKU-[A-Za-z0-9_-]{36,}{{end}}']
    examples: {match: ['HRKU-000000000000000000000000000000000000'], no_match: ['HRKU-0000']}
  hubspot-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of HubSpot.
    patterns: ['{{token-start}}pat-(?:na|eu)\d-[0-9a-f-]{36}{{end}}']
    examples: {match: ['pat-na1-000000000000000000000000000000000000'], no_match: ['pat-na1-0000']}
  huggingface-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Hugging Face.
    patterns: ['{{token-start}}hf_[A-Za-z0-9]{30,}{{end}}']
    examples: {match: ['hf_0000000000000000000000000000000000'], no_match: ['hf_0000']}
  langsmith-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of LangSmith.
    patterns: ['{{token-start}}lsv2_(?:pt|sk)_\w{32,}{{end}}']
    examples: {match: ['lsv2_pt_0000000000000000000000000000000000000000000'], no_match: ['lsv2_pt_0000']}
  linear-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Linear.
    patterns: ['{{token-start}}lin_(?:api|oauth)_[A-Za-z0-9]{32,}{{end}}']
    examples: {match: ['lin_api_0000000000000000000000000000000000000000'], no_match: ['lin_api_0000']}
  mailchimp-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Mailchimp.
    patterns: ['{{token-start}}[0-9a-f]{32}-us\d\d?{{end}}']
    examples: {match: ['00000000000000000000000000000000-us1'], no_match: ['0000-us1']}
  mailgun-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Mailgun.
    patterns: ['{{token-start}}key-[0-9a-f]{32}{{end}}']
    examples: {match: ['key-00000000000000000000000000000000'], no_match: ['key-0000']}
  mapbox-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Mapbox.
    patterns: ['{{token-start}}sk\.eyJ[A-Za-z0-9_-]{20,}\.[A-Za-z0-9_-]{20,}{{end}}']
    examples: {match: ['sk.eyJ00000000000000000000.0000000000000000000000'], no_match: ['sk.eyJ0000.0000']}
  meta-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Meta.
    patterns: ['{{token-start}}EAA[A-Z](?=[A-Za-z]*\d)[A-Za-z0-9]{80,}{{end}}']
    examples: {match: ['EAAB00000000000000000000000000000000000000000000000000000000000000000000000000000000'], no_match: ['EAAB0000']}
  netlify-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Netlify.
    patterns: ['{{token-start}}nf[pcou]_[A-Za-z0-9]{36}{{end}}']
    examples: {match: ['nfp_000000000000000000000000000000000000'], no_match: ['nfp_0000']}
  new-relic-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of New Relic.
    patterns: ['{{token-start}}NR(?:AK|II|AA)-[A-Za-z0-9_-]{27,}{{end}}']
    examples: {match: ['NRAK-000000000000000000000000000'], no_match: ['NRAK-0000']}
  notion-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Notion.
    patterns: ['{{token-start}}(?:ntn|secret)_(?=[A-Za-z]*\d)[A-Za-z0-9]{43,}{{end}}']
    examples: {match: ['ntn_0000000000000000000000000000000000000000000000'], no_match: ['ntn_0000']}
  npm-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of npm.
    patterns: ['{{token-start}}npm_[A-Za-z0-9]{36}{{end}}']
    examples: {match: ['npm_000000000000000000000000000000000000'], no_match: ['npm_0000']}
  nuget-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of NuGet.
    patterns: ['{{token-start}}oy2[a-z0-9]{43}{{end}}']
    examples: {match: ['oy20000000000000000000000000000000000000000000'], no_match: ['oy20000']}
  nvidia-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of NVIDIA.
    patterns: ['{{token-start}}nvapi-[A-Za-z0-9_-]{40,}{{end}}']
    examples: {match: ['nvapi-0000000000000000000000000000000000000000000000000000000000000000'], no_match: ['nvapi-0000']}
  openai-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of OpenAI, and of those that copy its form.
    patterns: ['{{token-start}}sk-(?:proj|svcacct|admin)-[A-Za-z0-9_-]{20,}', '{{token-start}}sk-(?=[A-Za-z]*\d)[A-Za-z0-9]{20,}{{end}}']
    examples: {match: ['sk-proj-000000000000000000000000'], no_match: ['sk-proj-0000']}
  openrouter-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of OpenRouter.
    patterns: ['{{token-start}}sk-or-v1-[0-9a-f]{32,}{{end}}']
    examples: {match: ['sk-or-v1-0000000000000000000000000000000000000000000000000000000000000000'], no_match: ['sk-or-v1-0000']}
  perplexity-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Perplexity.
    patterns: ['{{token-start}}pplx-[A-Za-z0-9]{40,}{{end}}']
    examples: {match: ['pplx-000000000000000000000000000000000000000000000000'], no_match: ['pplx-0000']}
  pinecone-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Pinecone.
    patterns: ['{{token-start}}pcsk_\w{40,}{{end}}']
    examples: {match: ['pcsk_0000000000000000000000000000000000000000'], no_match: ['pcsk_0000']}
  planetscale-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of PlanetScale.
    patterns: ['{{token-start}}pscale_(?:tkn|pw|oauth)_[A-Za-z0-9_-]{32,}{{end}}']
    examples: {match: ['pscale_tkn_00000000000000000000000000000000'], no_match: ['pscale_tkn_0000']}
  posthog-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of PostHog.
    patterns: ['{{token-start}}phx_[A-Za-z0-9]{40,}{{end}}']
    examples: {match: ['phx_0000000000000000000000000000000000000000000'], no_match: ['phx_0000']}
  postman-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Postman.
    patterns: ['{{token-start}}PMAK-[0-9a-f]{24}-[0-9a-f]{34}{{end}}']
    examples: {match: ['PMAK-000000000000000000000000-0000000000000000000000000000000000'], no_match: ['PMAK-0000-0000']}
  prefect-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Prefect.
    patterns: ['{{token-start}}pn[ub]_[A-Za-z0-9]{36}{{end}}']
    examples: {match: ['pnu_000000000000000000000000000000000000'], no_match: ['pnu_0000']}
  pulumi-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Pulumi.
    patterns: ['{{token-start}}pul-[0-9a-f]{40}{{end}}']
    examples: {match: ['pul-0000000000000000000000000000000000000000'], no_match: ['pul-0000']}
  pypi-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of PyPI.
    patterns: ['{{token-start}}pypi-AgE[A-Za-z0-9_-]{40,}{{end}}']
    examples: {match: ['pypi-AgE0000000000000000000000000000000000000000'], no_match: ['pypi-AgE0000']}
  razorpay-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Razorpay.
    patterns: ['{{token-start}}rzp_(?:live|test)_[A-Za-z0-9]{14,}{{end}}']
    examples: {match: ['rzp_test_00000000000000'], no_match: ['rzp_test_0000']}
  render-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Render.
    patterns: ['{{token-start}}rnd_(?=[A-Za-z]*\d)[A-Za-z0-9]{28,}{{end}}']
    examples: {match: ['rnd_0000000000000000000000000000'], no_match: ['rnd_0000']}
  replicate-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Replicate.
    patterns: ['{{token-start}}r8_[A-Za-z0-9]{37}{{end}}']
    examples: {match: ['r8_0000000000000000000000000000000000000'], no_match: ['r8_0000']}
  rubygems-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of RubyGems.
    patterns: ['{{token-start}}rubygems_[0-9a-f]{48}{{end}}']
    examples: {match: ['rubygems_000000000000000000000000000000000000000000000000'], no_match: ['rubygems_0000']}
  sendgrid-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of SendGrid.
    patterns: ['{{token-start}}SG\.[A-Za-z0-9_-]{20,24}\.[A-Za-z0-9_-]{39,}{{end}}']
    examples: {match: ['SG.0000000000000000000000.0000000000000000000000000000000000000000000'], no_match: ['SG.0000.0000']}
  sentry-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Sentry.
    patterns: ['{{token-start}}sntry[su]_[A-Za-z0-9+/_=]{40,}{{end}}']
    examples: {match: ['sntryu_0000000000000000000000000000000000000000000000000000000000000000'], no_match: ['sntryu_0000']}
  shippo-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Shippo.
    patterns: ['{{token-start}}shippo_(?:live|test)_[0-9a-f]{40}{{end}}']
    examples: {match: ['shippo_test_0000000000000000000000000000000000000000'], no_match: ['shippo_test_0000']}
  shopify-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Shopify.
    patterns: ['{{token-start}}shp(?:at|ca|pa|ss)_[A-Za-z0-9]{32}{{end}}']
    examples: {match: ['shpat_00000000000000000000000000000000'], no_match: ['shpat_0000']}
  slack-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Slack.
    patterns: ['{{token-start}}(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{14,}{{end}}']
    examples: {match: ['xoxb-000000000000000000000000'], no_match: ['xoxb-0000']}
  slack-webhook-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Slack's webhooks.
    patterns: ['{{token-start}}hooks\.slack\.com/(?:services|workflows|triggers)/[A-Za-z0-9/]{30,}{{end}}']
    examples: {match: ['hooks.slack.com/services/000000000000000000000000000000'], no_match: ['hooks.slack.com/services/0000']}
  sonar-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of SonarQube.
    patterns: ['{{token-start}}sq[uap]_[0-9a-f]{40}{{end}}']
    examples: {match: ['squ_0000000000000000000000000000000000000000'], no_match: ['squ_0000']}
  sourcegraph-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Sourcegraph.
    patterns: ['{{token-start}}sgp_\w{40,}{{end}}']
    examples: {match: ['sgp_0000000000000000000000000000000000000000'], no_match: ['sgp_0000']}
  square-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Square.
    patterns: ['{{token-start}}sq0(?:atp|csp)-[A-Za-z0-9_-]{22,}{{end}}']
    examples: {match: ['sq0atp-0000000000000000000000'], no_match: ['sq0atp-0000']}
  stripe-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Stripe.
    patterns: ['{{token-start}}(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,}{{end}}']
    examples: {match: ['sk_test_000000000000000000000000'], no_match: ['sk_test_0000']}
  supabase-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Supabase.
    patterns: ['{{token-start}}(?:sbp|sb_secret)_[A-Za-z0-9_-]{30,}{{end}}']
    examples: {match: ['sbp_0000000000000000000000000000000000000000'], no_match: ['sbp_0000']}
  tailscale-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Tailscale.
    patterns: ['{{token-start}}tskey-[A-Za-z0-9_-]{24,}{{end}}']
    examples: {match: ['tskey-000000000000000000000000'], no_match: ['tskey-0000']}
  tavily-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Tavily.
    patterns: ['{{token-start}}tvly-[A-Za-z0-9_-]{30,}{{end}}']
    examples: {match: ['tvly-00000000000000000000000000000000'], no_match: ['tvly-0000']}
  telegram-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Telegram.
    patterns: ['{{token-start}}(?:bot)?\d{8,10}:AA[A-Za-z0-9_-]{33}{{end}}']
    examples: {match: ['000000000:AA000000000000000000000000000000000'], no_match: ['0000:AA0000']}
  terraform-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of HCP Terraform.
    patterns: ['{{token-start}}[A-Za-z0-9]{14}\.atlasv1\.[A-Za-z0-9_-]{60,}{{end}}']
    examples: {match: ['00000000000000.atlasv1.000000000000000000000000000000000000000000000000000000000000'], no_match: ['0000.atlasv1.0000']}
  twilio-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of Twilio.
    patterns: ['{{token-start}}SK[0-9a-f]{32}{{end}}']
    examples: {match: ['SK00000000000000000000000000000000'], no_match: ['SK0000']}
  vault-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of HashiCorp Vault.
    patterns: ['{{token-start}}hv[sbr]\.[A-Za-z0-9_-]{24,}{{end}}']
    examples: {match: ['hvs.000000000000000000000000'], no_match: ['hvs.0000']}
  xai-token:
    kind: secret
    class: access
    placeholder: KEY
    description: A credential of xAI.
    patterns: ['{{token-start}}xai-[A-Za-z0-9]{60,}{{end}}']
    examples: {match: ['xai-00000000000000000000000000000000000000000000000000000000000000000000000000000000'], no_match: ['xai-0000']}
