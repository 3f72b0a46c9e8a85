"""Draws the packed bed's results with ParaView. Without a display, put xvfb-run in front.

python3 inputs/packed_bed/render.py [results/packed_bed]      # or pvpython
"""

import argparse
from pathlib import Path

from paraview import simple

SIDE = 6


def show_bed(results: Path, view: object) -> None:
    """The spheres of the far half, so that the pores can be seen."""
    table = simple.CSVReader(FileName=[str(Path(__file__).with_name("spheres.csv"))])
    centres = simple.TableToPoints(table, XColumn="x", YColumn="y", ZColumn="z")
    far = simple.Clip(centres, Invert=1)
    far.ClipType.Origin, far.ClipType.Normal = [0, 0, SIDE / 2], [0, 0, 1]
    spheres = simple.Glyph(far, GlyphType="Sphere", GlyphMode="All Points")
    spheres.ScaleArray, spheres.ScaleFactor = ["POINTS", "No scale array"], 1
    spheres.GlyphType.ThetaResolution = spheres.GlyphType.PhiResolution = 32
    shown = simple.Show(spheres, view)
    shown.ColorArrayName, shown.DiffuseColor = ["POINTS", ""], [0.85, 0.85, 0.82]
    simple.Show(simple.Outline(fields_of(results / "flow")), view, DiffuseColor=[0.3] * 3)


def fields_of(folder: Path) -> object:
    index = folder / "fields.xmf2"
    if not index.exists():
        raise SystemExit(f"{index} is missing; run solve.py first")
    return simple.OpenDataFile(str(index.resolve()))


def colour(source: object, view: object, field: str, title: str, high: float) -> None:
    shown = simple.Show(source, view)
    simple.ColorBy(shown, ("POINTS", field))
    colours = simple.GetColorTransferFunction(field)
    colours.ApplyPreset("Viridis (matplotlib)", True)
    colours.RescaleTransferFunction(0, high)
    shown.SetScalarBarVisibility(view, True)
    bar = simple.GetScalarBar(colours, view)
    bar.Title, bar.ComponentTitle, bar.RangeLabelFormat = title, "", "%g"
    bar.TitleColor = bar.LabelColor = [0, 0, 0]


def show_flow(results: Path, view: object) -> None:
    lines = simple.StreamTracer(fields_of(results / "flow"), SeedType="Point Cloud")
    lines.Vectors, lines.MaximumStreamlineLength = ["POINTS", "velocity"], 2 * SIDE
    lines.SeedType.Center, lines.SeedType.Radius = [SIDE / 2] * 3, SIDE / 2
    lines.SeedType.NumberOfPoints = 700
    colour(simple.Tube(lines, Radius=0.018), view, "velocity", "speed", 9)


def show_tracer(results: Path, view: object) -> None:
    """The pores, after about half of their volume has passed."""
    fields = fields_of(results / "tracer")
    pores = simple.Threshold(fields)
    pores.Scalars, pores.LowerThreshold, pores.UpperThreshold = ["POINTS", "label"], 0, 0
    times = simple.GetTimeKeeper().TimestepValues
    moment = min(times, key=lambda time: abs(time - 13))
    simple.GetAnimationScene().UpdateAnimationUsingDataTimeSteps()
    simple.GetAnimationScene().AnimationTime = moment
    pores.UpdatePipeline(moment)
    colour(pores, view, "value", "tracer", 1)


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw the packed bed")
    parser.add_argument("results", type=Path, nargs="?", default=Path("results/packed_bed"))
    results = parser.parse_args().results
    for name in ("flow", "tracer"):
        view = simple.CreateRenderView(ViewSize=[760, 520], OrientationAxesVisibility=0)
        view.UseColorPaletteForBackground, view.Background = 0, [1, 1, 1]
        if name == "flow":
            show_bed(results, view)
            show_flow(results, view)
        else:
            show_tracer(results, view)
        simple.Render(view)
        view.CameraFocalPoint, view.CameraViewUp = [3.6, 2.6, 3], [0, 1, 0]
        view.CameraPosition = [-2.8, 8.5, 19]
        simple.SaveScreenshot(str(results / f"{name}.png"), view)
        print(results / f"{name}.png")


if __name__ == "__main__":
    main()
