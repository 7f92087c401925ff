# shellcheck shell=bash disable=SC2034 # for the scripts that source this
# The two hosts that ci/second-host joins, on addresses that are reserved for documentation.
here4=192.0.2.1 here6=2001:db8::1
there4=192.0.2.2 there6=2001:db8::2
