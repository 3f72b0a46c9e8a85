"""Draws the results of vessel.toml or ahmed.toml with ParaView.

python3 inputs/parts/draw.py results/vessel      # or pvpython; without a display, after xvfb-run
"""

import argparse
from pathlib import Path

from paraview import simple


def show_surface(folder: Path, view: object, field: str, title: str, span: list[float]) -> None:
    shown = simple.Show(simple.OpenDataFile(str(folder / "surfaces.xmf2")), view)
    simple.ColorBy(shown, ("POINTS", field))
    colours = simple.GetColorTransferFunction(field)
    colours.ApplyPreset("Viridis (matplotlib)", True)
    colours.RescaleTransferFunction(*span)
    shown.SetScalarBarVisibility(view, True)
    bar = simple.GetScalarBar(colours, view)
    bar.Title, bar.RangeLabelFormat = title, "%g"
    bar.TitleColor = bar.LabelColor = [0, 0, 0]


def main() -> None:
    parser = argparse.ArgumentParser(description="Draw the vessel or the car")
    parser.add_argument("results", type=Path, help="a folder named vessel or ahmed")
    folder = parser.parse_args().results.resolve()
    view = simple.CreateRenderView(ViewSize=[760, 440], OrientationAxesVisibility=0)
    view.UseColorPaletteForBackground, view.Background = 0, [1, 1, 1]
    if folder.name == "vessel":
        show_surface(folder, view, "mean_shear_stress", "mean wall shear stress [Pa]", [0, 4])
        camera = [0.029, -0.003, 0], [0.02, -0.02, 0.066], [0, 1, 0]
    else:
        show_surface(folder, view, "mean_cp", "mean Cp", [-1, 1])
        fields = simple.OpenDataFile(str(folder / "fields.xmf2"))
        vortices = simple.Contour(fields, ContourBy=["POINTS", "q_criterion"], Isosurfaces=[300])
        shown = simple.Show(vortices, view)
        shown.ColorArrayName, shown.DiffuseColor = ["POINTS", ""], [0.85, 0.85, 0.82]
        camera = [1, 0, 0.1], [-0.9, -2.1, 1.3], [0, 0, 1]
    simple.Render(view)
    view.CameraFocalPoint, view.CameraPosition, view.CameraViewUp = camera
    simple.SaveScreenshot(str(folder / "surface.png"), view)
    print(folder / "surface.png")


if __name__ == "__main__":
    main()
