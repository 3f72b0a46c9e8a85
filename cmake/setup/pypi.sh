# shellcheck shell=bash
# Gets what Debian lacks from PyPI. Sourced by ./setup after kokkos.sh.
# shellcheck disable=SC2154 # kokkos.sh sets cache_dir

own_pip() {
  [[ -x $cache_dir/pip/bin/pip ]] || PATH=/usr/bin:$PATH python3 -m venv "$cache_dir/pip" >&2
  "$cache_dir/pip/bin/pip" --quiet --disable-pip-version-check "$@" >&2
}

# The library comes from its makers' wheel, since compiling it takes minutes. Its headers come from
# their source package, where CMake writes two more.
fetch_chemfiles() {
  local version=0.10.4 prefix=$cache_dir/chemfiles work=$cache_dir/chemfiles.work
  [[ ! -e $prefix ]] || return 0
  say "downloading chemfiles $version from PyPI"
  rm -rf "$work"
  mkdir -p "$work"/{source,prefix/lib}
  own_pip install --no-deps --target "$work/wheel" "chemfiles==$version"
  own_pip download --no-deps --no-binary chemfiles --dest "$work" "chemfiles==$version"
  tar -xf "$work"/chemfiles-*.tar.gz -C "$work/source" --strip-components=1
  logged "$work/log" cmake -S "$work/source/lib" -B "$work/build" -G Ninja -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_POLICY_VERSION_MINIMUM=3.5
  cp -R "$work"/{source/lib,build}/include "$work/source/lib/LICENSE" "$work/prefix"
  cp "$work"/wheel/chemfiles/libchemfiles.* "$work/prefix/lib"
  mv "$work/prefix" "$prefix"
  rm -rf "$work"
}
