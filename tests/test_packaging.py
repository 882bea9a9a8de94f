import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parent.parent


def test_the_wheel_holds_every_preset_demo_head_and_page(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    files = [file for file in ROOT.glob("deixis/**/[!.]*.*") if file.suffix != ".pyc"]
    tracked = [file.relative_to(ROOT).as_posix() for file in files]
    assert "deixis/demo/shop/shop.png" in tracked
    assert set(tracked) <= set(zipfile.ZipFile(wheel).namelist())


def test_every_head_is_small_and_names_its_licence():
    heads = [folder for folder in (ROOT / "deixis" / "heads").iterdir() if folder.is_dir()]
    assert heads
    for head in heads:
        assert sum(file.stat().st_size for file in head.iterdir()) < 25_000_000
        assert {file.suffix for file in head.iterdir()} <= {".json", ".md", ".safetensors", ".txt"}
        assert "Licence" in (head / "MODEL_CARD.md").read_text()
    assert sum(file.stat().st_size for head in heads for file in head.iterdir()) < 60_000_000
