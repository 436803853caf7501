name: Dialog Mesh proof
description: Judge a pull request test by test, with the settings and the check of its base.
inputs:
  label:
    description: The label by which a maintainer approves a hold, for that commit only.
    default: proof-approved
  python:
    description: A Python of version 3.11 or later, in which to install Dialog Mesh.
    default: python3
runs:
  using: composite
  steps:
    - name: Set up the sandbox
      if: runner.os == 'Linux'
      shell: bash
      run: |
        confines() { bwrap --unshare-all --ro-bind / / true 2>/dev/null; }
        if ! command -v bwrap >/dev/null; then
          sudo apt-get install -qy bubblewrap || { sudo apt-get update -q && sudo apt-get install -qy bubblewrap; }
        fi
        # Ubuntu 24.04 forbids user namespaces to programs that have no AppArmor profile.
        confines || sudo sysctl -q kernel.apparmor_restrict_unprivileged_userns=0 || true
    - name: Install Dialog Mesh
      shell: bash
      env:
        PYTHON: ${{ inputs.python }}
      run: |
        cd "$RUNNER_TEMP"
        "$PYTHON" -m venv dialog-mesh
        dialog-mesh/bin/pip install --quiet --disable-pip-version-check uv
        dialog-mesh/bin/uv pip install --quiet --no-config --python dialog-mesh/bin/python "$GITHUB_ACTION_PATH"
    - name: Prove the change
      shell: bash
      env:
        MESH_LABEL: ${{ inputs.label }}
      run: MESH_HOME="$RUNNER_TEMP/dialog-mesh-state" "$RUNNER_TEMP/dialog-mesh/bin/python" -I -m mesh.github
