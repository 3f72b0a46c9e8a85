# shellcheck shell=bash
# Finds or builds Kokkos. Sourced by ./setup after packages.sh.

setup_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
cache_dir=${KERNOS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/kernos}

# logged LOG COMMAND...: quiet unless it fails.
logged() {
  local log=$1
  shift
  "$@" >>"$log" 2>&1 || {
    tail -n 30 "$log" >&2
    die "'$1' failed; the whole log is $log"
  }
}

# find_installed_kokkos BACKEND SM: sets kokkos_dir, or leaves it empty.
find_installed_kokkos() {
  local work
  work=$(mktemp -d)
  kokkos_dir=
  if cmake -S "$setup_dir/find_kokkos" -B "$work" -G Ninja -DBACKEND="$1" -DSM="$2" \
    >/dev/null 2>"$work/errors"; then
    kokkos_dir=$(cat "$work/found")
  elif [[ -n ${Kokkos_ROOT:-} ]]; then
    cat "$work/errors" >&2
    rm -rf "$work"
    die "Kokkos_ROOT=$Kokkos_ROOT holds no Kokkos for this build; correct it or unset it"
  fi
  rm -rf "$work"
}

# Debian ships Kokkos inside Trilinos. Private lists leave the system's apt settings alone.
fetch_distribution_kokkos() {
  local target=$1 work=$cache_dir/download codename
  command -v apt-get >/dev/null ||
    die "no Kokkos found: set Kokkos_ROOT to an installed one, or pass --kokkos SOURCE"
  command -v filterdiff >/dev/null ||
    die "unpacking Debian's Kokkos needs filterdiff: sudo apt-get install patchutils"
  say "downloading Kokkos from the distribution's trilinos source package"
  rm -rf "$work"
  mkdir -p "$work"/{lists/partial,cache/archives/partial,parts,kokkos}
  # shellcheck source=/dev/null
  codename=$(. /etc/os-release && echo "$VERSION_CODENAME")
  # shellcheck disable=SC2016 # apt expands these
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' \
    'Identifier: Packages' | awk -v suite="$codename" '$2 == suite { print "deb-src", $0 }' |
    sort -u >"$work/sources.list"
  local apt=(apt-get -o "Dir::Etc::SourceList=$work/sources.list"
    -o "Dir::Etc::SourceParts=$work/parts" -o "Dir::State::Lists=$work/lists"
    -o "Dir::Cache=$work/cache")
  # A third-party repository may have no sources; the download below is the real test.
  "${apt[@]}" update >"$work/log" 2>&1 || true
  (cd "$work" && logged log "${apt[@]}" source --download-only trilinos)
  tar -xf "$work"/trilinos_*.orig.tar.* -C "$work/kokkos" --wildcards --no-wildcards-match-slash \
    --strip-components=3 '*/packages/kokkos'
  # The distribution's patches to Kokkos let its own compiler build it.
  tar -xf "$work"/trilinos_*.debian.tar.* -C "$work" debian/patches
  local name
  while read -r name _; do
    [[ -z $name || $name == \#* ]] ||
      filterdiff -p 1 -i 'packages/kokkos/*' "$work/debian/patches/$name" |
      logged "$work/log" patch -d "$work/kokkos" -p 3
  done <"$work/debian/patches/series"
  mv "$work/kokkos" "$target"
  rm -rf "$work"
}

# kokkos_architecture SM MAJOR_VERSION
kokkos_architecture() {
  if (($2 < 4 && $1 > 86)); then
    echo AMPERE86
    return
  fi
  case $1 in
    70 | 72) echo "VOLTA$1" ;;
    75) echo TURING75 ;;
    80 | 86 | 87) echo "AMPERE$1" ;;
    89) echo ADA89 ;;
    90) echo HOPPER90 ;;
    1??) echo "BLACKWELL$1" ;;
    *) die "unknown compute capability '$1'; give it as in --cuda 90" ;;
  esac
}

# build_kokkos BACKEND SM [TREE_OR_TARBALL]: builds once into the cache and sets kokkos_dir.
build_kokkos() {
  local backend=$1 sm=$2 source=${3:-$cache_dir/distribution-kokkos} recipe prefix
  mkdir -p "$cache_dir"
  [[ -e $source || -n ${3:-} ]] || fetch_distribution_kokkos "$source"
  [[ -e $source ]] || die "--kokkos $source: no such folder or tarball"

  # Another source, compiler or recipe gets another folder.
  recipe=$({
    realpath "$source"
    stat -c %Y "$source"
    "${CXX:-c++}" --version
    [[ -z $sm ]] || nvcc --version
    cat "$setup_dir/kokkos.sh" "$setup_dir/adapt_kokkos_3.cmake"
  } | cksum | cut -d ' ' -f 1)
  prefix=$cache_dir/kokkos-${backend,,}$sm-$recipe
  [[ -e $prefix/complete ]] || compile_kokkos "$source" "$prefix" "$sm"
  # shellcheck disable=SC2034 # the caller reads it
  kokkos_dir=$(dirname "$(find "$prefix" -name KokkosConfig.cmake | head -n 1)")
}

# compile_kokkos TREE_OR_TARBALL PREFIX SM
compile_kokkos() {
  local prefix=$2 sm=$3 work=$2.work major architecture
  say "building Kokkos into $prefix (once)"
  rm -rf "$work" "$prefix"
  mkdir -p "$work/source"
  if [[ -d $1 ]]; then
    cp -R "$1/." "$work/source"
  else
    tar -xf "$1" -C "$work/source" --strip-components=1
  fi
  major=$(sed -n 's/^set(Kokkos_VERSION_MAJOR \([0-9]*\)).*/\1/Ip' "$work/source/CMakeLists.txt")
  [[ -n $major ]] || die "$1 does not hold the source of Kokkos"

  local options=(-DCMAKE_BUILD_TYPE=Release -DCMAKE_INSTALL_PREFIX="$prefix"
    -DCMAKE_CXX_STANDARD=$((major < 4 ? 17 : 20)) -DCMAKE_CXX_EXTENSIONS=OFF
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON)
  # From release 13 on, g++ no longer brings this header along, and Kokkos 3 does not name it.
  ((major > 3)) || options+=("-DCMAKE_CXX_FLAGS=${CXXFLAGS:-} -include cstdint")
  if [[ -n $sm ]]; then
    architecture=$(kokkos_architecture "$sm" "$major")
    options+=(-DKokkos_ENABLE_CUDA=ON -DKokkos_ENABLE_SERIAL=ON "-DKokkos_ARCH_$architecture=ON")
    if ((major < 4)); then
      logged "$work/log" cmake -DSOURCE="$work/source" -DSM="$sm" -P "$setup_dir/adapt_kokkos_3.cmake"
      options+=(-DKokkos_ENABLE_CUDA_LAMBDA=ON)
    fi
  else
    options+=(-DKokkos_ENABLE_OPENMP=ON)
  fi
  logged "$work/log" cmake -S "$work/source" -B "$work/build" -G Ninja "${options[@]}"
  logged "$work/log" cmake --build "$work/build" --target install
  touch "$prefix/complete"
  rm -rf "$work"
}
