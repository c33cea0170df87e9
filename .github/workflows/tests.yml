name: tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  PYTHONUTF8: "1"

jobs:
  plain:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Run the quick tests
        shell: bash
        # The captures are not in the repository. With CI set, the tests that need them would fail, and not skip.
        run: env -u CI python scripts/test

  emulator:
    strategy:
      fail-fast: false
      matrix:
        api-level: [26, 30, 34, 36]
        path: [stock, resident]
    runs-on: ubuntu-latest
    timeout-minutes: 75
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Phonewright as a user does, with no test tools
        run: |
          python -m venv "$RUNNER_TEMP/plain"
          "$RUNNER_TEMP/plain/bin/pip" install --quiet --constraint constraints.txt .
          echo "PLAIN_PHONEWRIGHT=$RUNNER_TEMP/plain/bin/phonewright" >>"$GITHUB_ENV"
      - name: Install the test tools
        run: scripts/test --version
      - name: Let the emulator use KVM
        run: |
          echo 'KERNEL=="kvm", GROUP="kvm", MODE="0666", OPTIONS+="static_node=kvm"' | sudo tee /etc/udev/rules.d/99-kvm.rules
          sudo udevadm control --reload-rules
          sudo udevadm trigger --name-match=kvm
      - name: Run the self-test and the hardware tests
        uses: reactivecircus/android-emulator-runner@v2
        with:
          api-level: ${{ matrix.api-level }}
          target: google_apis
          arch: x86_64
          profile: pixel_2
          emulator-boot-timeout: 600
          emulator-options: -no-window -no-audio -no-boot-anim -no-snapshot -gpu swiftshader_indirect
          disable-animations: true
          disable-spellchecker: true
          # The action gives each line a shell of its own, so the steps are in a file.
          script: .github/on-emulator.sh ${{ matrix.path }} "$RUNNER_TEMP/reports"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v5
        with:
          name: api-${{ matrix.api-level }}-${{ matrix.path }}
          path: ${{ runner.temp }}/reports
