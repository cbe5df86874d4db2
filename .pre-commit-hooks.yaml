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

# pre-commit before 3.2 knows the stages only by these names, and later versions still take them.
- id: synthls-gate
  name: synthls contract gate
  description: Refuse a commit that is not reviewed, or that fails its validations.
  entry: synthls contract gate --staged --run
  language: golang
  stages: [commit, merge-commit]
  pass_filenames: false
  always_run: true

- id: synthls-gate-push
  name: synthls contract gate (push)
  description: Refuse to push a commit that fails its validations.
  entry: synthls contract gate --push --run
  language: golang
  stages: [push]
  pass_filenames: false
  always_run: true
