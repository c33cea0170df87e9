#!/usr/bin/env bash
# Runs the self-test and the hardware tests on the only emulator. Usage: on-emulator.sh stock|resident REPORTS_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
path=$1
reports=$2
phonewright=${PLAIN_PHONEWRIGHT:-phonewright}
mkdir -p "$reports"
PHONEWRIGHT_HOME=$(mktemp -d)
export PHONEWRIGHT_HOME

trap 'timeout 60 adb logcat -d >"$reports/logcat.txt" || true' EXIT

# Android says that it has booted before its package service answers.
timeout 300 bash -c 'until adb shell cmd package list packages 2>/dev/null | grep -q "^package:"; do sleep 2; done'

# With no terminal, an owner's command needs the passphrase on its standard input.
passphrase=$(python3 -c 'import secrets; print(secrets.token_hex(16))')
"$phonewright" passphrase set <<<"$passphrase"
tests=(-m hardware tests/devices/android tests/emu --timeout 900 --junitxml "$reports/hardware.xml")
if [ "$path" = resident ]; then
    "$phonewright" resident on --yes <<<"$passphrase"
    tests+=(--resident)
fi

# Both run whatever the first finds.
status=0
"$phonewright" doctor --self-test --yes <<<"$passphrase" || status=1
cp "$PHONEWRIGHT_HOME/self-test.txt" "$reports" || status=1
env -u CI scripts/test "${tests[@]}" || status=1
exit "$status"
