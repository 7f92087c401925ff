# shellcheck shell=bash
# For the tests of the reports, the Action and the workflow.
need_packages python3-cmarkgfm python3-yaml
need_conda github linux-64 actionlint powershell
# Ubuntu's Chromium is a snap, which cannot start in the tests' namespaces. There they use Chrome
# if it is installed, as it is on GitHub's runners.
if grep -qx ID=debian /etc/os-release; then
    need_packages chromium
fi
