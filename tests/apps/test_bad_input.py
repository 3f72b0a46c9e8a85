"""Bad input gets one message and exit status 2, and touches no output."""

import pytest

CASES = [
    ("lbm", ["fluid.viscocity=1"], "did you mean 'fluid.viscosity'"),
    ("lbm", ["fluid.density='thick'"], "must be a number"),
    ("lbm", ["fluid.viscosity='thick'"], "cannot be used"),
    ("lbm", ["fluid.viscosity="], "fluid.viscosity is missing"),
    ("lbm", ["lbm.tau=0.5"], "raise it above 0.5"),
    ("lbm", ["lbm.lattice_velocity=0.1"], "deck.toml:4: lbm.tau = 0.7 and lbm.lattice_velocity"),
    ("lbm", ["lbm.lattice=D2Q9"], 'use "D3Q19"'),
    ("lbm", ["domain.spacing=[1,2,1]"], "cubic cells"),
    ("lbm", ["domain.cells=[9,9,9]"], "deck.toml:8: probe.0.at = [1.4, 0.5, 0.3] lies outside"),
    ("lbm", ["domain.cells=[20000,20000,20000]"], "PiB of memory, but"),
    ("lbm", ["domain.cells=[9000000,9000000,9000000]"], "cannot fit"),
    ("lbm", ["boundary.ymin.type=periodic"], "boundary.ymax.type"),
    ("lbm", ["boundary.ymin.velocity=[0,1,0]"], "would cross the wall"),
    ("lbm", ["boundary.xmax.velocity=[1,0,0]"], "has no effect"),
    ("lbm", ["boundary.xmin.velocity=['sqrt(-y)',0,0]"], "is not finite at"),
    ("lbm", ["boundary.xmin.velocity=[1,0]"], "3 dimensions"),
    ("lbm", ["geometry.ball.center=[800,400,300]"], "check the units"),
    ("lbm", ["geometry.ball.radius=200"], "leaves no fluid"),
    ("diffusion", ["time.dt=0.1"], "above the stable limit 0.0793651"),
    ("diffusion", ["material.diffusivity=[1,-1,1]"], "0 or more"),
    ("diffusion", ["initial.value=2*speed"], "speed"),
    ("diffusion", ["initial.value=1e300", "precision=single"], "initial state is unusable"),
    ("diffusion", ["diffusion.weights.center=1"], "keep one"),
    ("diffusion", ["time.steps="], "give it or time.end"),
    ("diffusion", ["--restart"], "no usable checkpoint"),
    ("diffusion", ["--restart", "nowhere.h5"], "No such file"),
    ("diffusion", ["--frobnicate"], "--help"),
    ("pairs", ["points.random=", "points.file=nowhere.csv"], "cannot open nowhere.csv"),
    ("pairs", ["points.random=1e13"], "of memory, but"),
    ("pairs", ["points.random=2e7", "pairs.matrix=true"], "1.42 PiB of disk, but"),
    ("pairs", ["pairs.statistics=false"], "nothing to compute"),
]


@pytest.mark.parametrize(("app", "arguments", "cause"), CASES)
def test_is_named(job, app, arguments, cause):
    case = job(app)
    message = case.run(*arguments, status=2).stderr
    assert cause in message
    assert message.count("\n") == 1
    assert not case.out.exists()


def test_a_missing_deck_is_named(job):
    case = job("lbm")
    case.deck.unlink()
    assert "deck.toml: No such file" in case.run(status=2).stderr


def test_nan_coordinates_are_named_by_line(job):
    case = job("pairs", "points.file = 'p.csv'")
    (case.deck.parent / "p.csv").write_text("x,y\n1,2\nnan,4\n")
    message = case.run(status=2).stderr
    assert "p.csv:3" in message and "points.skip_missing" in message
    assert not case.out.exists()


def test_force_removes_nothing_when_the_input_is_bad(job):
    case = job("diffusion")
    case.run()
    before = case.contents()
    case.run("--force", "initial.value=1e300", "precision=single", status=2)
    assert case.contents() == before


def test_an_output_folder_that_cannot_be_made_is_named(job):
    case = job("diffusion")
    case.out.write_text("a file")
    assert "cannot write to the folder" in case.run(status=2).stderr


def test_a_high_mach_number_is_warned_of(job):
    assert job("lbm").run().stderr == ""
    assert "Mach 0.35" in job("lbm").run("boundary.xmin.velocity=[0.3,0,0]", "--quiet").stderr


@pytest.mark.parametrize(
    ("app", "arguments"),
    [
        ("lbm", ["lbm.tau=0.5001", "fluid.viscosity=1e-6"]),
        ("diffusion", ["material=", "diffusion.weights={center=-4, west=5}"]),
    ],
)
def test_a_run_that_diverges_keeps_its_last_good_checkpoint(job, app, arguments):
    case = job(app)
    rhythm = ["time.steps=100000", "output.report_every=1000", "output.checkpoint_every=3"]
    message = case.run(*arguments, *rhythm, status=1).stderr
    assert f"diverged by step {case.summary()['steps']} in cell (" in message
    assert case.summary()["status"] == "diverged"
    kept = case.files("checkpoint_*.h5")[-1]
    assert kept.name in message
    case.run(*arguments, "--restart", f"time.steps={int(kept.stem.split('_')[1])}")


@pytest.mark.parametrize(
    ("piece", "count", "cause"),
    [
        ("a.", 400_000, "more than 10000 parts"),
        ("1.", 400_000, "more than 10000 parts"),
        ("a.", 9_999, "unknown key 'a'"),
        ("# padding\n", 2_000_000, "limit of 16 MiB"),
    ],
)
def test_a_deck_past_the_limits_is_refused(job, piece, count, cause):
    assert cause in job("diffusion", piece * count + "a = 1").run(status=2).stderr


def test_an_endless_expression_is_refused_briefly(job):
    message = job("diffusion", f"initial.value = '{'x+' * 10_000}1'").run(status=2).stderr
    assert "too long" in message and len(message) < 1000
