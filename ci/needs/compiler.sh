# shellcheck shell=bash
# A C compiler that runs on Windows, for the probe that builds a program in the sandbox.
need_conda win-gcc win-64 m2w64-gcc
