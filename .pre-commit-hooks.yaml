- id: synthls-check
  name: synthls check
  description: Check Modality contracts and change-synthesis specs.
  # A contract also rests on its tests, state/ and log, and on files that a commit deletes, which no list of names would show.
  entry: synthls check .
  language: golang
  pass_filenames: false
  always_run: true

- id: synthls-fmt
  name: synthls fmt
  description: Format .modality files.
  entry: synthls fmt -w
  language: golang
  files: \.modality$
  require_serial: true

- id: synthls-gate
  name: synthls contract gate
  description: Refuse a commit while a review or a validation is owed.
  entry: synthls contract gate
  language: golang
  pass_filenames: false
  always_run: true
