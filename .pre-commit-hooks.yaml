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
