#!/bin/sh
# Usage: doctor_gpu.sh COMMAND STAND_IN PROGRAM
# The doctor on a libCEED with HIP, whose stand-in runs kernels and can be made to get them wrong.
set -u
. tests-c/command/common.sh

stand_in=$2
# Usage: on_shared VARIABLE=VALUE...
on_shared() { env "$@" "$ferroceed" doctor --resource /gpu/hip/shared "$stand_in"; }
served="passed: ferroceed served 3 of 3"

check "every name passes, and a GPU needs no emulator" 0 \
  "*GPU backends: hip*hip 1: gfx1100*/shared *$served*/magma *$served*/det *$served*/gen *passed: fused an operator*\
ferroceed  FAILED*Faster     yes: operators are fused on /gpu/hip/shared*/gen?*Warning: *CXX*Ready. *" \
  env CXX=absent "$ferroceed" doctor "$stand_in"
LD_PRELOAD=$stand_in/lib/libceed.so "$ferroceed" run -- "$3" /gpu/hip/shared >/dev/null
check "the cache lists a GPU's kernel" 0 "*  ferroceed_*  gfx90a*  hipRTC [0-9].[0-9]  *" "$ferroceed" cache list
check "wrong values fail" 1 "*FAILED*PROBLEM: /gpu/hip/shared: wrong values*report it*" \
  on_shared HIP_STAND_IN_FAULT=lost_block FERROCEED_SELF_CHECK=off
check "a fall back to stock fails" 1 "*FAILED*ferroceed served 0 of 3*hipRTC failed*" on_shared HIP_STAND_IN_FAULT=compile
check "a full device" 1 "*FAILED*free some of the device's memory*" on_shared HIP_STAND_IN_FAULT=no_memory
check "a device that is not there" 1 "*device_id=2 is out of range*name one of the devices*" \
  "$ferroceed" doctor --resource /gpu/hip/shared:device_id=2 "$stand_in"
