from pathlib import Path

from deixis.evals.choice.datasets import Dataset, Item, Splits
from deixis_museum.guide import read_works


class Quiz(Dataset):
    """Asks who made each work of a file named works.csv."""

    def splits(self, path: Path) -> Splits:
        return {"test": lambda: questions(path)} if path.name == "works.csv" else {}


def questions(path: Path) -> list[Item]:
    makers = {work.description: work.attributes["artist"] for work in read_works(path)}
    artists = tuple(sorted(set(makers.values())))
    return [
        Item(id=name, question=f"Who made {name}?", options=artists, answer=artists.index(artist))
        for name, artist in makers.items()
    ]
