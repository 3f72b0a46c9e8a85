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
    spheres = simple.Glyph(far, GlyphType="Sphere", GlyphMode="All Points", ScaleFactor=1)
    spheres.GlyphType.ThetaResolution = spheres.GlyphType.PhiResolution = 32
    simple.Show(spheres, view, DiffuseColor=[0.85, 0.85, 0.82], Specular=0.3)
    simple.Show(simple.Outline(fields_of(results / "flow")), view, DiffuseColor=[0.3] * 3)


def fields_of(folder: Path) -> object:
    index = folder / "fields.xmf2"
    if not index.exists():
        raise SystemExit(f"{index} is missing; run run.py first")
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
    lines.SeedType.NumberOfPoints = 900
    colour(simple.Tube(lines, Radius=0.018), view, "velocity", "speed", 0.8)


def show_tracer(results: Path, view: object) -> float:
    """Returns the time of the snapshot that is nearest to half a pore volume."""
    fields = fields_of(results / "tracer")
    pores = simple.IsoVolume(fields, InputScalars=["POINTS", "label"], ThresholdRange=[0, 0.05])
    colour(pores, view, "value", "tracer", 1)
    return float(min(simple.GetActiveSource().Input.TimestepValues, key=lambda t: abs(t - 13)))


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
            simple.GetAnimationScene().UpdateAnimationUsingDataTimeSteps()
            simple.GetTimeKeeper().Time = show_tracer(results, view)
        simple.Render(view)
        view.CameraFocalPoint, view.CameraViewUp = [3.6, 2.8, 3], [0, 1, 0]
        view.CameraPosition = [-3.5, 9.5, 19.5]
        simple.SaveScreenshot(str(results / f"{name}.png"), view)
        print(results / f"{name}.png")


if __name__ == "__main__":
    main()
