- id: cuecard-check
  name: cuecard check
  description: Validate reminder files and settings, and run their examples.
  entry: cuecard check
  language: python
  files: (^|/)(\.cuecard|prompts/system-reminders)/
  pass_filenames: false
- id: cuecard-prove
  name: cuecard prove
  description: Try the reminders on the project's last commits, and fail if one is noisy.
  entry: cuecard prove
  language: python
  files: (^|/)(\.cuecard|prompts/system-reminders)/
  pass_filenames: false
- id: cuecard-learn
  name: cuecard learn --check
  description: Fail if a passage of an instruction file is new, changed or gone since `cuecard learn`.
  entry: cuecard learn --check
  language: python
  always_run: true
  pass_filenames: false
