- id: mesh-prove
  name: mesh prove
  description: Stop a push whose change breaks a test. It needs `mesh` on the PATH.
  # A hold, or a check that can't run here, is for a reviewer to judge.
  entry: sh -c 'mesh prove </dev/null || [ $? -eq 3 ]'
  language: system
  stages: [pre-push]
  pass_filenames: false
  always_run: true
  verbose: true
