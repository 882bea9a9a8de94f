"""`deixis describe`."""

from pathlib import Path

import click

from deixis.configs.command_line import Options, common_options


@click.command()
@click.argument("photo")
@click.option(
    "--box",
    "boxes",
    metavar="X0,Y0,X1,Y1",
    multiple=True,
    help="Describe what is in this box, and look for nothing else. Repeat it for several.",
)
@click.option("--features", is_flag=True, help="With --json, add each object's feature vector.")
@click.option(
    "--draw",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write a PNG or JPEG copy of the picture with the boxes on it.",
)
@common_options
def command(
    options: Options, photo: str, boxes: tuple[str, ...], features: bool, draw: Path | None
) -> None:
    """List the objects in a picture."""
    from deixis.core.drawing import outlined
    from deixis.core.errors import UserError
    from deixis.core.picture import Picture
    from deixis.tools.describers.base import Describer

    with options.configure() as config:
        describer = config.part("describer", Describer, "siglip")
    picture = Picture.open(photo)
    if draw and draw.suffix.lower() not in (".png", ".jpg", ".jpeg"):
        raise UserError(f"--draw {draw}: end the name in .png or .jpg.")
    if draw and draw.exists() and draw.samefile(photo):
        raise UserError(f"--draw {draw} would overwrite the picture: give another name.")
    scene = describer.describe(picture, [box.replace(",", " ").split() for box in boxes] or None)
    lines, captions = [], []
    for each in scene.objects:
        corners = ", ".join(f"{corner:.0f}" for corner in each.box or ())
        lines.append(
            f"{each.id:>3}  {each.description:<32}  [{corners}]{'  doubtful' * each.doubtful}"
        )
        captions.append((each.box, f"{each.id} {each.description}{'?' * each.doubtful}"))
    hidden = {"attributes"} if features else {"attributes", "features"}
    data = {"objects": [each.model_dump(exclude=hidden) for each in scene.objects]}
    options.emit(data | {"size": scene.size}, "\n".join(lines) or "No objects were found.")
    if draw:
        outlined(picture, captions, "magenta").image.save(draw)
