# shellcheck shell=bash
# Samba's access check judges the file permissions that the Windows back ends produce.
need_packages python3-samba
