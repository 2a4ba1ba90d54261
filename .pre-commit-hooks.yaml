- id: gitmem-validate
  name: gitmem validate
  description: Checks a gitmem memory against its schema, and for secrets.
  entry: gitmem validate
  language: python
  pass_filenames: false
  always_run: true
