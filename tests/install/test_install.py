"""Kernos as others get it: from a clone, installed, and packaged. Only one build is made, with the
options of the build under test, so that the compiler's cache serves it."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KERNOS_BIN", ROOT / "build" / "bin")).resolve().parent
CACHE = dict(re.findall(r"^(\w+):\w+=(.*)$", (BUILD / "CMakeCache.txt").read_text(), re.MULTILINE))
OPTIONS = [f"-D{name}={CACHE[name]}" for name in ("KERNOS_WERROR", "KERNOS_NATIVE")]
IS_CUDA = "KERNOS_NVCC_WRAPPER" in CACHE


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stdout


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Of a repository with the source as it stands, committed or not."""
    origin = tmp_path_factory.mktemp("origin")
    left_out = shutil.ignore_patterns("build", "build-*", "results", ".*")
    shutil.copytree(ROOT, origin, ignore=left_out, dirs_exist_ok=True)
    run("git", "init", "--initial-branch=main", cwd=origin)
    run("git", "add", ".", cwd=origin)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Test", cwd=origin)
    return origin.as_uri()


@pytest.fixture(scope="module")
def delivered(url, tmp_path_factory):
    """The install and the packages, with their source and build trees gone."""
    folder = tmp_path_factory.mktemp("delivered")
    run("git", "clone", url, clone := folder / "clone")
    backend = "--cuda" if IS_CUDA else "--cpu"
    setup = [clone / "setup", backend, "--no-install", "--prefix", folder / "first", "--", *OPTIONS]
    run(*setup, env=os.environ | {"Kokkos_ROOT": CACHE["Kokkos_DIR"]})
    run("cpack", "-B", folder / "packages", cwd=clone / "build")
    shutil.rmtree(clone)
    (folder / "first").rename(folder / "installed")
    run("tar", "-xf", next(folder.glob("packages/*.tar.gz")), "-C", folder)
    run("dpkg-deb", "-x", next(folder.glob("packages/*.deb")), folder / "deb")
    return folder


def check_examples(source, build, *options, **environment):
    run("cmake", "-S", source, "-B", build, "-G", "Ninja", "-DCMAKE_BUILD_TYPE=Release", *options)
    run("cmake", "--build", build, "-j", len(os.sched_getaffinity(0)), env=os.environ | environment)
    assert "0 tests failed out of 6" in run("ctest", "--output-on-failure", cwd=build)


def check_apps(apps, inputs, out):
    for app, deck in {"lbm": "duct", "diffusion": "hot_cube", "pairs": "random_points"}.items():
        brief = [] if app == "pairs" else ["--set", "time.steps=5"]
        run(apps / f"kernos-{app}", inputs / f"{deck}.toml", "--out", out / app, *brief)
        assert json.loads((out / app / "summary.json").read_text())["status"] == "finished"


@pytest.mark.parametrize("place", ["installed", "kernos-*", "deb/usr"])
def test_apps_run_and_projects_build(delivered, tmp_path, place):
    prefix = next(delivered.glob(place))
    shared = prefix / "share" / "kernos"
    check_apps(prefix / "bin", shared / "inputs", tmp_path)
    strict = "-Wall -Wextra -Wpedantic -Werror"
    flags = [f"-DCMAKE_C_FLAGS=-std=c99 {strict}", f"-DCMAKE_Fortran_FLAGS=-std=f2018 {strict}"]
    check_examples(shared / "docs" / "examples", tmp_path / "b", f"-DKernos_ROOT={prefix}", *flags)


def test_the_deb_names_the_libraries_that_it_needs(delivered):
    assert "libhdf5" in run("dpkg-deb", "-f", next(delivered.glob("packages/*.deb")), "Depends")


def test_a_project_without_cpp_needs_no_kokkos(delivered, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.21)
        project(Plain C)
        find_package(Kernos REQUIRED)
        add_executable(heat {ROOT}/docs/examples/heat.c)
        target_link_libraries(heat Kernos::c m)
    """)
    prefix = f"-DKernos_ROOT={delivered / 'installed'}"
    run("cmake", "-B", "b", prefix, "-DCMAKE_DISABLE_FIND_PACKAGE_Kokkos=ON", cwd=tmp_path)
    run("cmake", "--build", "b", cwd=tmp_path)
    assert "the cosine fell" in run(tmp_path / "b" / "heat")


def test_a_released_program_finds_its_headers_and_needs_only_kokkos(delivered, tmp_path):
    headers = Path(__file__).with_name("released_headers.txt").read_text().split()
    includes = "".join(f"#include <kernos/{header}>\n" for header in headers)
    views = (ROOT / "docs" / "examples" / "views.cpp").read_text()
    (tmp_path / "old.cpp").write_text(includes + views)
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.21)
        project(Old CXX)
        set(CMAKE_CXX_EXTENSIONS OFF)
        find_package(Kernos 0.1 REQUIRED)
        set_property(TARGET Kernos::kernos_hdf5 PROPERTY INTERFACE_LINK_LIBRARIES "")
        add_executable(old old.cpp)
        target_link_libraries(old Kernos::cpp)
    """)
    run("cmake", "-B", "b", f"-DKernos_ROOT={delivered / 'installed'}", cwd=tmp_path)
    run("cmake", "--build", "b", cwd=tmp_path)
    assert "the wave fell" in run(tmp_path / "b" / "old")


def pip(folder, *words):
    """Of a fresh virtual environment, whose kernels come from the compiler's cache."""
    if not folder.exists():
        run(sys.executable, "-m", "venv", folder)
    settings = {
        "Kokkos_ROOT": CACHE["Kokkos_DIR"],
        "KERNOS_SETUP": "--cuda" if IS_CUDA else "--cpu",
        "CMAKE_ARGS": " ".join(OPTIONS),
    }
    run(folder / "bin" / "pip", *words, env=os.environ | settings, cwd=folder)


def test_pip_builds_a_wheel_from_a_git_url_that_needs_no_source(url, tmp_path):
    pip(tmp_path / "builder", "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{url}")
    shutil.rmtree(tmp_path / "builder")
    pip(user := tmp_path / "user", "install", next(tmp_path.glob("kernos-*.whl")))
    use = "import kernos; print(kernos.pdist([[0, 0], [3, 4]]), kernos.tortuosity([[True]])['x'])"
    assert run(user / "bin" / "python", "-I", "-c", use, cwd=tmp_path) == "[5.] 1.0\n"
    check_apps(user / "bin", ROOT / "inputs", tmp_path)
    package = next(user.glob("lib/*/site-packages/kernos"))
    assert (package / "py.typed").exists() and (package / "_core.pyi").exists()


def test_missing_libraries_are_named_with_the_command_that_installs_them(tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("muparser", "TIFF")]
    done = subprocess.run(["cmake", ROOT, *hidden], capture_output=True, text=True, cwd=tmp_path)
    assert "sudo apt-get install libmuparser-dev libtiff-dev\n" in done.stderr


@pytest.mark.skipif(IS_CUDA, reason="a project's own CUDA kernels need the installed package")
def test_a_project_builds_kernos_from_a_git_url(url, tmp_path):
    # The source must lie around the build folder for the cache to know it, so it is fetched first.
    options = [f"-DKERNOS_URL={url}", f"-DKokkos_DIR={CACHE['Kokkos_DIR']}", *OPTIONS]
    run(
        "cmake", "-S", ROOT / "docs" / "examples", "-B", tmp_path / "fetch", "-G", "Ninja", *options
    )
    clone = (tmp_path / "fetch" / "_deps" / "kernos-src").rename(tmp_path / "clone")
    options.append(f"-DFETCHCONTENT_SOURCE_DIR_KERNOS={clone}")
    check_examples(clone / "docs" / "examples", clone / "b", *options, CCACHE_BASEDIR=str(clone))
    check_apps(clone / "b" / "_deps" / "kernos-build" / "bin", clone / "inputs", tmp_path)
