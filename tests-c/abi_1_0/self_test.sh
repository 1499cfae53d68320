#!/bin/sh
# Usage: self_test.sh LIBRARY WHO_ANSWERS
# A libCEED that is new to ferroceed is tested first. The program must be linked with the layer.
set -u
. tests-c/support/report.sh

library=$1 who_answers=$2

preloaded() {
  env LD_PRELOAD="$library" "$@" "$who_answers" --stand-ins /gpu/cuda/shared 2>&1 | tr '\n' '|'
}

report "a sound host passes in silence" "$(preloaded)" "ferroceed "
report_match "the log says that it passed" "$(preloaded FERROCEED_LOG=info)" "*passed the self-test*"
report "the tested commit is not tested again" \
  "$(preloaded LAYER_FAULT=swapped_modes LAYER_GIT_VERSION=v1.0.0-rc.3-96-g64e049136)" "ferroceed "

for pair in swapped_modes:Apply swapped_vectors:ApplyAtPoints renamed_callback:ApplyAdd no_destroy:Destroy; do
  fault=${pair%:*} callback=${pair#*:}
  report_match "$fault keeps stock" "$(preloaded LAYER_FAULT="$fault")" \
    "ferroceed: warning: *fails our self-test*${callback}[\"\']*stay in place|stock "
done

report_match "a host that fails cannot be registered with" \
  "$(LAYER_FAULT=swapped_modes "$who_answers" --register "$library" /gpu/cuda/shared 2>&1)" \
  "*fails our self-test*error error error error stock "
