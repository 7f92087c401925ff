# shellcheck shell=bash
# Windows builds of real tools, for tests that do a developer's work in the sandbox.
need_conda win-python win-64 python=3.12
need_conda win-node win-64 nodejs=22
