# shellcheck shell=bash
# What run, test and release-check share.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

say() {
    printf '%s\n' "$*" >&2
}

have() {
    command -v "$1" >/dev/null
}

# packages_for PURPOSE...
packages_for() {
    awk -v wanted=" $* " 'index(wanted, " " $1 " ") { print $2 }' "$root/scripts/packages"
}

# install_packages PURPOSE...: where it cannot, it says so and leaves CMake to name what is really absent.
install_packages() {
    if ! have apt-get || ! have dpkg-query; then
        say "This is not Debian or Ubuntu: install the likes of what scripts/packages lists for: $*."
        return
    fi
    local package missing=() as_root=()
    for package in $(packages_for "$@"); do
        [[ $(dpkg-query -W -f '${db:Status-Abbrev}' "$package" 2>/dev/null) == *?i\ * ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    say "Installing the packages that are missing: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -y -o DPkg::Lock::Timeout=120)
    "${apt[@]}" update >&2 </dev/null || true # one broken source need not stop the rest
    "${apt[@]}" install --no-install-recommends "${missing[@]}" >&2 </dev/null ||
        say "They could not be installed. Ask an administrator for: apt-get install ${missing[*]}"
}

# A distribution may lack one of these, and that must not hold up the rest.
install_page_tools() {
    install_packages page
    "$root/scripts/page-sources" 2>/dev/null ||
        say "scripts/page-sources has failed, so there will be no pages for browsers; docs/page.md says what they need."
}

# python_tools FOLDER REQUIREMENTS: a virtual environment, which is made anew when the list has changed.
python_tools() {
    cmp -s "$2" "$1/installed.txt" && return
    say "Installing into $1: $(grep -v '^#' "$2" | xargs)"
    /usr/bin/python3 -m venv --clear "$1"
    "$1/bin/pip" install --quiet --disable-pip-version-check --no-compile --requirement "$2"
    cp "$2" "$1/installed.txt"
}

# configure FOLDER [CMAKE OPTION]...
configure() {
    local folder=$1 first_time=()
    shift
    if [[ ! -f $folder/CMakeCache.txt ]]; then
        have ninja && first_time+=(-G Ninja)
        have ccache && first_time+=(-DCMAKE_{C,CXX,CUDA}_COMPILER_LAUNCHER=ccache)
    fi
    cmake -S "$root" -B "$folder" --no-warn-unused-cli "${first_time[@]}" "$@"
}

# build FOLDER [TARGET]...
build() {
    cmake --build "$1" --parallel "$jobs" ${2:+--target "${@:2}"}
}

# run_stages "ALL NAMES" [NAME]...: calls stage_NAME for each, goes on after a failure, and sums up.
run_stages() {
    local all=$1 name summary=() status=0
    shift
    local timing TIMEFORMAT='in %0R s, with %0U + %0S s of processor time'
    timing=$(mktemp)
    local names
    read -ra names <<<"${*:-$all}"
    for name in "${names[@]}"; do
        say "=== $name"
        set +e # a tested status would switch off -e inside the stage
        { time { (set -e && "stage_${name//-/_}") 2>&3; }; } 3>&2 2>"$timing"
        local outcome=$? verdict=passed
        set -e
        ((outcome == 0)) || verdict=FAILED status=1
        summary+=("$(printf '%-12s %s %s' "$name" "$verdict" "$(<"$timing")")")
    done
    rm "$timing"
    printf '%s\n' "" "${summary[@]}"
    return $status
}

# check_stage_names "ALL NAMES" [NAME]...: shows the script's opening comment for anything else.
check_stage_names() {
    local all=$1 name
    shift
    for name; do
        [[ " $all " == *" $name "* ]] && continue
        sed -n '2,/^[^#]/s/^# \?//p' "$0"
        [[ $name == -h || $name == --help ]] && exit 0
        say "There is no stage \"$name\"."
        exit 2
    done
}
