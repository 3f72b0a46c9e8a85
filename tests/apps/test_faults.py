"""Disks, folders, locales and checkpoints that misbehave."""

import os
import resource
import shlex
import signal
import subprocess

import pytest
from conftest import assert_same_bits, needs_mpi


def in_own_mounts(script):
    """Runs a script that may mount file systems, which even root must respect."""
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode != 0:
        pytest.skip("user namespaces are switched off")
    return subprocess.run(["unshare", "-rm", "bash", "-c", script], capture_output=True, text=True)


def quoted(*words):
    return shlex.join(map(str, words))


@pytest.mark.parametrize("ranks", [1, pytest.param(2, marks=needs_mpi)])
def test_a_full_disk_is_one_line_and_spares_earlier_results(job, ranks):
    case = job("lbm", ranks=ranks)
    case.out.mkdir()
    keys = ["output={checkpoint_every=10, snapshot_every=1, pictures=false}", "--quiet"]
    done = in_own_mounts(
        f"""mount -t tmpfs -o size=1100k none {quoted(case.out)}
        {quoted(*case.command(*keys))}; status=$?
        cp -r {quoted(case.out, case.out.with_name("rescued"))}; exit $status"""
    )
    assert done.returncode == 1
    assert "No space left on device" in done.stderr and done.stderr.count("\n") == 1
    case.out = case.out.with_name("rescued")
    assert not case.files("*.partial")
    assert case.run(*keys, "--restart").stderr == ""
    unbroken = job("lbm")
    unbroken.run(*keys)
    assert_same_bits(case.last(), unbroken.last())


def test_a_failed_write_is_one_line_and_spares_the_last_checkpoint(job):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    case = job("lbm")
    case.run("output.checkpoint_every=20")
    later = ["--restart", "time.steps=30", "output.checkpoint_every=5"]
    message = case.run(*later, status=1, preexec_fn=limit_file_size).stderr
    assert "File too large" in message
    assert message.count("\n") == 1
    assert "checkpoint_00000020.h5" in case.run(*later).stdout


def test_a_read_only_folder_is_named_and_left_whole(job):
    case = job("diffusion")
    case.run("output.checkpoint_every=20")
    before = case.contents()
    done = in_own_mounts(
        f"""mount --bind -o ro {quoted(case.out, case.out)}
        {quoted(*case.command("--restart", "time.steps=30"))}"""
    )
    assert done.returncode == 2
    assert "Read-only file system" in done.stderr and done.stderr.count("\n") == 1
    assert case.contents() == before


@pytest.mark.parametrize("damage", ["empty", "truncated", "flipped header", "flipped data"])
def test_a_damaged_checkpoint_is_one_line_and_the_only_one_is_refused(job, damage):
    case = job("lbm")
    case.run("output.checkpoint_every=15")
    for checkpoint in reversed(case.files("checkpoint_*")):
        data = bytearray(checkpoint.read_bytes())
        if damage.startswith("flipped"):
            data[60 if damage.endswith("header") else len(data) // 2] ^= 16
        else:
            del data[0 if damage == "empty" else len(data) // 2 :]
        checkpoint.write_bytes(data)
        named = case.run("--restart", checkpoint, "--force", status=2).stderr
        assert checkpoint.name in named and named.count("\n") == 1
    before = case.contents()
    lines = case.run("--restart", status=2).stderr.splitlines()
    assert ["skipping" in line for line in lines] == [True, True, False]
    assert "no usable checkpoint" in lines[-1]
    assert case.contents() == before


@pytest.mark.parametrize("app", ["lbm", "diffusion", "pairs"])
def test_the_locale_changes_nothing(job, app, tmp_path):
    plain, german = job(app), job(app)
    subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", tmp_path / "de_DE"], check=True)
    locale = os.environ | {"LOCPATH": str(tmp_path), "LC_ALL": "de_DE"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=locale) == b"1,0"
    plain.run()
    german.run(env=locale)
    for name in plain.contents().keys() - {"summary.json"}:
        if not name.endswith(".h5"):
            assert german.contents()[name] == plain.contents()[name], name


def test_names_from_a_deck_make_no_files_and_stay_text(job):
    name = '=../../<a>&,"b"'
    plain, odd = job("lbm"), job("lbm")
    line = "line=[{{name='{}', from=[0.1, 0.1, 0.1], to=[1, 0.1, 0.1]}}]"
    plain.run(line.format("cut"))
    odd.run(line.format(name), f"geometry.0.name='{name}'", f"probe.0.name='{name}'")
    assert sorted(odd.contents()) == sorted(plain.contents())
    assert sorted(odd.out.parent.parent.rglob("*<*")) == []
    assert odd.contents()["fields.xmf2"] == plain.contents()["fields.xmf2"]
    assert list(odd.summary()["bodies"]) == [name]
    assert f"'{name}.cd" in odd.history()[0] and None not in odd.history()[0]
    assert odd.contents()["lines.csv"].splitlines()[1].startswith(b'"\'=../../<a>&,""b""",')
