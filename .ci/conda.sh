# Sourced by the install scripts.

# Makes the conda-forge environment target/tools/NAME, unless it already holds exactly the packages that follow.
install_conda() {
    local prefix="$PWD/target/tools/$1"
    shift
    [ "$(cat "$prefix/packages" 2>/dev/null)" = "$*" ] && return
    rm -rf "$prefix"
    micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@"
    echo "$*" >"$prefix/packages"
}
