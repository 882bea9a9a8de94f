"""What was read from a catalogue, and what was not."""

import re

from pydantic import BaseModel

MAX_PRINTED = 20

_PRIVATE = re.compile(
    r"\b(?:costs?|cogs|margins?|mark ?up|profits?|suppliers?|vendors?|wholesale|landed|commission"
    r"|notes?|comments?|remarks?|internal|private|admin|staff|reorder|bin|warehouse|revenue|sales"
    r"|units sold|gp|ek|costo|coste|coût|cout|custo|marge|margen|margem|proveedor|fournisseur"
    r"|fornecedor|notas?)\b|price|preis|prix|precio|preço|einkauf|lieferant|notiz"
)


def spoken(column: str) -> str:
    """A column's name as a reply gives it: "supplier name" for `supplierName`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\s_]+", " ", column).strip().lower()


def is_private(column: str) -> bool:
    """Whether a further column is for the shop's own eyes, as any further price is."""
    return bool(_PRIVATE.search(spoken(column)))


class Report(BaseModel):
    reader: str = ""
    products: int = 0
    variants: int = 0
    unpriced: int = 0
    on_sale: int = 0
    sold_out: int = 0
    shown: list[str] = []
    """The columns that shoppers can learn of."""
    used: list[str] = []
    """Those that only decide what is shown, such as `Published`."""
    hidden: list[str] = []
    unused: list[str] = []
    skipped: list[str] = []
    """Each row that could not be read, and why."""
    left_out: list[str] = []
    """Each row that is no product for sale, and why."""
    missing_pictures: list[str] = []
    picture_urls: int = 0
    """Those not yet downloaded."""
    notes: list[str] = []
    numbered: bool = False
    """Whether the file gives no ids, so that its rows' numbers stand in."""

    @property
    def warnings(self) -> list[str]:
        """What the owner must hear of, even without asking for the report."""
        counts = {
            "Rows that could not be read": len(self.skipped),
            "Products with no price": self.unpriced * (self.unpriced < self.products),
            "Picture files that are missing": len(self.missing_pictures),
        }
        priceless = ['No product has a price: name its column "price".']
        counted = [f"{what}: {count:,}." for what, count in counts.items() if count]
        return [*priceless * (self.unpriced == self.products), *counted, *self.notes]

    @property
    def summary(self) -> str:
        def some(count: int, noun: str) -> str:
            return f"{count:,} {noun}{'s' * (count != 1)}"

        return (
            f"Read {some(self.products, 'product')} in {some(self.variants, 'variant')}, with the "
            f"{self.reader} reader: {self.on_sale:,} on sale, {self.sold_out:,} sold out."
        )

    @property
    def sections(self) -> dict[str, list[str]]:
        """The details, under their headings."""
        columns = {
            "Shown to shoppers": self.shown,
            "Read, and not shown": self.used,
            "Hidden, unless shopping.shows lists them": self.hidden,
            "Unused": self.unused,
        }
        lists = {
            "Rows that could not be read": self.skipped,
            "Rows left out": self.left_out,
            "Missing pictures": self.missing_pictures,
        }
        found = {title: [", ".join(names)] for title, names in columns.items() if names}
        for title, lines in lists.items():
            more = [f"and {len(lines) - MAX_PRINTED:,} more"] * (len(lines) > MAX_PRINTED)
            found |= {title: [*lines[:MAX_PRINTED], *more]} if lines else {}
        if self.picture_urls:
            found["Pictures"] = [
                f"{self.picture_urls:,} are URLs: `deixis catalogue pictures` downloads them."
            ]
        return found
