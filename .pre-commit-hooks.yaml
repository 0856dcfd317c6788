- id: leakguard
  name: leakguard lint
  description: Finds private data in what APIs and tools are declared to return.
  entry: leakguard lint --skip-other-files
  language: python
  files: '(?i)\.(json|ya?ml|graphqls?|gql|proto|py)$'
  require_serial: true
