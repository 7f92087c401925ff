# shellcheck shell=bash
# Programs that tests and benchmarks need and that the distribution does not package.

# need_conda NAME PLATFORM PACKAGE...: installs them from conda-forge into $SBX_CACHE/NAME.
need_conda() {
    local name=$1 platform=$2 packages=("${@:3}")
    # shellcheck disable=SC2317 # called through cached
    install_conda() {
        command -v micromamba >/dev/null ||
            die "the tests need micromamba on PATH: https://mamba.readthedocs.io"
        say "Installing ${packages[*]} ($platform)"
        rmdir "$1"
        quietly micromamba create --yes --root-prefix "$SBX_CACHE/mamba" --prefix "$1" \
            --override-channels --channel conda-forge --platform "$platform" "${packages[@]}"
    }
    cached "$SBX_CACHE/$name" install_conda
}
